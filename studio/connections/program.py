"""How another program starts this one. A tool's PATH is not ours, so the path is given in full."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from studio.errors import StudioError
from studio.user_files import APP


def own_program() -> list[str]:
    python = Path(sys.executable)
    if "AppTranslocation" in python.parts or (getattr(sys, "frozen", False) and python.parts[1] == "Volumes"):
        raise StudioError("Move Knowledge Studio to Applications and open it from there, so that tools can find it.")
    # The Debian and macOS programs have this name, and so has a virtual environment's script.
    if (named := python.with_name(APP + ".exe" * (python.suffix == ".exe"))).is_file():
        return [named.as_posix()]
    # pythonw has no standard streams. Without -P, a folder named studio in the agent's folder would be run.
    return [python.with_name(python.name.replace("pythonw", "python")).as_posix(), "-P", "-m", "studio"]


def shell_words(words: Sequence[str], *, powershell: bool) -> str:
    if not powershell:
        return shlex.join(words)
    return " ".join(word if shlex.quote(word) == word else "'{}'".format(word.replace("'", "''")) for word in words)
