import json
from datetime import date

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QAbstractItemModelTester, QTest
from PySide6.QtWidgets import QComboBox

from studio.ui.knowledge.log_records import read_record
from studio.ui.screen import Place
from studio.ui.wording import day_in_words
from tests.support.editing import CIVIL, FILES, GOTCHAS, PATTERNS, Browser
from tests.support.teaching import gotcha

NINTH = day_in_words(date(2026, 2, 9))


@pytest.fixture
def browse(repo, open_window):
    def start(more=None):
        repo.commit(FILES | (more or {}))
        window = open_window(repo)
        return window, Browser(window)

    return start


def test_one_tree_holds_all_four_layouts_down_to_the_rendered_entry(browse, repo):
    w, b = browse()
    tester = QAbstractItemModelTester(b.tree.model(), QAbstractItemModelTester.FailureReportingMode.Warning)
    assert [(node.label, node.note) for node in b.children()] == [
        *[("Experience", ""), ("Clerk", "4"), ("Specialists", ""), ("pay", "4")],
        *[("Experts", ""), ("expert", "iteration 1"), ("Instructions", ""), ("AGENTS.md", "3")],
    ]
    assert b.current == "Clerk" and b.tree.isExpanded(b.tree.currentIndex())
    assert b.node("Clerk", "Soul").icon == b.node("pay", "Definition").icon == "lock"
    assert b.labels("Clerk", "Disciplines", "Civil")[:2] == ["Discipline", "Learned"]
    assert b.labels("AGENTS.md", "Build") == ["Run make first.", "Never edit dist."]
    assert [(node.label, node.note) for node in b.children("expert")][1] == ("Iteration 1", "current")

    b.select("pay", "Gotchas", "Order")
    assert b.entry_text() == "Webhooks arrive out of order."
    facts = w.find("Dates and related files").toPlainText()
    assert "Added 2 March" in facts and "pay/ledger.py" in facts
    assert "Gotchas: 21 of 100 lines" in w.text()
    w.until(lambda: "Added on" in w.text())

    repo.commit({PATTERNS: None, "MEMORY.md": "- One.\n"})
    w.notice_changes()
    assert b.labels("pay") == ["Definition", "Gotchas"] and tester.model() is b.tree.model()
    assert repo.git("status", "--porcelain") == ""


def test_the_pages_of_an_agent_and_a_document_lead_to_their_entries(browse):
    w, b = browse()
    b.select("pay")
    documents = w.find("Documents")
    assert [line.title for line in documents.lines] == ["Definition", "Patterns", "Gotchas"]
    QTest.mouseClick(documents, Qt.MouseButton.LeftButton, pos=QPoint(30, documents.height() - 5))
    w.idle()
    assert b.current == "Gotchas"
    assert "Read these first." in w.find("Text that belongs to no entry").toPlainText()
    w.find("Entries").setFocus()
    w.press("Down", "Down", "Return")
    assert b.current == "Order"
    w.click("Go to pay")
    w.click("Teach")
    assert w.find("Agent", QComboBox, w.dialog()).currentText() == "pay"
    w.dialog().close()
    w.click("Prompt")
    w.dialog().close()


def test_what_is_odd_about_a_document_is_said(browse):
    w, b = browse(
        {
            "identity/experience/patterns.json": '{\n  "cross_discipline": [\n    "One",\n  ]\n}\n',
            "identity/experience/soul.json": '{"name": "Clerk"}',
            PATTERNS: "# Patterns\n\n## Pattern: Café\n\nText.\n".encode("cp1252"),
        }
    )
    b.select("Clerk", "Patterns")
    assert "a comma stands before a closing bracket (line" in w.text()
    b.select("Clerk", "Soul (twin)")
    assert "The agent is probably given identity/experience/soul.json" in w.text()
    b.select("Clerk", "Disciplines", "Civil", "Common superintendent questions", "How deep?")
    assert "Probably not loaded" in w.text()
    b.select("pay", "Patterns", "Café")
    assert "Windows-1252 is a guess" in w.text()


@pytest.mark.parametrize(
    ("record", "sentence"),
    [
        (
            {"timestamp": "2026-02-09T10:12:00", "tool": "x", "file": "tone.json", "action": "set_field", "value": "A"},
            f"{NINTH}: changed Tone",
        ),
        (
            {"trigger": "benchmark_gap", "updates": [{"file": "d/civil.json", "removed": "A"}]},
            "Removed from Civil after a benchmark gap",
        ),
        ({"timestamp": 7, "updates": ["A", {"added": {"k": [1]}}], "trigger": "odd_one"}, "Made 2 changes (odd one)"),
        ({"note": None}, "Changed nothing"),
        ("Just words", "Just words"),
    ],
)
def test_a_log_record_of_any_shape_becomes_a_sentence(record, sentence):
    assert read_record(json.dumps(record)).sentence == sentence


def test_the_sample_log_is_readable_and_cannot_be_edited(sample, open_window):
    w = open_window(sample)
    b = Browser(w)
    b.select("Site Clerk", "Learning log", f"{NINTH}: added to Architectural")
    assert "A height scaled from a building section" in w.text()
    assert not {"add", "edit", "text", "remove", "pin"} & b.page.details.commands.possible().keys()
    b.select("billing", "Gotchas", "Every trade has the same retainage")
    w.until(lambda: w.find_all("Still true"))


def test_outside_changes_keep_selection_expansion_and_scroll(browse, repo):
    def lessons(numbers):
        return "# Gotchas\n\n" + "\n".join(
            gotcha(f"Lesson {n}", f"a{n} b{n} c{n} d{n} e{n} f{n} thing.") for n in numbers
        )

    w, b = browse({GOTCHAS: lessons(range(10, 90))})
    b.open("AGENTS.md", "Style")
    b.select("pay", "Gotchas", "Lesson 60")
    opened, height = set(b.tree.opened), b.tree.visualRect(b.tree.currentIndex()).y()
    assert b.tree.verticalScrollBar().value() > 0

    repo.write({GOTCHAS: lessons(range(90)).replace("Lesson 60", "Sixty").replace("f60", "another")})
    w.notice_changes()
    assert b.current == "Sixty" and b.entry_text() == "a60 b60 c60 d60 e60 another thing."
    assert b.tree.opened == opened and b.tree.visualRect(b.tree.currentIndex()).y() == height

    repo.git("checkout", "--", GOTCHAS)
    w.notice_changes()
    assert b.current == "Lesson 60"
    repo.write({GOTCHAS: None})
    w.notice_changes()
    assert b.current == "pay"


def test_a_long_list_comes_in_pages_and_any_entry_can_be_revealed(browse, repo):
    w, b = browse({CIVIL: json.dumps({"learned": [f"Lesson {n}" for n in range(1000)]}, indent=2)})
    way = ("Clerk", "Disciplines", "Civil", "Learned")
    assert b.labels(*way)[-2:] == ["Lesson 399", "Show more"]
    QTest.mouseClick(b.tree.viewport(), Qt.MouseButton.LeftButton, pos=b.point(b.node(*way, "Show more")))
    w.idle()
    assert b.labels(*way)[-2:] == ["Lesson 799", "Show more"]
    w.go("knowledge", Place(path=CIVIL, locator=repo.open().snapshot().document(CIVIL).entries[950].locator))
    assert b.current == "Lesson 950"
    assert b.tree.viewport().rect().contains(b.tree.visualRect(b.tree.currentIndex()).center())


@pytest.mark.parametrize(("branch", "entries"), [("seed-layout", 157), ("peak", 357)])
def test_the_tree_of_real_specialists_has_their_known_counts(real_repo, open_window, branch, entries):
    b = Browser(open_window(real_repo("dark-tower", branch)))
    agents = [node.label for node in b.children() if node.kind == "agent" and node.opens]
    named = [n for agent in agents for n in b.children(agent) if n.label in ("Patterns", "Gotchas", "Integration")]
    assert sum(int(node.note) for node in named) == entries


def test_skills_and_a_long_file_leave_the_tree_readable(open_window, repo):
    skill = "---\nname: release\ndescription: Ship it.\n---\nRead [the steps](refs/steps.md).\n"
    files = {f"{folder}/skills/release/SKILL.md": skill for folder in (".agents", ".claude")}
    files[".claude/skills/release/refs/steps.md"] = "- Tag.\n- Push.\n"
    repo.commit(files | {"AGENTS.md": "## Use `make`\n\n- [Docker](docker.md) is needed.\n- Two.\n"})
    window = open_window(repo)
    window.go("knowledge")
    tree = window.find("Knowledge tree")

    def shown():
        return [(node.label, node.note) for node in tree.rows.nodes.values() if node.kind != "heading"]

    assert shown() == [("AGENTS.md", "2"), ("release", ".agents"), ("release", ".claude")]
    for _ in range(2):
        tree.opened.update(tree.rows.nodes)
        tree.needs_rows.emit()
        window.idle()
    assert {("SKILL.md", ""), ("refs", "1 file"), ("Use make", "2"), ("Docker is needed.", "")} <= set(shown())
