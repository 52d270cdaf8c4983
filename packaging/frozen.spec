# PyInstaller's recipe for the Linux and macOS builds. frozen.py runs it.
import os
import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules

project = Path(SPECPATH).parent
# Commands and screens are found by name at run time, and the SDKs load their parts lazily.
own = [".".join(path.relative_to(project).with_suffix("").parts) for path in (project / "studio").rglob("*.py")]
analysis = Analysis(
    [str(project / "studio" / "__main__.py")],
    pathex=[str(project)],
    datas=[
        (str(project / "resources"), "studio/resources"),
        (str(project / "README.md"), "studio/resources/manual"),
        (str(project / "docs"), "studio/resources/manual/docs"),
        (os.environ["STUDIO_LICENCES"], "licences"),
    ],
    hiddenimports=[
        *(name.removesuffix(".__init__") for name in own if not name.endswith("__main__")),
        *collect_submodules("rapidfuzz", lambda name: "__pyinstaller" not in name),
    ],
    excludes=["tkinter", "readline", "mypy", "pydantic.mypy", "pydantic.v1", "hypothesis", "pytest", "_pytest", "pygments", "rich", "setuptools", "PySide6.QtNetwork"],
)

UNUSED_QT = re.compile(r"Qt6?(Qml|Quick|Pdf|VirtualKeyboard|EglFS)|/translations/|egl(fs|device)|qgtk3|qpdf|qvnc|linuxfb|virtualkeyboard|/generic/", re.I)


def keep(name, source):
    # The system's own libraries come from the package's Depends, and get its security updates.
    from_system = sys.platform == "linux" and re.match(r"(/usr)?/lib(64)?/(?!python)", source) and "libpython" not in name
    return not from_system and not UNUSED_QT.search(name)


binaries = [entry for entry in analysis.binaries if keep(*entry[:2])]
datas = [entry for entry in analysis.datas if keep(*entry[:2])]
identity = os.environ.get("MACOS_SIGNING_IDENTITY") or None
program = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="knowledge-studio", console=sys.platform != "darwin", codesign_identity=identity)
folder = COLLECT(program, binaries, datas, name="knowledge-studio")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Knowledge Studio.app",
        icon=os.environ["STUDIO_ICON"],
        bundle_identifier="app.knowledge-studio",
        version=os.environ["STUDIO_VERSION"],
        info_plist={"NSHighResolutionCapable": True},
    )
