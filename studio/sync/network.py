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
from studio.sync.refusals import with_server_lines
from studio.sync.sign_in import SignIn
from studio.text.invisible import reveal

_log = logging.getLogger(__name__)
_MOST_LINES = 20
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


class Offline(StudioError):
    pass


class SignInFailed(StudioError):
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

    def fetch(self, remote: str, *refspecs: str) -> Said:
        options = ("--progress", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc")
        return self._run("fetch", *options, "--", remote, *refspecs)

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
            raise SignInFailed(with_server_lines(message, errors), errors)
        if "error: 403" in errors:
            self.sign_in.forget()
            message = "Your account is not allowed to do this. Ask the workspace's owner for access."
            raise SignInFailed(with_server_lines(message, errors), errors)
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
        return StudioError(with_server_lines(message, said.errors), details)
    lines = said.errors.splitlines()
    causes = [line.removeprefix(kind) for kind in ("fatal: ", "error: ") for line in lines if line.startswith(kind)]
    cause = next(iter(causes or lines), "git gave no reason")
    message = with_server_lines(f"{doing} failed: {cause[:300]}", said.errors)
    # What comes before git's own verdict, unmarked, is from a server reached by ssh or from a pre-push hook.
    unmarked = takewhile(lambda line: not line.startswith(("fatal: ", "error: ")), lines if causes else ())
    others = [reveal(line) for line in unmarked if not line.startswith(("remote:", "Cloning into"))]
    return StudioError("\n".join([message, *others[-_MOST_LINES:]]), details)
