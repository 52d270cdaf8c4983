from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox, QTreeView

from studio.api import build_prompt
from studio.ui.screen import Place
from studio.ui.widgets.diff_view import DiffView
from tests.support.harness import COMMAND, SOUL, write_tree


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


def test_a_tools_prompt_agrees_with_context_and_draws_its_cut_off(open_window, repo, cli):
    long = "".join(f"- Rule {number} is a long one, {'very ' * 40}long.\n" for number in range(160))
    rule = "---\npaths: ['**/*.sql']\n---\n- Name every index.\n"
    repo.commit({"CLAUDE.md": "- Use tabs.\n", "AGENTS.md": long, "api/CLAUDE.md": "- Version routes.\n"})
    repo.commit({".claude/rules/sql.md": rule})
    window = open_window(repo)
    parts, view = open_prompt(window, "Claude Code"), window.find("Prompt text")
    assert view.text() == "- Use tabs." and "Checked against the real program" in window.text()
    window.type("Started in", "api")
    window.type("Working on", "api/a.py, api/schema.sql")
    window.idle()
    context = cli(repo, "context", "claude", "--in", "api", "--touching", "api/schema.sql").data
    assert view.text() == context["text"] and "Name every index" in view.text()
    assert {row.key for row in parts.rows[1:] if not row.heading} == {file["path"] for file in context["files"]}
    parts.select("AGENTS.md")
    window.idle()
    assert "Never read." in window.text() and view.text().startswith("Nothing below is in the prompt.\n- Rule 0")
    window.type("Started in", "nowhere")
    window.idle()
    assert "not a folder" in window.text() and view.text() == ""

    window.click("Close")

    window.go("knowledge", Place(path="AGENTS.md"))
    window.click("Show where")
    view = window.find("Prompt text")
    given, lost = view.text().split("\nCut off here. ")
    assert len(given.encode()) in (32 * 1024, 32 * 1024 - 1) and lost.endswith(long[-300:-1])
    assert view.extraSelections()[0].cursor.selectedText().startswith("Cut off here.")
    window.click("Close")

    page = window.go("knowledge", Place(path=".claude/rules/sql.md"))
    assert "Loaded for matching files by Claude Code. It loads for files that match **/*.sql" in window.text()
    assert "loaded for matching files" in page.findChild(QTreeView).currentIndex().data()


def test_an_assumed_prompt_is_checked_by_the_users_own_command(open_window, repo):
    write_tree(repo)
    repo.commit()
    window = open_window(repo)
    window.go("knowledge", Place(path=SOUL))
    assert "Probably not loaded" in window.text() and "Never" not in window.text()
    parts = open_prompt(window, "Clerk")
    window.click("Check against the real prompt…")
    window.type("Command", "no-such-program")
    window.click("Run")
    assert "could not start" in window.text()
    window.type("Command", COMMAND)
    window.click("Run")
    assert window.find("Prompt text").text().startswith("Answer the superintendent's")
    assert "Not loaded" in [row.title for row in parts.rows]
    window.click("Close")
    assert "Always loaded. The prompt that your command printed has all of it. Checked" in window.text()


def test_no_task_is_asked_for_where_there_are_no_principles(repo, open_window):
    repo.commit(
        {".claude/agents/pay.md": "---\nname: pay\n---\nPay.\n", "docs/decisions/adr-0001-cents.md": "# Cents\n"}
    )
    window = open_window(repo)
    open_prompt(window, "pay")
    assert not window.find_all("Task") and window.find("Design context", QComboBox).count() == 2
    window.click("Close")
