"""Starts an installed build: it must write the sample, commit an approval, and open its window on it.

python3 packaging/start_check.py PROGRAM [ARGUMENT ...]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

_PATIENCE = 60


def main(program: list[str]) -> None:
    scratch = Path(tempfile.mkdtemp())
    home, sample = scratch / "home", str(scratch / "sample")
    os.environ["KNOWLEDGE_STUDIO_HOME"] = str(home)
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "Release check", f"GIT_{role}_EMAIL": "release@example.com"}
    subprocess.run([*program, "sample", sample], check=True)
    pending = json.loads(subprocess.check_output([*program, "inbox", "--json", "-C", sample]))
    subprocess.run([*program, "approve", pending[0]["id"], "-C", sample], check=True)

    with subprocess.Popen([*program, sample]) as window:
        try:
            for _ in range(_PATIENCE):
                time.sleep(1)
                if window.poll() is not None:
                    sys.exit(f"The window closed by itself, with code {window.returncode}.")
                if any(
                    "recent_workspaces" in file.read_text("utf-8")
                    for file in home.rglob("settings.*")
                    if file.is_file()
                ):
                    print("The build commits, and its window opens the sample.")
                    return
            sys.exit("The window did not open the sample.")
        finally:
            window.kill()


if __name__ == "__main__":
    main(sys.argv[1:])
