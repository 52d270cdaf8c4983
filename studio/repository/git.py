"""Runs the git program."""

import logging
import os
import re
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from studio.errors import StudioError
from studio.repository.processes import NO_CONSOLE, find_program, user_environment
from studio.user_files import general_setting

_log = logging.getLogger(__name__)
OLDEST_GIT = (2, 38)
# With these, git runs no configured program, contacts no remote and leaves the index alone.
_INERT = (
    "--no-optional-locks",
    "--literal-pathspecs",
    *("-c", "core.fsmonitor=false"),
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "core.splitIndex=false"),  # With feature.manyFiles, some versions read a split index back as empty.
    *("-c", "log.showSignature=false"),
    *("-c", "protocol.allow=never"),
    *("-c", "core.quotePath=false"),
    *("-c", "color.ui=false"),
    *("-c", "core.deltaBaseCacheLimit=12m"),  # The long-lived reader would otherwise grow towards 96 MB.
    *("-c", "i18n.logOutputEncoding=UTF-8"),
)
_SHOW_DIFFS = ("diff", "log", "show", "diff-tree", "diff-index")
_INSTALL = {
    "win32": "Install Git for Windows from git-scm.com",
    "darwin": "Run “xcode-select --install” in Terminal",
}.get(sys.platform, "Install the package “git” (on Debian or Ubuntu: sudo apt install git)")


class GitError(StudioError):
    pass


class GitMissing(StudioError):
    """Git is absent or too old."""


def failure(command: str, said: bytes) -> GitError:
    details = said.decode(errors="replace").strip()
    if "detected dubious ownership" in details:
        remedy = next((line.strip() for line in details.splitlines() if "safe.directory" in line), "")
        return GitError(
            f"Git does not trust this folder, because another user owns it. If you do, run: {remedy}", details
        )
    cause = next((line for line in details.splitlines() if line.startswith(("fatal:", "error:"))), details)
    return GitError(f"git {command} failed: {re.sub('^(fatal|error): ', '', cause)[:300]}", details)


def find_git() -> str:
    """The git that the settings name, else a recent installed one, else the one shipped beside the app.

    The shipped one has no bash and no gpg, which a team's hooks and signatures may need.
    """
    installed, shipped = find_program("git"), Path(sys.executable).parent / "git" / "cmd" / "git.exe"
    if chosen := general_setting("git_path", ""):
        return check_git(chosen)
    if shipped.is_file():
        with suppress(GitMissing):
            return check_git(installed or str(shipped))
        return check_git(str(shipped))
    if not installed:
        raise GitMissing(f"Git was not found. {_INSTALL}, then start again.")
    return check_git(installed)


@cache
def check_git(executable: str) -> str:
    try:
        said = subprocess.run([executable, "--version"], capture_output=True, **_process_options({})).stdout.decode()
    except OSError as error:
        raise GitMissing(f"Git could not be started from {executable}. {_INSTALL}.", str(error)) from None
    version = re.match(r"git version (\d+)\.(\d+)", said)
    if not version or (int(version[1]), int(version[2])) < OLDEST_GIT:
        found = said.strip() if version else f"{executable}, which does not answer as git"
        raise GitMissing(f"Git {OLDEST_GIT[0]}.{OLDEST_GIT[1]} or newer is needed, but this is {found}. {_INSTALL}.")
    return executable


def _process_options(env: Mapping[str, str]) -> dict[str, Any]:
    environment = user_environment() | {"GIT_TERMINAL_PROMPT": "0", "LANGUAGE": "en"} | dict(env)
    return {"env": environment, "creationflags": NO_CONSOLE}


class Git:
    """Commands are inert unless `live`, which allows hooks, filters and the network as plain git does."""

    def __init__(self, folder: Path, executable: str | None = None, *, git_dir: Path | None = None) -> None:
        """`git_dir` is for a folder whose history is kept elsewhere."""
        self.folder = folder
        self._place = {"GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(folder)} if git_dir else {}
        self.executable = executable or find_git()
        self._inert: tuple[str, ...] = _INERT

    def switch_off(self, settings: list[str]) -> None:
        """Overrides that inert commands need in this repository, as KEY=VALUE."""
        self._inert = (*_INERT, *(word for setting in settings for word in ("-c", setting)))

    def start(
        self, *args: str, env: Mapping[str, str] | None = None, live: bool = False, **options: Any
    ) -> subprocess.Popen[bytes]:
        """For streaming or cancelling. All three streams are pipes unless `options` say otherwise."""
        _log.debug("git %s, in %s", " ".join(args), self.folder)
        if not live and args[0] in _SHOW_DIFFS:
            args = (args[0], "--no-ext-diff", "--no-textconv", *args[1:])
        command = [self.executable, *(() if live else self._inert), *args]
        streams: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | {"cwd": self.folder}
        settings = _process_options({**({} if live else {"GIT_NO_LAZY_FETCH": "1"}), **self._place, **(env or {})})
        try:
            return subprocess.Popen(command, **(streams | settings | options))
        except OSError as error:
            raise GitError(f"Git could not be started in {self.folder}: {error.strerror}.") from None

    def attempt(self, *args: str, stdin: bytes = b"", **options: Any) -> subprocess.CompletedProcess[bytes]:
        began = time.monotonic()
        with self.start(*args, **options) as process:
            output, errors = process.communicate(stdin)
        _log.debug("git %s ended with %d after %.3f s", args[0], process.returncode, time.monotonic() - began)
        return subprocess.CompletedProcess(args, process.returncode, output, errors)

    def run(self, *args: str, stdin: bytes = b"", **options: Any) -> bytes:
        done = self.attempt(*args, stdin=stdin, **options)
        if done.returncode:
            raise failure(args[0], done.stderr)
        return done.stdout

    def text(self, *args: str, **options: Any) -> str:
        return self.run(*args, **options).decode(errors="replace").rstrip("\n")

    def records(self, *args: str, **options: Any) -> list[str]:
        """The output of a command that was given -z."""
        return self.run(*args, **options).decode(errors="surrogateescape").split("\0")[:-1]
