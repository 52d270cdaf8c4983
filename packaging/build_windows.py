"""The Windows installer: a private Python with the program in it, so that it can be built on Linux too.

PORTABLE_GIT may name an unpacked MinGit folder to include.
"""

import compileall
import importlib.metadata
import json
import os
import py_compile
import re
import shutil
import sys
from pathlib import Path

from contents import NAME, VERSION, call, collect_licences, libraries_needed, output_file, render_icon, work_folder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename
from run import PINS, PROJECT

# The same minor version as the Python that builds it, because that one compiles the bytecode.
_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
_WINDOWS = {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt"}
_UNUSED_LIBRARY = (
    "test",
    "tkinter",
    "idlelib",
    "turtledemo",
    "ensurepip",
    "lib2to3",
    "venv",
    "site-packages",
    "__pycache__",
)
_UNUSED_DLL = re.compile(r"^(tcl|tk|_tk|_test|_ctypes_test|icu|api-ms-win|ucrtbase)", re.I)
_UNUSED_PYWIN32 = ("adodbapi", "isapi", "pythonwin", "win32com", "win32comext", "win32/Demos", "win32/test")
# No .pth file is read, so the two folders that pywin32 adds through one are named here. The MCP library imports it.
_SEARCHED = (".", "Lib", r"Lib\site-packages", r"Lib\site-packages\win32", r"Lib\site-packages\win32\lib")
_QT_KEPT = re.compile(
    r"(Qt6?(Core|Gui|Widgets|Svg)\.(dll|pyd)|pyside6\.abi3\.dll|(msvcp|vcruntime|concrt)140.*\.dll|[^/]+\.py|support/.*"
    r"|plugins/(platforms/q(windows|offscreen)|styles/.*|imageformats/q(svg|ico)|iconengines/.*)\.dll)"
)


def build() -> Path:
    work = work_folder("windows")
    program, libraries = work / "program", work / "program" / "Lib" / "site-packages"
    _add_python(work / "conda", program)
    collect_licences(program / "licences", _add_libraries(work / "wheels", libraries))
    _add_python_licences(work / "conda", program / "licences")
    _remove_unused(libraries)
    # An installer resets file times, which would make ordinary bytecode look stale.
    compileall.compile_dir(
        program / "Lib", quiet=2, stripdir=str(program), invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH
    )
    if git := os.environ.get("PORTABLE_GIT"):
        shutil.copytree(git, program / "git")
    render_icon(program / "app.ico", 256)
    (program / f"{NAME}.cmd").write_bytes(b'@"%~dp0python.exe" -m studio %*\r\n')

    installer = output_file(f"{NAME}-{VERSION}-setup.exe")
    defines = {"VERSION": VERSION, "PROGRAM": program, "OUTPUT": installer, "REMOVALS": _removals(program, work)}
    script = PROJECT / "packaging" / "windows" / "installer.nsi"
    call("makensis", "-V2", *(f"-D{name}={value}" for name, value in defines.items()), script)
    return installer


def _add_python(conda: Path, program: Path) -> None:
    create = ("create", "--quiet", "--yes", "--platform", "win-64", "--override-channels", "-c", "conda-forge")
    call("micromamba", *create, "--prefix", conda, f"python={_PYTHON}", CONDA_OVERRIDE_WIN="10")
    shutil.copytree(conda / "Lib", program / "Lib", ignore=shutil.ignore_patterns(*_UNUSED_LIBRARY))
    beside = [*conda.glob("python*.exe"), *conda.glob("*.dll"), *(conda / "Library" / "bin").glob("*.dll")]
    for file in (*beside, *(conda / "DLLs").glob("*.pyd")):
        if not _UNUSED_DLL.match(file.name):
            shutil.copy(file, program)
    # With this file, Python ignores the user's PYTHONPATH and the current folder, which may be a workspace.
    (program / f"python{_PYTHON.replace('.', '')}._pth").write_text("\n".join(_SEARCHED) + "\n", "utf-8")


def _add_python_licences(conda: Path, target: Path) -> None:
    for record in (conda / "conda-meta").glob("*.json"):
        package = json.loads(record.read_bytes())
        if (texts := Path(package["extracted_package_dir"], "info", "licenses")).is_dir():
            shutil.copytree(texts, target / package["name"], dirs_exist_ok=True)


def _add_libraries(wheels: Path, libraries: Path) -> list[importlib.metadata.Distribution]:
    """Pip judges markers by the system that it runs on, so the dependencies are followed here, for Windows."""
    call(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", wheels, PROJECT)
    pinned = [Requirement(line) for line in PINS.read_text("utf-8").splitlines() if not line.startswith("#")]
    pins = [f"{pin.name}{pin.specifier}" for pin in pinned if not pin.marker or pin.marker.evaluate(_WINDOWS)]
    platform = ("--platform", "win_amd64", "--python-version", _PYTHON, "--only-binary", ":all:")
    call(sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", *platform, "--dest", wheels, *pins)
    files = {parse_wheel_filename(file.name)[0]: file for file in wheels.iterdir()}

    def in_wheel(name: str) -> importlib.metadata.Distribution:
        if name not in files:
            sys.exit(f"{name} is needed on Windows, and packaging/{PINS.name} does not pin it.")
        return next(iter(importlib.metadata.distributions(path=[str(files[canonicalize_name(name)])])))

    needed = [files[canonicalize_name(library.name)] for library in libraries_needed(in_wheel, _WINDOWS)]
    options = ("--quiet", "--no-deps", "--no-compile", *platform)
    call(sys.executable, "-m", "pip", "install", *options, "--target", libraries, *needed)
    shutil.rmtree(libraries / "bin", ignore_errors=True)
    for record in libraries.glob("*.dist-info/direct_url.json"):  # It names a folder on the building machine.
        record.unlink()
    return list(importlib.metadata.distributions(path=[str(libraries)]))


def _remove_unused(libraries: Path) -> None:
    for file in [path for path in (libraries / "PySide6").rglob("*") if path.is_file()]:
        if not _QT_KEPT.fullmatch(file.relative_to(libraries / "PySide6").as_posix()):
            file.unlink()
    for name in _UNUSED_PYWIN32:
        shutil.rmtree(libraries / name)
    (libraries / "PyWin32.chm").unlink()


def _removals(program: Path, work: Path) -> Path:
    """The uninstaller removes what was installed by name, so a workspace kept beside it is safe."""
    lines = [
        f'{"RMDir /r" if path.is_dir() else "Delete"} "$INSTDIR\\{path.name}"' for path in sorted(program.iterdir())
    ]
    (work / "removals.nsh").write_text("\n".join(lines) + "\n", "utf-8")
    return work / "removals.nsh"
