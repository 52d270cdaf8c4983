"""The Debian package: the frozen program under /opt, with a command, a desktop entry and an icon."""

import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

from contents import ICON, NAME, VERSION, call, output_file, render_icon, work_folder
from frozen import freeze
from run import PROJECT

_ALSO_NEEDED = ("git (>= 1:2.38)", "ca-certificates", "fonts-dejavu-core")
_CONTROL = """\
Package: {name}
Version: {version}
Architecture: {architecture}
Maintainer: The Knowledge Studio maintainers
Installed-Size: {kilobytes}
Depends: {depends}
Recommends: bubblewrap, openssh-client
Section: devel
Priority: optional
Description: review and edit what AI agents have learned
 Opens the files in which agents keep their lessons, shows each proposed
 change side by side with its reason, and commits what a person approves.
"""


def build() -> Path:
    work = work_folder("deb")
    root, share = work / "root", work / "root" / "usr" / "share"
    program = Path(shutil.copytree(freeze(work) / NAME, root / "opt" / NAME, symlinks=True))
    for folder in (
        "usr/bin",
        "usr/share/applications",
        "usr/share/icons/hicolor/scalable/apps",
        f"usr/share/doc/{NAME}",
        "DEBIAN",
    ):
        (root / folder).mkdir(parents=True)
    (root / "usr" / "bin" / NAME).symlink_to(f"/opt/{NAME}/{NAME}")
    (share / "doc" / NAME / "licences").symlink_to(f"/opt/{NAME}/_internal/licences")
    # Qt's wheel for Linux brings ICU without its licence. Qt's system libraries install one that has it.
    shutil.copy(max(Path("/usr/share/doc").glob("libicu[0-9]*/copyright")), program / "_internal/licences/ICU.txt")
    shutil.copy(PROJECT / "packaging" / "linux" / f"{NAME}.desktop", share / "applications")
    shutil.copy(ICON, share / "icons" / "hicolor" / "scalable" / "apps" / f"{NAME}.svg")
    render_icon(share / "icons" / "hicolor" / "256x256" / "apps" / f"{NAME}.png", 256)

    architecture = subprocess.check_output(["dpkg", "--print-architecture"], encoding="utf-8").strip()
    files = [path for path in program.rglob("*") if path.is_file() and not path.is_symlink()]
    depends = [f"libc6 (>= {platform.libc_ver()[1]})", *_library_packages(files), *_ALSO_NEEDED]
    kilobytes = sum(path.stat().st_size for path in files) // 1024
    about = {"name": NAME, "version": VERSION, "architecture": architecture, "kilobytes": kilobytes}
    (root / "DEBIAN" / "control").write_text(_CONTROL.format(depends=", ".join(depends), **about), "utf-8")
    package = output_file(f"{NAME}_{VERSION}_{architecture}.deb")
    call("dpkg-deb", "--root-owner-group", "-Zxz", "--build", root, package)
    return package


def _library_packages(files: list[Path]) -> list[str]:
    """The packages of the system libraries that the program links to directly."""
    binaries = [path for path in files if ".so" in path.name or os.access(path, os.X_OK)]
    headers = subprocess.run(["objdump", "-p", *binaries], capture_output=True, encoding="utf-8").stdout
    needed = set(re.findall(r"NEEDED\s+(\S+)", headers)) - {path.name for path in files}
    owners = subprocess.run(
        ["dpkg", "-S", *(f"*-linux-gnu/{name}" for name in needed)], capture_output=True, encoding="utf-8"
    )
    if owners.returncode:
        raise SystemExit(f"Install the libraries that the program needs, then build again.\n{owners.stderr}")
    return sorted(
        {line.partition(":")[0] for line in owners.stdout.splitlines() if "diversion" not in line} - {"libc6"}
    )
