"""The package, installed outside the checkout: its window commits an approval, and its commands work."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.desktop import Desktop
from tests.support.installed_commands import use_commands
from tests.support.workspaces import Folder

PROJECT = Path(__file__).parents[2]
# Taken before the tests' isolation hides the user's own pip configuration.
ORDINARY = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def pip(*arguments):
    options = ("--quiet", "--disable-pip-version-check")
    subprocess.run([sys.executable, "-m", "pip", *map(str, arguments), *options], check=True, env=ORDINARY)


@pytest.mark.parametrize("origin", ["built", "cloned"])
def test_an_installed_package_commits_and_runs_its_commands(origin, tmp_path, isolated_user, model_server, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)  # It could name the checkout.
    if origin == "built":
        pip("wheel", "--no-deps", "--wheel-dir", tmp_path / "dist", PROJECT)
    source = next((tmp_path / "dist").iterdir()) if origin == "built" else f"git+{PROJECT.as_uri()}"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "installed"], check=True)
    pins = PROJECT / "packaging/constraints.txt"
    pip("--python", tmp_path / "installed/bin/python", "install", "--no-compile", "--constraint", pins, source)
    program = tmp_path / "installed/bin/knowledge-studio"

    manual = (
        "from studio.ui.settings.manual_page import *; print(*read_pages(), *manual_folder().glob('docs/images/*'))"
    )
    listed = subprocess.check_output(
        [tmp_path / "installed/bin/python", "-I", "-c", manual], cwd=tmp_path, encoding="utf-8"
    )
    assert "docs/teams.md" in listed and "resources/manual/docs/images/inbox.png" in listed

    with Desktop() as desktop, desktop.running([program], cwd=tmp_path) as window:
        sample = desktop.approve_first_change(window, lambda: Folder(next(isolated_user.rglob(".git")).parent))
    assert "Reviewed-by: Test Curator" in sample.git("log", "-1")
    assert subprocess.run([program, "check", "-C", sample.path], cwd=tmp_path, capture_output=True).returncode == 0
    use_commands([program], isolated_user, model_server)
