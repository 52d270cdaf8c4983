import subprocess
import sys
import weakref
from pathlib import Path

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
