"""What every installer holds besides the program: its libraries, an icon and the licences."""

import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from run import PROJECT

from studio import __version__

VERSION = __version__
NAME = "knowledge-studio"
ICON = PROJECT / "resources" / "icons" / "app.svg"
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice|authors|^ofl", re.I)
_LICENCE_IN_SOURCE = ("pytimeparse2.py",)
_UNDER_LGPL = ("pyside6-essentials", "shiboken6")  # Their wheels lack the text, which packaging/licences has.


def work_folder(target: str) -> Path:
    folder = PROJECT / "build" / target
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def output_file(name: str) -> Path:
    (PROJECT / "dist").mkdir(exist_ok=True)
    return PROJECT / "dist" / name


def call(*command: str | Path, **environment: str) -> None:
    if not shutil.which(command[0]):
        sys.exit(f"This build needs {command[0]}. docs/installing.md lists the tools for each installer.")
    subprocess.run(command, check=True, env=os.environ | environment)


def render_icon(target: Path, size: int) -> Path:
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(size, size))
    target.parent.mkdir(parents=True, exist_ok=True)
    if not reader.read().save(str(target)):
        sys.exit(f"The icon could not be written as {target.name}: {reader.errorString()}")
    return target


def libraries_needed(
    find: Callable[[str], importlib.metadata.Distribution], system: dict[str, str]
) -> list[importlib.metadata.Distribution]:
    """The program and all that it needs, with extras such as pyjwt[crypto]. `system` overrides this one's markers."""
    found: dict[str, importlib.metadata.Distribution] = {}
    wanted = [(NAME, "")]
    for name, extra in wanted:  # It grows as it is read.
        if name not in found:
            found[name] = find(name)
        for need in map(Requirement, found[name].requires or ()):
            if not need.marker or need.marker.evaluate(system | {"extra": extra}):
                parts = [(canonicalize_name(need.name), each) for each in ("", *need.extras)]
                wanted.extend(part for part in parts if part not in wanted)
    return list(found.values())


def collect_licences(target: Path, distributions: list[importlib.metadata.Distribution]) -> None:
    shutil.copytree(PROJECT / "packaging" / "licences", target, dirs_exist_ok=True)
    for file in (PROJECT / "resources").rglob("*"):
        if file.is_file() and _LICENCE_FILE.search(file.name):
            _copy(file, target / file.parent.name)
    for distribution in distributions:
        folder, about = target / distribution.name, distribution.metadata
        if distribution.name == NAME:
            continue
        texts = [path for path in distribution.files or () if _holds_licence(path)]
        if not texts and canonicalize_name(distribution.name) not in _UNDER_LGPL:
            sys.exit(f"{distribution.name} has no licence file. Say in packaging/contents.py where its licence is.")
        for path in texts:
            # Some have several of one name, in folders.
            _copy(Path(str(path.locate())), folder.joinpath(*path.parts[2:-1]))
        folder.mkdir(exist_ok=True)
        licence = next(
            iter(about.get_all("License-Expression") or about.get_all("License") or ()), "See the files here."
        )
        (folder / "ABOUT.txt").write_text(f"{distribution.name} {distribution.version}\n{licence}\n", encoding="utf-8")


def _holds_licence(path: importlib.metadata.PackagePath) -> bool:
    is_own_or_vendored = path.parts[0].endswith(".dist-info") or "_vendor" in path.parts
    return path.name in _LICENCE_IN_SOURCE or (is_own_or_vendored and bool(_LICENCE_FILE.search(path.name)))


def _copy(file: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(file, folder)
