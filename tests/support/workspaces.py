"""Real repositories for tests."""

import os
import subprocess
import sys
import weakref
from pathlib import Path

import pytest

pytest_plugins = ["tests.support.isolation"]

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
if sys.platform == "win32":  # Without a screen, Qt does not find the system's fonts there.
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.join(os.environ["SYSTEMROOT"], "Fonts"))

GIT_CONFIG = """\
[user]
name = Test Curator
email = curator@example.com
[init]
defaultBranch = main
[gc]
auto = 0
# Git for Windows has both off.
[core]
symlinks = true
longpaths = true
"""


class Folder:
    """A folder that a test fills, commits and inspects with plain git."""

    def __init__(self, path):
        self.path = Path(path)
        self._opened = weakref.WeakSet()

    def git(self, *args, check=True):
        done = subprocess.run(["git", *map(str, args)], cwd=self.path, capture_output=True)
        assert not check or done.returncode == 0, done.stderr.decode()
        return done.stdout.decode().strip()

    def write(self, files):
        """Write text as UTF-8, bytes as they are, and delete a file given as None."""
        for name, content in files.items():
            file = self.path / name
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files=None, message="Change files"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def committed(self, name, revision="HEAD"):
        return subprocess.check_output(["git", "show", f"{revision}:./{name}"], cwd=self.path)

    def open(self):
        from studio.workspace import Workspace

        self._opened.add(workspace := Workspace(self.path))
        return workspace

    def remove_worktree(self, other, *options):
        for workspace in other._opened:
            workspace.close()  # Windows does not remove a folder that a process is in.
        self.git("worktree", "remove", *options, other.path)


@pytest.fixture
def repo(tmp_path):
    """An empty repository."""
    folder = Folder(tmp_path / "workspace")
    folder.path.mkdir()
    folder.git("init", "-q")
    return folder


@pytest.fixture
def real_repo(tmp_path):
    """Clones a bundle from the folder named by STUDIO_REAL_DATA: `real_repo("dark-tower", "peak")`."""
    bundles = os.environ.get("STUDIO_REAL_DATA")
    if not bundles:
        pytest.skip("STUDIO_REAL_DATA is not set")

    def clone(name, branch=None, *options):
        target = tmp_path / f"{name}-{branch or 'default'}"
        chosen = ["-b", branch] if branch else []
        Folder(tmp_path).git("clone", "-q", *options, *chosen, Path(bundles) / f"{name}.bundle", target)
        return Folder(target)

    return clone
