import json

import pytest
from PySide6.QtWidgets import QLineEdit

from studio.review import Inbox
from studio.ui.search import index
from tests.support.planted import GOTCHAS, billing, gotchas, lesson


@pytest.fixture
def window(repo, open_window):
    repo.commit(billing(lesson("Old habit", "Round every refund by hand."), lesson("顺序", "退款可能先到。")))
    repo.commit({GOTCHAS: gotchas(lesson("顺序", "退款可能先到。"))})
    update = {
        "file": GOTCHAS,
        "action": "add",
        "value": lesson("Fees", "A refund keeps its fee."),
        "reasoning": "Seen.",
    }
    Inbox(repo.open()).propose(json.dumps({"updates": [update]}).encode())
    return open_window(repo)


def results(window, query):
    window.type("Search", query)
    window.idle()
    return [row.title for row in window.find("Results").rows]


@pytest.mark.parametrize("read_here", [120, 0], ids=["thread", "process"])
def test_entries_and_pending_changes_are_found_as_you_type(window, repo, monkeypatch, read_here):
    monkeypatch.setattr(index, "_MOST_READ_HERE", read_here)
    window.press("Ctrl+K")
    assert results(window, "REFUN") == ["Pending changes", "Gotcha: Fees", "Entries", "Gotcha: Refund order"]
    assert results(window, "退款") == ["Entries", "Gotcha: 顺序"]
    assert results(window, "zebra") == []
    assert "Nothing matches." in window.text()
    window.press("Esc")
    repo.commit({GOTCHAS: gotchas(lesson("Zebra", "Stripes."))})
    window.notice_changes()
    window.click("Search or run a command")
    assert results(window, "zebra") == ["Entries", "Gotcha: Zebra"]


def test_enter_opens_what_is_chosen(window):
    window.press("Ctrl+K")
    results(window, "refund")
    window.press("Down", "Return")
    assert (window.shell.current, window.find_all("Search", QLineEdit)) == ("knowledge", [])
    window.until(lambda: "Refund order" in window.text())
    window.press("Ctrl+K")
    window.type("Search", "keeps its fee")
    window.press("Return")
    assert window.shell.current == "inbox"


def test_a_command_runs(window):
    window.press("Ctrl+K")
    assert results(window, "go to heal") == ["Commands", "Go to Health"]
    window.press("Return")
    assert window.shell.current == "health"


def test_keys_typed_here_do_not_review(window, repo):
    window.press("Ctrl+K", "A")
    assert window.find("Search").text().lower() == "a"
    assert not any(Inbox(repo.open()).pending().verdicts.values())


def test_deleted_entries_on_request(window):
    window.press("Ctrl+K")
    assert results(window, "round every") == []
    window.click("Include deleted entries")
    assert results(window, "round every") == ["Deleted entries", "Gotcha: Old habit"]
    window.press("Return")
    assert window.shell.current == "history"
    window.until(lambda: "Restore" in window.text())


def test_a_question_that_no_entry_spells_out_finds_the_closest_lessons(window):
    window.press("Ctrl+K")
    assert results(window, "how are refunds ordered") == ["Closest lessons", "Gotcha: Refund order"]
    assert results(window, '"refunds ordered"') == []
    assert results(window, "refund order") == ["Entries", "Gotcha: Refund order"]
