"""Knowledge, History, Iterations and Health."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from studio.ui.knowledge.menu_items import STARTS
from studio.ui.screen import Place

GOTCHAS = ".claude/agents/billing/gotchas.md"


def show_entry(window, path, at=0):
    window.go("knowledge", Place(path=path, locator=window.session.snapshot.document(path).entries[at].locator))


def scene_knowledge(visit, sample):
    window = visit(sample)
    window.go("knowledge")
    window.look("agent")
    window.press("Ctrl+N")
    window.glance("where-to-add")
    window.press("Ctrl+Shift+P")
    window.glance("prompt")
    window.drop_down("New")
    window.glance("new")
    for name, _ in STARTS:
        window.shell.commands.trigger(f"knowledge.{name}")
        window.idle()
        window.glance(name)
    window.go("knowledge", Place(path="identity/experience/learning_log.json"))
    window.look("learning-log")
    show_entry(window, "identity/experience/disciplines/civil.json")
    window.press("Ctrl+E")
    window.look("editing-an-item")
    window.click("Cancel")
    window.go("knowledge", Place(path=GOTCHAS))
    window.look("document")
    window.press("Ctrl+Shift+E")
    window.look("editing-as-text")
    window.click("Cancel")
    show_entry(window, GOTCHAS, 1)
    window.click("More")
    window.glance("commands")
    window.read_on("entry")
    window.press("Ctrl+Shift+M")
    window.glance("move")
    window.press("Ctrl+E")
    window.type("Text", "Round each line, and then add the lines up.")
    for tab in ("Markdown", "Preview", "Form"):
        window.turn_to(tab)
        window.look(tab.lower())
    window.press("Ctrl+S")
    window.look("pending")
    show_entry(window, GOTCHAS)
    window.press("Ctrl+Return")
    window.glance("commit")
    window.press("Ctrl+N")
    window.find("Related files").setFocus()
    window.press("I", "N")
    window.until(QApplication.activePopupWidget)
    window.glance("adding")


def scene_overtaken(visit, sample):
    window = visit(sample)
    show_entry(window, GOTCHAS)
    window.press("Ctrl+E")
    window.type("Text", "Round each line down.")
    sample.commit({GOTCHAS: sample.read(GOTCHAS).replace("a few cents", "several cents")})
    window.notice_changes()
    window.press("Ctrl+S")
    window.look("while-typing")
    window.go("inbox")
    window.close()
    window = visit(sample)
    window.go("knowledge")
    window.look("unsaved-text")
    window.click("Continue")
    window.click("Cancel")
    window.glance("discard")


def scene_moving(visit, sample):
    window = visit(sample)
    show_entry(window, "identity/experience/patterns.json")
    window.press("Ctrl+Shift+M")
    window.choose("Place", "Patterns › Project specific")
    window.click("Move")
    window.look("pending")
    window.press("Ctrl+Return")
    window.go("history")
    window.look("in-history")


def scene_history(visit, sample):
    window = visit(sample)
    page = window.go("history")
    window.look("latest")
    window.click("Return an agent…")
    window.glance("return")
    window.menu("File", "Export an Agent as Skills…")
    window.glance("export-agent")
    window.click("Compare…")
    page.list.select(page.list.rows[4].key)
    window.idle()
    window.look("comparing")
    window.choose("Date", "Between…")
    QTest.mouseClick(field := window.find("From"), Qt.LeftButton, pos=QPoint(field.width() - 10, 12))
    window.glance("between")
    window.click("Clear the filters")
    window.menu("View", "Deleted Entries")
    window.look("deleted")
    window.go("decisions")
    window.look("decisions")
    window.go("health")
    kinds = window.find("Kinds of finding")
    for row in [row for row in kinds.rows if not row.heading][:2]:
        kinds.select(row.key)
        window.idle()
        window.look("health")
    show_entry(window, ".claude/agents/billing/integration.md", -1)
    window.click("Fix…")
    window.glance("finding")


def scene_iterations(visit, sample, tmp_path):
    window = visit(sample)
    window.go("iterations")
    window.look("current")
    window.click("Export…")
    window.look("export")
    (tmp_path / "CLAUDE.md").write_text("Mine.", "utf-8")
    window.type("Folder", str(tmp_path))
    window.click("Export")
    window.glance("would-replace")
    window.go("iterations", Place(path="expert-knowledge/iteration-1"))
    window.choose("Measure", "Hints by level")
    window.look("sealed")
    window.click("Make current")
    window.glance("make-current")
    window.click("Start a draft")
    window.look("draft")
    window.click("Discard draft")
    window.glance("discard")


@pytest.mark.parametrize("name, branch", [("dark-tower", "peak"), ("harper-lab", None)], ids=["tower", "harper"])
def scene_real(visit, real_repo, name, branch):
    window = visit(real_repo(name, branch))
    for screen in ("history", "iterations", "health", "knowledge"):
        window.go(screen)
        window.look(screen)
    snapshot = window.session.snapshot
    show_entry(window, [entry.path for agent in snapshot.agents for entry in snapshot.entries(agent)][-1])
    window.look("entry")
    window.press("Ctrl+Shift+P")
    window.glance("prompt")
    window.menu("Teach", "Reflect on a Task…")
    window.find("Code").setCurrentIndex(2)
    window.idle()
    window.glance("reflection")
