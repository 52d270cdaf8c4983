"""Runs the git commands that reach a server, with progress, Cancel, no hidden prompt and failures in plain words."""

import logging
import os
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

from studio.errors import StudioError
from studio.jobs import Control
from studio.repository.git import Git
from studio.repository.processes import end_with_children
from studio.sync.sign_in import SignIn
from studio.text.invisible import reveal

_log = logging.getLogger(__name__)
_MOST_LINES, _MOST_SERVER_LINES = 20, 40
_STALLED = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "120"}
_REFUSED = re.compile(
    r"Authentication failed|could not read (Username|Password)|Permission denied \(|Access denied|error: 401", re.I
)
_UNREACHABLE = re.compile(
    r"Could not resolve|Failed to connect|Couldn't connect|Connection (refused|reset|closed|timed out)|unreachable"
    r"|No route to host|timed out|Operation too slow|Empty reply|error: 50[234]|early EOF|unexpected disconnect",
    re.I,
)
_ABSENT = re.compile(r"not found|does not exist|not appear to be a git repo|is this a git repo|error: 404", re.I)
_STATISTICS = re.compile(r"(Total \d|(Enumerating|Counting|Compressing) objects|Resolving deltas|Processing changes)")
_REASON = re.compile(r"\[remote rejected\] \((.*)\)")
# As GitHub, GitLab, Gitea, Bitbucket, Azure DevOps and Gerrit put it, and as hooks written by hand do.
_PROTECTED = (
    r"protected (branch|ref)|\b(branch|{branch})\W+is (a )?(protected|locked|read.only)"
    r"|(through|via|use|open) (a )?(pull|merge) request|permission denied to update branch"
    r"|pushes to this branch are not permitted|need 'Push' rights|direct push|push(ing)? directly"
)


class Offline(StudioError):
    pass


class SignInFailed(StudioError):
    pass


class Refused(StudioError):
    """The server took the connection and turned the commits down."""

    def __init__(self, opening: str, branch: str, said: str, details: str) -> None:
        super().__init__(f"{opening} The server said:\n{said}", details)
        self.branch, self.said = branch, said


class Protected(Refused):
    pass


@dataclass(frozen=True)
class Said:
    """What git printed, with no password in it."""

    ok: bool
    output: str
    errors: str


@dataclass(frozen=True)
class Connection:
    folder: Path
    sign_in: SignIn
    control: Control

    def clone(self, address: str, folder: Path) -> Said:
        return self._run("clone", "--progress", "--no-hardlinks", "--", address, str(folder))

    def list_branches(self, address: str) -> Said:
        return self._run("ls-remote", "--heads", "--", address)

    def fetch(self, remote: str, *refspecs: str, prune: bool = False) -> Said:
        options = ("--progress", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc")
        return self._run("fetch", *options, *["--prune", "--no-prune-tags"] * prune, "--", remote, *refspecs)

    def push(self, remote: str, refspec: str) -> Said:
        return self._run("push", "--porcelain", "--progress", "--no-follow-tags", "--no-force", "--", remote, refspec)

    def _run(self, *args: str) -> Said:
        """Raises when the server cannot be reached or entered. Any other failure is the caller's to read."""
        self.control.check()
        git = Git(self.folder)
        # As it is imported, GitPython tries the git on the PATH, where there may be none.
        os.environ["GIT_PYTHON_GIT_EXECUTABLE"] = git.executable
        with self.sign_in.listening() as asking:
            # GitPython's own way to start git would pass on a hook's GIT_DIR and a frozen app's library paths.
            # In a session of its own, ssh has no terminal to prompt on, and a kill of ours leaves git's locks tidy.
            options: dict[str, Any] = {"stdin": subprocess.DEVNULL, "encoding": "utf-8", "errors": "replace"}
            process = git.start(*args, live=True, env=_STALLED | asking, start_new_session=True, **options)
            with process, self.control.on_cancel(lambda: end_with_children(process)):
                try:
                    output, errors = _listen(process, self.control.progress)
                except BaseException:
                    end_with_children(process)
                    raise
        self.control.check()
        said = Said(process.returncode == 0, self.sign_in.scrubbed(output), self.sign_in.scrubbed(errors))
        _log.debug("git %s ended with %d: %s", args[0], process.returncode, said.errors)
        if not said.ok and not said.output:
            self._raise_if_shut_out(said.errors)
        return said

    def _raise_if_shut_out(self, errors: str) -> None:
        if self.sign_in.declined:
            unasked = (
                "The server wants you to sign in. Do it in a terminal or the window, or set up a credential helper."
            )
            raise SignInFailed("Sign-in was cancelled." if self.sign_in.ask else unasked, errors)
        if "Host key verification failed" in errors:
            raise SignInFailed("The server's identity is not the one this computer knows. Ask whoever runs it.", errors)
        if _REFUSED.search(errors):
            self.sign_in.forget()
            message = "The server did not accept your sign-in. Many want an access token in place of a password."
            raise SignInFailed(_with_server_lines(message, errors), errors)
        if "error: 403" in errors:
            self.sign_in.forget()
            message = "Your account is not allowed to do this. Ask the workspace's owner for access."
            raise SignInFailed(_with_server_lines(message, errors), errors)
        if _UNREACHABLE.search(errors):
            raise Offline("The server cannot be reached. Your work is safe on this computer; try again later.", errors)


def _listen(process: subprocess.Popen[Any], progress: Callable[[str, int, int], None]) -> tuple[str, str]:
    """What git printed on each stream, in order and without its lines of progress."""
    from git.cmd import handle_process_output
    from git.util import RemoteProgress

    class Stages(RemoteProgress):
        def update(self, op_code: int, cur_count: Any, max_count: Any = None, message: str = "") -> None:
            names = {self.RECEIVING: "Downloading", self.WRITING: "Sending", self.RESOLVING: "Unpacking"}
            progress(names.get(op_code & self.OP_MASK, "Preparing"), int(cur_count), int(max_count or 0))

        def line_dropped(self, line: str) -> None:
            if found := self.re_op_relative.match(line):  # A stage that GitPython has no code for.
                progress("Writing files" if found[2] == "Updating files" else "Preparing", int(found[4]), int(found[5]))
            elif line:
                self.error_lines.append(line)

    output: list[str] = []
    stages = Stages()
    handle_process_output(process, output.append, stages.new_message_handler(), decode_streams=False)
    return "".join(output), "\n".join(stages.error_lines).strip()


def failure(doing: str, said: Said) -> StudioError:
    details = f"{said.errors}\n{said.output}".strip()
    if _ABSENT.search(said.errors) and "fatal:" in said.errors:
        message = "No workspace was found at the team's address. Check it, and that you have access."
        return StudioError(_with_server_lines(message, said.errors), details)
    lines = said.errors.splitlines()
    causes = [line.removeprefix(kind) for kind in ("fatal: ", "error: ") for line in lines if line.startswith(kind)]
    cause = next(iter(causes or lines), "git gave no reason")
    message = _with_server_lines(f"{doing} failed: {cause[:300]}", said.errors)
    # What comes before git's own verdict, unmarked, is from a server reached by ssh or from a pre-push hook.
    unmarked = takewhile(lambda line: not line.startswith(("fatal: ", "error: ")), lines if causes else ())
    others = [reveal(line) for line in unmarked if not line.startswith(("remote:", "Cloning into"))]
    return StudioError("\n".join([message, *others[-_MOST_LINES:]]), details)


def refusal(branch: str, answer: Said, *, for_review: bool) -> Refused:
    reasons = [reveal(reason) for reason in _REASON.findall(answer.output)]
    lines = _server_lines(answer.errors).splitlines()
    said = "\n".join([*lines, *(reason for reason in reasons if not (lines and reason.endswith("hook declined")))])
    details = f"{answer.errors}\n{answer.output}"
    if not for_review and re.search(_PROTECTED.format(branch=re.escape(branch)), " ".join([said, *reasons]), re.I):
        opening = (
            f"The branch “{branch}” is protected. You have the team's changes. "
            "To send yours for review, run “knowledge-studio sync --review-branch”."
        )
        return Protected(opening, branch, said, details)
    opening = f"The server refused your changes to “{branch}”. They are safe on this computer."
    return Refused(opening, branch, said, details)


def _server_lines(errors: str) -> str:
    lines = [line.removeprefix("remote:").strip() for line in errors.splitlines() if line.startswith("remote:")]
    lines = [reveal(line) for line in lines if line and not _STATISTICS.match(line)]
    return "\n".join([*lines[:_MOST_SERVER_LINES], *["…"] * bool(lines[_MOST_SERVER_LINES:])])


def _with_server_lines(message: str, errors: str) -> str:
    return f"{message} The server said:\n{said}" if (said := _server_lines(errors)) else message
