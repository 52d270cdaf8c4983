import subprocess
import sys
import weakref
from pathlib import Path

import pytest

from studio.errors import StudioError
from studio.review import Inbox
from studio.settings import Settings
from studio.ui.screen import Page

ROOT = Path(__file__).parents[2]


def test_a_closed_workspace_is_freed(open_window, repo):
    repo.commit({"AGENTS.md": "- Keep it short.\n"})
    window = open_window(repo)
    for close in (lambda: window.shell.open_folder(repo.path), lambda: window.menu("File", "Close Workspace")):
        for screen in ("knowledge", "history", "iterations", "health", "lab", "trials", "settings"):
            window.go(screen)
        window.press("Ctrl+K", "Escape")
        held = [weakref.ref(window.session.workspace), weakref.ref(window.session.snapshot)]
        close()
        window.idle()
        assert [each() for each in held] == [None, None]


def test_no_worker_imports_a_part_of_the_window(repo):
    """PySide builds a class when it is first named, and crashes if two threads do that at once."""
    repo.commit({"AGENTS.md": "- Keep it short.\n"})
    (repo.path / "AGENTS.md").write_text("- Keep it very short.\n", "utf-8", newline="\n")
    script = """
import sys, threading
from pathlib import Path
from PySide6.QtWidgets import QApplication
from tests.support.window import Window

def note(event, details):
    if event == "import" and threading.current_thread() is not threading.main_thread():
        on_workers.append(details[0])

on_workers = []
sys.addaudithook(note)
app = QApplication([])
window = Window(Path(sys.argv[1]))
for screen in ("knowledge", "history", "iterations", "health", "lab", "trials", "decisions", "settings"):
    window.go(screen)
window.press("Ctrl+K", "A", "Escape", "Ctrl+T", "Escape", "Ctrl+Shift+P", "Escape")
window.close()
print(bool(on_workers), [name for name in on_workers if name.startswith(("studio.ui", "PySide6"))])
"""
    done = subprocess.run([sys.executable, "-c", script, repo.path], capture_output=True, encoding="utf-8", cwd=ROOT)
    assert done.stdout == "True []\n", done.stderr


def test_the_window_and_the_tree_need_no_heavy_import(repo):
    repo.commit({"AGENTS.md": "- Keep it short.\n"})
    script = """
import sys
from PySide6.QtWidgets import QApplication
import studio.error_log, studio.ui.knowledge.page
from studio.ui.workspace_state import read_workspace
from studio.ui.shell import Shell
from studio.workspace import Workspace
app = QApplication([])
shell = Shell()
read_workspace(Workspace(sys.argv[1]))
heavy = ("pydantic", "rapidfuzz", "markdown_it", "studio.knowledge.applying")
print(shell.broken_features + [name for name in heavy if name in sys.modules])
"""
    done = subprocess.run([sys.executable, "-c", script, repo.path], capture_output=True, encoding="utf-8")
    assert done.stdout == "[]\n", done.stderr


@pytest.mark.parametrize(
    ("screen", "slow"),
    [
        ("inbox", ("studio.checks.rule", "studio.checks.scope", "studio.sync", "filelock")),
        ("overview", ("studio.checks.rule", "studio.checks.scope", "studio.llm", "studio.connections", "filelock")),
    ],
)
def test_a_first_screen_loads_without_what_can_follow_it(screen, slow):
    script = f"import sys, studio.ui.{screen}.page; print([name for name in {slow} if name in sys.modules])"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8")
    assert done.stdout == "[]\n", done.stderr


@pytest.fixture
def lessons(repo, monkeypatch):
    monkeypatch.setattr("tests.support.window.stay_in_the_inbox", lambda shell: None)
    monkeypatch.setattr("studio.ui.session._MILLISECONDS_TO_SETTLE", 600_000)
    repo.commit({"AGENTS.md": "- Keep it short.\n"})
    return repo


@pytest.mark.parametrize(("text", "first"), [("- Keep it very short.\n", "inbox"), ("- Keep it short.\n", "overview")])
def test_only_the_first_screen_is_built_before_the_session_settles(open_window, lessons, text, first):
    (lessons.path / "AGENTS.md").write_text(text, "utf-8", newline="\n")
    window, seen = open_window(lessons), []
    shell = window.shell
    window.session.settled.connect(lambda: seen.append((shell.is_showing(first), len(shell.findChildren(Page)))))
    shell.open_folder(lessons.path)
    window.idle()
    assert seen == [(True, 1)]


def test_a_workspace_that_is_closed_at_once_is_still_remembered(open_window, lessons):
    window = open_window(lessons)
    (other := lessons.path / "service").mkdir()
    window.session.opened.connect(lambda: window.session.later(window.session.close))
    window.shell.open_folder(other)
    window.idle()
    assert not window.session.is_open and Path(Settings.load().recent_workspaces[0]) == other


def test_the_inbox_is_shown_even_if_its_proposals_cannot_be_listed(open_window, lessons, monkeypatch):
    def fail(*_):
        raise StudioError("The disk has gone.")

    monkeypatch.setattr(Inbox, "pending", fail)
    window = open_window(lessons)
    assert window.shell.is_showing("inbox") and window.banner == "The disk has gone."
