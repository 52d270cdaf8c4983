"""Starting and ending the user's own programs: git, its hooks, and an agent's command."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from studio.errors import StudioError

if TYPE_CHECKING:
    from studio.jobs import Control

NO_CONSOLE: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)  # Or Windows would flash one for each program.
_ON_MACOS = sys.platform == "darwin"
_FINDERS_PATH = {"/usr/bin", "/bin", "/usr/sbin", "/sbin"}
_MOST_BYTES_READ = 8 * 2**20
# A hook that calls the studio passes these on, and they would aim every command at the hook's own index.
_INHERITED = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_EXTERNAL_DIFF",
    "GIT_DIFF_OPTS",
)


class Finished(NamedTuple):
    status: int
    output: str
    errors: str


def find_program(name: str) -> str | None:
    """The first call can take a moment on macOS, so never make it on the UI thread."""
    _take_login_path()
    return shutil.which(name)


@cache
def _take_login_path() -> None:
    """An app started from the Finder lacks what a terminal has: a hook's Node.js, Docker and the coding agents."""
    path = os.environ.get("PATH", "").split(os.pathsep)
    if not _ON_MACOS or not set(path) <= _FINDERS_PATH:
        return
    # Interactive, because version managers add themselves in .zshrc. Whatever else that prints is passed over.
    command = [os.environ.get("SHELL") or "/bin/zsh", "-i", "-l", "-c", "echo; /usr/bin/env"]
    with suppress(OSError, subprocess.TimeoutExpired):
        said = subprocess.run(
            command, input=b"", capture_output=True, timeout=5, start_new_session=True, env=user_environment()
        ).stdout
        for found in re.findall("^PATH=(.+)$", os.fsdecode(said), re.M)[-1:]:
            os.environ["PATH"] = os.pathsep.join(dict.fromkeys([*found.split(os.pathsep), *path]))


def user_environment() -> dict[str, str]:
    """The environment for the user's own programs: a frozen app's library paths would break them."""
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    if bundle := getattr(sys, "_MEIPASS", None):
        for name, value in list(environment.items()):
            if name.startswith("_PYI") or bundle in value:
                kept = [part for part in value.split(os.pathsep) if not part.startswith(bundle)]
                environment[name] = os.pathsep.join(kept)
                if name.startswith("_PYI") or not kept:
                    del environment[name]
        environment.pop("LD_LIBRARY_PATH_ORIG", None)
    return environment


def end_with_children(process: subprocess.Popen[bytes], *, by_force: bool = False) -> None:
    """For one started in a session of its own. Git must not be forced, or it would leave its locks behind."""
    with suppress(OSError):
        if sys.platform == "win32":
            command = ["taskkill", "/T", "/F", "/PID", str(process.pid)]
            subprocess.Popen(command, creationflags=NO_CONSOLE)
        else:
            os.killpg(process.pid, signal.SIGKILL if by_force else signal.SIGTERM)


def command_words(command: str) -> list[str]:
    """As a shell would split it, though none expands or runs it."""
    import shlex

    try:
        # Backslashes are path separators on Windows, not escapes.
        return shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)
    except ValueError as error:
        raise StudioError(f"The command cannot be read: {str(error).lower()}.") from error


def run_to_end(
    words: list[str], folder: Path, typed: str, seconds: float, control: "Control", variables: Mapping[str, str] = {}
) -> Finished:
    """No shell reads the words. Raises OSError if it cannot start, and TimeoutExpired once it has been ended."""
    import tempfile  # Every start runs git, and few run anything else.

    # Files, not pipes: a child that the program leaves running would hold a pipe open for ever.
    with tempfile.TemporaryFile() as asked, tempfile.TemporaryFile() as said, tempfile.TemporaryFile() as errors:
        asked.write(typed.encode(errors="replace"))
        asked.seek(0)
        process = subprocess.Popen(
            words,
            cwd=folder,
            env=user_environment() | dict(variables),
            stdin=asked,
            stdout=said,
            stderr=errors,
            start_new_session=True,
            creationflags=NO_CONSOLE,
        )
        try:
            with control.on_cancel(lambda: end_with_children(process, by_force=True)):
                deadline, status = time.monotonic() + seconds, None
                while status is None:
                    with suppress(subprocess.TimeoutExpired):
                        status = process.wait(min(seconds, 0.1))
                    # Its start alone would pass for the whole answer, and an endless one would fill the disk.
                    if any(os.fstat(file.fileno()).st_size > _MOST_BYTES_READ for file in (said, errors)):
                        raise StudioError(f"What {Path(words[0]).name} printed is over the limit of 8 MB.")
                    if status is None and time.monotonic() >= deadline:
                        raise subprocess.TimeoutExpired(words, seconds)
        finally:
            if process.poll() is None:
                end_with_children(process, by_force=True)
                process.wait()
        control.check()
        said.seek(0)
        errors.seek(0)
        return Finished(
            status, *(file.read(_MOST_BYTES_READ).decode(errors="replace").strip() for file in (said, errors))
        )
