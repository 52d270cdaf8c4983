"""Rewrites sample-workspace/ from resources/sample/: `python -m tests.sample.regenerate`."""

import shutil
import tempfile
from pathlib import Path

from studio.sample import write_sample

TRACKED = Path(__file__).parents[2] / "sample-workspace"

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        built = write_sample(Path(scratch))
        shutil.rmtree(TRACKED, ignore_errors=True)
        shutil.copytree(built, TRACKED, symlinks=True, ignore=shutil.ignore_patterns(".git"))
