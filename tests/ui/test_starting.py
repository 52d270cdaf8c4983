import ast
import subprocess
import sys
from pathlib import Path

import studio.ui

UI = Path(studio.ui.__file__).parent


def qt_classes_named_in(file):
    imports = (node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.ImportFrom))
    return {(node.module, name.name) for node in imports if "PySide6" in (node.module or "") for name in node.names}


def test_every_qt_class_is_built_before_a_worker_can_import_it():
    used = {each for file in UI.rglob("*.py") for each in qt_classes_named_in(file)}
    assert not used - qt_classes_named_in(UI / "qt_classes.py"), "Add these to studio/ui/qt_classes.py"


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
    done = subprocess.run([sys.executable, "-c", script, repo.path], capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr
