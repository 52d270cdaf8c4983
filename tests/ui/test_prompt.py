from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox

from studio.api import build_prompt
from studio.ui.screen import Place
from studio.ui.widgets.diff_view import DiffView


def open_prompt(window, agent):
    window.menu("View", "Agent's Prompt…")
    window.find("Agent", QComboBox).setCurrentText(agent)
    window.idle()
    return window.find("Parts")


def test_a_prompt_shows_its_parts_and_what_never_loads_and_is_copied_whole(open_window, sample):
    window = open_window(sample)
    parts, prompt = open_prompt(window, "Site Clerk"), build_prompt(sample.path, "Site Clerk")
    assert window.find("Prompt text").text() == prompt.text
    sizes = [(part.label, str(part.tokens)) for part in prompt.parts]
    assert [(row.title, row.badge) for row in parts.rows[2 : 2 + len(sizes)]] == sizes
    assert not window.find_all("Task")

    parts.select(next(row.key for row in parts.rows if "Lessons from benchmarks" in row.detail))
    assert window.find("Prompt text").text().startswith("Answers that cite two sheets")
    assert "is probably not part of the agent's prompt" in window.text()
    window.click("Copy the whole prompt")
    assert QGuiApplication.clipboard().text() == prompt.text
    window.click("Close")


def test_a_task_brings_in_principles_and_says_why(open_window, sample):
    window = open_window(sample)
    open_prompt(window, "billing")
    window.type("Task", "Paint the fence")
    window.idle()
    assert "No principle matches" in window.text()
    window.type("Task", "Add a column for retainage")
    window.find("Design context", QComboBox).setCurrentIndex(1)
    window.idle()
    assert "Money. The task mentions “retainage”" in window.text()
    assert "Migrations. The task mentions “column”" in window.text()
    assert "# Decision 1" in window.find("Prompt text").text()
    window.click("Close")


def test_a_broken_document_is_named(open_window, sample):
    sample.write({"identity/experience/tone.json": "{"})
    window = open_window(sample)
    open_prompt(window, "Site Clerk")
    assert "tone.json" in window.text()
    assert not window.find("Copy the whole prompt").isEnabled()
    window.click("Close")


def test_a_proposal_shows_each_agents_prompt_before_and_after(open_window, sample):
    window = open_window(sample)
    for proposal, agent, lesson in (
        ("half-done", "security", "moves money"),
        ("cohort-d", "expert-knowledge", "early ack"),
    ):
        window.go("inbox", Place(proposal=proposal))
        window.click("Prompt before and after")
        window.find("Agent", QComboBox).setCurrentText(agent)
        window.idle()
        diff = window.find("Before and after", DiffView)
        assert diff.before == build_prompt(sample.path, agent).text
        assert lesson in diff.after
        window.click("Close")
