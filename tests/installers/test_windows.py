"""Installs the Windows installer from dist/ under Wine. Needs wine, gcc-mingw-w64-x86-64 and micromamba.

Wine has no git, so the window shows its advice on getting one. STUDIO_SCREENSHOT may name a PNG file to keep of it.
STUDIO_WINDOWS_GIT may name a folder that holds a git.exe. An approval is then committed from the window too.
"""

import os
import re
import shutil
import subprocess
import time
from pathlib import Path

from tests.support.desktop import Desktop
from tests.support.installed_commands import check_licences, served_over_mcp
from tests.support.workspaces import Folder

DIST = Path(__file__).parents[2] / "dist"
ORDINARY = dict(os.environ)
OVERRIDES = "mscoree,mshtml=;winedbg.exe=d;mscms=n;wbemprox=d"
# Every module, and the libraries that are imported only when they are needed.
IMPORTS = """
import importlib, pkgutil, studio.cli
import anthropic, charset_normalizer, dateutil.parser, keyring, openai, pathspec, socksio, ssl, tomlkit
for module in pkgutil.walk_packages(studio.__path__, "studio."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
studio.cli.main(["--help"])
"""


def imported_from(library, binary):
    listing = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", binary], encoding="utf-8")
    (table,) = [block for block in listing.split("DLL Name: ") if block.lower().startswith(library)]
    return re.findall(r"^\s+[0-9a-f]+\s+\d+\s+(\w+)$", table.partition("\n\n")[0], re.M)


def add_what_wine_lacks(system, qt, scratch):
    """Three libraries that Windows 10 has and Wine 8 does not. They go in the Wine prefix, never in the installer."""

    def library(name, exports, source=""):
        (scratch / "exports.def").write_text("EXPORTS\n" + "\n".join(exports) + "\n", "utf-8", newline="\n")
        (scratch / "source.c").write_text(source, "utf-8")
        subprocess.run(
            ["x86_64-w64-mingw32-gcc", "-shared", "-o", system / name, "source.c", "exports.def"],
            cwd=scratch,
            check=True,
        )

    icu = ("create", "-qy", "--platform", "win-64", "-c", "conda-forge", "--no-deps", "-p", scratch / "icu", "icu")
    subprocess.run(["micromamba", *icu], check=True, env=ORDINARY | {"CONDA_OVERRIDE_WIN": "10"})
    for file in (scratch / "icu/Library/bin").glob("icu*[0-9].dll"):
        shutil.copy(file, system)
    version = next(system.glob("icuuc[0-9]*.dll")).stem.removeprefix("icuuc")
    library(
        "icuuc.dll",
        [f"{name} = icuuc{version}.{name}_{version}" for name in imported_from("icuuc", qt / "Qt6Core.dll")],
    )
    library("bcryptprimitives.dll", ["ProcessPrng = advapi32.SystemFunction036"])
    colour = imported_from("mscms", qt / "plugins/platforms/qwindows.dll")
    library("mscms.dll", colour, "".join(f"int {name}(void) {{ return 0; }}\n" for name in colour))


def test_the_installer_installs_shows_the_window_and_uninstalls(tmp_path):
    drive = tmp_path / "prefix/drive_c"
    with Desktop() as desktop:
        wine = {
            "WINEPREFIX": str(drive.parent),
            "WINEDLLOVERRIDES": OVERRIDES,
            "WINEDEBUG": "-all",
            "QT_QPA_PLATFORM": "windows",
        }

        def run(*command):
            log = tmp_path / "output"
            # Python under Wine wants pipes, and Wine's own background processes would hold ours open.
            piped = ["bash", "-c", 'true | "$@" > >(cat > "$0") 2>&1', log, *command]
            code = subprocess.run(piped, env=desktop.environment | wine, timeout=900).returncode
            time.sleep(0.5)
            assert code == 0, log.read_text("utf-8")
            return log.read_text("utf-8")

        try:
            run("wine", "winecfg", "-v", "win10")
            run("wine", max(DIST.glob("*-setup.exe")), "/S")
            program = next(drive.glob("users/*/AppData/Local/Programs/Knowledge Studio"))
            shortcut = next(drive.rglob("Start Menu/Programs/Knowledge Studio.lnk"))
            add_what_wine_lacks(drive / "windows/system32", program / "Lib/site-packages/PySide6", tmp_path)
            assert "approve" in run("wine", program / "python.exe", "-c", IMPORTS)
            server = ["wine", program / "python.exe", "-P", "-m", "studio", "mcp", "--workspaces", "C:/none"]
            errors_piped = ["bash", "-c", 'exec "$@" 2> >(cat >&2)', "bash"]
            assert served_over_mcp([*errors_piped, *server], desktop.environment | wine) == ([], "")
            check_licences(program / "licences")

            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            with desktop.running(["wine", program / "pythonw.exe", "-m", "studio"], wine, **pipes) as window:
                desktop.window("Knowledge Studio$", window)
                if picture := os.environ.get("STUDIO_SCREENSHOT"):
                    time.sleep(10)
                    subprocess.run(["import", "-window", "root", picture], env=desktop.environment, check=True)
            if git := os.environ.get("STUDIO_WINDOWS_GIT"):
                wine["WINEPATH"] = f"Z:{git}"
                run("wineserver", "-k")
                run("wine", program / "python.exe", "-m", "studio", "sample", "C:/sample")
                opening = ["wine", program / "pythonw.exe", "-m", "studio", "C:/sample"]
                with desktop.running(opening, wine, **pipes) as window:
                    sample = desktop.approve_first_change(window, lambda: Folder(drive / "sample"))
                assert "Reviewed-by: Test Curator" in sample.git("log", "-1")
            run("wineserver", "-k")

            (program / "my-workspace").mkdir()
            run("wine", program / "uninstall.exe", "/S")
            run("wineserver", "-w")
            assert [path.name for path in program.iterdir()] == ["my-workspace"]
            assert not shortcut.exists()
        finally:
            subprocess.run(["wineserver", "-k"], env=desktop.environment | wine)
