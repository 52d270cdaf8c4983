"""Sets up a private environment in .venv, then opens the window or runs the tests.

python3 packaging/run.py [FOLDER or COMMAND ...]
python3 packaging/run.py test [PYTEST ARGUMENTS]
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
ENVIRONMENT = PROJECT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PINS = PROJECT / "packaging" / "constraints.txt"
NO_WINDOW = "import sys; from studio.ui.system_libraries import why_no_window; sys.exit(why_no_window() or 0)"


def set_up(extra: str) -> None:
    """Does nothing if the same dependencies were installed before."""
    wanted = hashlib.sha256((PROJECT / "pyproject.toml").read_bytes() + PINS.read_bytes()).hexdigest()
    stamp = ENVIRONMENT / f"installed{extra}"
    if stamp.exists() and stamp.read_text("utf-8") == wanted:
        return
    print("Setting up .venv. This takes a minute, the first time only.", file=sys.stderr)
    if not PYTHON.exists() and subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT]).returncode:
        shutil.rmtree(ENVIRONMENT, ignore_errors=True)
        sys.exit("Python could not make an environment. On Debian or Ubuntu, run: sudo apt install python3-venv")
    install = [
        "install",
        "--quiet",
        "--disable-pip-version-check",
        "--constraint",
        str(PINS),
        "--editable",
        f".{extra}",
    ]
    if subprocess.run([PYTHON, "-m", "pip", *install], cwd=PROJECT).returncode:
        sys.exit("The dependencies could not be installed. The cause is above.")
    stamp.write_text(wanted, "utf-8")


def run_tests(arguments: list[str]) -> int:
    if not shutil.which("git"):
        sys.exit("The tests need git. On Debian or Ubuntu, run: sudo apt install git")
    set_up("[dev]")
    offscreen = {"QT_QPA_PLATFORM": "offscreen", **os.environ}
    missing_libraries = subprocess.run([PYTHON, "-c", NO_WINDOW], env=offscreen).returncode
    return (
        missing_libraries
        or subprocess.run([PYTHON, "-m", "pytest", "-q", "-n", "auto", *arguments], cwd=PROJECT).returncode
    )


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is what tells an older Python so.
        sys.exit("Knowledge Studio needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        return run_tests(arguments[1:])
    set_up("")
    return subprocess.run([PYTHON, "-P", "-m", "studio", *arguments]).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
