import json

import pytest
from PySide6.QtWidgets import QComboBox

from studio.review import Inbox
from studio.ui.inbox.change_commands import Reviewer
from studio.ui.screen import Place
from tests.support.curating import GOTCHAS, aged
from tests.support.editing import my_edits

FOLDER = ".claude/agent-memory/pay"
INDEX, TABS = f"{FOLDER}/MEMORY.md", f"{FOLDER}/tabs.md"
MEMORY = {
    ".claude/agents/pay.md": "---\nname: pay\n---\nPay.\n",
    INDEX: "- [Tabs](tabs.md) — use them\n",
    TABS: "---\nname: tabs\ndescription: Indenting\n---\n\nUse tabs.\n",
}
NOTES = (
    "# Notes\n\n## Build\n\nRun make first.\n\n## Deploy\n\nShip on Mondays.\n\n## Style\n\n- Use tabs.\n- Be brief.\n"
)


def place_of(repo, path, words):
    entries = repo.open().snapshot().document(path).entries
    return Place(path=path, locator=next(entry.locator for entry in entries if words in entry.text))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("old", "typed", "saved"),
    [
        ("- Use tabs.", "- Use tabs.\n<!-- why? -->", "- Use tabs.\n  <!-- why? -->"),
        ("- Be brief.", "<!-- why? -->\n- Be brief.", None),
        ("## Deploy\n\nShip on Mondays.", "<!-- why? -->\n## Deploy\n\nShip on Mondays.", None),
        ("## Deploy\n\nShip on Mondays.", "### Deploy\n\nShip on Mondays.", None),
        ("## Build\n\nRun make first.", "# Build\n\nRun make first.", None),
    ],
)
def test_an_edit_of_only_a_comment_or_a_heading_is_saved(repo, open_window, old, typed, saved, line_end):
    repo.commit({"AGENTS.md": NOTES.replace("\n", line_end)})
    w = open_window(repo)
    w.go("curate", place_of(repo, "AGENTS.md", old))
    w.press("E")
    if old.startswith("#"):
        w.find("View").setCurrentIndex(1)
    w.type("Source" if old.startswith("#") else "Text", typed)
    w.press("Ctrl+S", "Ctrl+Return", "Return")
    assert repo.committed("AGENTS.md").decode() == NOTES.replace(old, saved or typed).replace("\n", line_end)


def test_the_tree_and_the_table_go_on_with_each_others_unsaved_text(repo, open_window):
    w = open_window(aged(repo))
    rates = place_of(repo, GOTCHAS, "Rates")
    w.go("knowledge", rates)
    table = w.go("curate", rates)
    w.press("E")
    w.type("Text", "Begun in the table.")
    w.go("knowledge")
    w.until(lambda: "You have unsaved text for “Rates”" in w.text())
    w.press("Ctrl+E")
    assert w.find("Text").text() == "Begun in the table." and table.editor_host.editor is None
    w.type("Text", "Ended in the tree.")
    w.press("Ctrl+S")
    w.go("curate")
    assert "unsaved text" not in w.text() and my_edits(repo)[0].after.endswith("Ended in the tree.")


def test_a_proposed_lesson_can_become_a_note_and_stop_being_one(repo, open_window):
    repo.commit({**MEMORY, "AGENTS.md": NOTES})
    inbox, update = Inbox(repo.open()), {"file": "AGENTS.md", "action": "add", "value": "Round half to even."}
    filed = inbox.propose(json.dumps({"updates": [update | {"field": "Style"}]}).encode())
    w = open_window(repo)

    def put(agent, place):
        w.shell.page("inbox").findChild(Reviewer).change_place(0)
        w.find("Agent", QComboBox).setCurrentText(agent)
        w.idle()
        w.find("Place", QComboBox).setCurrentText(place)
        w.click("Put it there")
        return [(change.action, change.path) for change in inbox.get(filed.id).changes]

    note = f"{FOLDER}/round-half-to-even.md"
    assert put("pay", "A new note in pay") == [("create", note), ("add", INDEX)]
    assert put("AGENTS.md", "AGENTS.md › Style") == [("add", "AGENTS.md")]
    assert inbox.get(filed.id).changes[0].after == "- Round half to even."
    put("pay", "A new note in pay")
    w.press("A", "Ctrl+Return")
    assert repo.committed(note).decode().endswith("---\n\nRound half to even.\n") and repo.read("AGENTS.md") == NOTES
    assert "](round-half-to-even.md)" in repo.committed(INDEX).decode()


def test_a_note_is_one_row_and_one_removal(repo, open_window):
    repo.commit(MEMORY)
    w = open_window(repo)
    table = w.go("curate", place_of(repo, INDEX, "Tabs")).table
    assert [row.entry.path for row in table.rows] == [INDEX]
    w.go("curate", Place(agent="pay"))
    assert [row.entry.path for row in table.rows] == [TABS]
    w.press("R", "Ctrl+Return")
    assert "Removed: 1 lesson" in w.text(w.dialog()) and w.find("Subject").text() == "Remove 1 lesson in pay"
    w.press("Esc")
    w.go("knowledge")
    assert len(my_edits(repo)) == 2 and "1 edit pending" in w.text()


def test_a_short_repeat_shows_where_its_twin_is_and_merges_with_it(repo, open_window):
    rule = "---\nalwaysApply: true\n---\n- Which files will be affected?\n"
    repo.commit({".cursor/rules/plan.mdc": rule + "- Use tabs.\n", ".cursor/rules/ship.mdc": rule + "- Tag it.\n"})
    w = open_window(repo)
    table = w.go("curate", place_of(repo, ".cursor/rules/ship.mdc", "Which")).table
    w.until(lambda: "In plan.mdc" in w.text())
    assert "ship.mdc: 5 of 100 lines" in w.text()
    w.press("M", "Ctrl+Return")
    assert [row.outcome for row in table.rows if row.outcome] == ["Merge", "Merge"]
    w.press("Ctrl+Return", "Return")
    w.until(lambda: len(table.rows) == 3 and "Much the same" not in w.text())
    assert not table.model().followers


def test_a_move_to_where_it_is_decides_nothing_and_a_signpost_draws_no_warning(repo, open_window):
    w = open_window(aged(repo))
    w.go("curate", place_of(repo, GOTCHAS, "Rounding"))
    w.press("V")
    w.find("Place", QComboBox).setCurrentText("Gotchas")
    w.click("Move")
    assert "That is the present place" in w.text() and not my_edits(repo)
    w.press("Esc", "L", "Ctrl+Return")
    assert "More lessons" in w.text(w.dialog()) and "Unlike other entries" not in w.text(w.dialog())
    w.press("Esc")


def test_health_names_a_lesson_without_its_markdown(repo, open_window):
    lesson = "- **Always** run `make all` before you push a branch to the server.\n"
    repo.commit({"AGENTS.md": lesson * 2})
    w = open_window(repo)
    w.go("health")
    assert "Always run make all before you push" in w.text()
