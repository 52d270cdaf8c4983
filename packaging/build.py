"""Builds one installer into dist/.

python3 packaging/build.py deb        on Debian or Ubuntu
python3 packaging/build.py windows    on Windows or Linux, with micromamba and NSIS
python3 packaging/build.py dmg        on macOS
"""

import importlib
import subprocess
import sys
from pathlib import Path

import run

TARGETS = ("deb", "windows", "dmg")


def main(arguments: list[str]) -> int:
    if len(arguments) != 1 or arguments[0] not in TARGETS:
        sys.exit(__doc__)
    if Path(sys.prefix) != run.ENVIRONMENT:
        run.set_up("[packaging]")
        return subprocess.run([run.PYTHON, __file__, *arguments]).returncode
    installer: Path = importlib.import_module(f"build_{arguments[0]}").build()
    print(f"{installer.relative_to(run.PROJECT)}: {installer.stat().st_size / 1e6:.0f} MB")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
