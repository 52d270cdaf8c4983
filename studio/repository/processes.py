"""Starting and ending the user's own programs: git, its hooks, and an agent's command."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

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
            subprocess.Popen(command, creationflags=subprocess.CREATE_NO_WINDOW)
        else:
            os.killpg(process.pid, signal.SIGKILL if by_force else signal.SIGTERM)
