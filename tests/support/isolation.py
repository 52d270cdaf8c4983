"""Cuts every test off from the settings, keys, conversations and programs of whoever runs it."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.workspaces import GIT_CONFIG

CODING_AGENTS = ("claude", "codex", "gemini", "cursor", "agent", "copilot")
PERSONAL = (
    *("GIT_", "XDG_", "KNOWLEDGE_STUDIO_", "EMAIL", "SSH_AUTH_SOCK", "APPIMAGE", "HOMEDRIVE", "HOMEPATH"),
    *("OPENAI_", "ANTHROPIC_", "AZURE_", "GOOGLE_", "CLAUDE", "CODEX_", "GEMINI_", "CURSOR_", "COPILOT_"),
)
_SYSTEM_FOLDERS = ("/usr/bin", "/bin", "/usr/sbin", "/sbin")
_WHEREVER_INSTALLED = ("git", "git-lfs", "bwrap", "gpg", "node", "micromamba", "wine")


def chosen_path(links):
    """The system's own programs and the few that tests need, but no coding agent. `links` is an empty folder."""
    scripts = [Path(sys.executable).parent] if sys.prefix != sys.base_prefix else []
    if sys.platform == "win32":  # A program there needs the libraries beside it, so it cannot be linked.
        system = Path(os.environ["SYSTEMROOT"], "System32")
        folders = [*scripts, Path(shutil.which("git")).parent, system, system / "WindowsPowerShell/v1.0"]
        return os.pathsep.join(map(str, folders))
    programs = {program.name: program for folder in reversed(_SYSTEM_FOLDERS) for program in Path(folder).glob("*")}
    programs |= {name: found for name in _WHEREVER_INSTALLED if (found := shutil.which(name))}
    for name, program in programs.items():
        if not name.startswith(CODING_AGENTS) and not (links / name).is_symlink():  # Letter case may not count.
            (links / name).symlink_to(program)
    return os.pathsep.join(map(str, [*scripts, links]))


def move_into(home, path, monkeypatch):
    (home / ".gitconfig").write_text(GIT_CONFIG, "utf-8")
    for name in list(os.environ):
        if name.startswith(PERSONAL):
            monkeypatch.delenv(name)
    monkeypatch.delenv("PYTHONWARNDEFAULTENCODING", raising=False)  # Libraries would warn in the output under test.
    chosen = {
        "PATH": path,
        "HOME": home,
        "USERPROFILE": home,
        "APPDATA": home / "AppData/Roaming",
        "LOCALAPPDATA": home / "AppData/Local",
        "GIT_CONFIG_GLOBAL": home / ".gitconfig",
        "GIT_CONFIG_NOSYSTEM": 1,
        "KNOWLEDGE_STUDIO_HOME": home / "studio",
    }
    for name, value in chosen.items():
        monkeypatch.setenv(name, str(value))


def pytest_sessionstart():
    with tempfile.TemporaryDirectory() as scratch:
        try:
            Path(scratch, "link").symlink_to("target")
        except OSError:
            pytest.exit("The tests make links. On Windows, switch on Developer Mode.")


@pytest.fixture(autouse=True, scope="session")
def isolated_path(tmp_path_factory):
    """Fixtures that outlive one test get a home of their own too."""
    path = chosen_path(tmp_path_factory.mktemp("programs"))
    with pytest.MonkeyPatch.context() as monkeypatch:
        move_into(tmp_path_factory.mktemp("home"), path, monkeypatch)
        yield path


@pytest.fixture(autouse=True)
def isolated_user(isolated_path, tmp_path_factory, monkeypatch):
    """The test's home folder."""
    home = tmp_path_factory.mktemp("home")
    move_into(home, isolated_path, monkeypatch)
    return home
