"""Freezes the program into a folder with PyInstaller. A single file would start seven times slower."""

import importlib.metadata
import shutil
import sys
import sysconfig
from pathlib import Path

from contents import VERSION, call, collect_licences, libraries_needed
from run import PROJECT


def freeze(work: Path, icon: Path | None = None) -> Path:
    """Returns the folder that holds the program's folder and, on macOS, the app."""
    licences = work / "licences"
    starter = importlib.metadata.distribution("pyinstaller")  # The program's first steps are its code.
    collect_licences(licences, [starter, *libraries_needed(importlib.metadata.distribution, {})])
    (licences / "Python").mkdir()
    shutil.copy(Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), licences / "Python")
    places = ("--distpath", work / "frozen", "--workpath", work / "pyinstaller")
    given = {"STUDIO_LICENCES": str(licences), "STUDIO_ICON": str(icon or ""), "STUDIO_VERSION": VERSION}
    call(
        sys.executable, "-m", "PyInstaller", "--log-level=WARN", *places, PROJECT / "packaging" / "frozen.spec", **given
    )
    return work / "frozen"
