"""The Overview: where the window starts, and that each figure agrees with the list that it opens."""

from datetime import date

import pytest
from PySide6.QtCore import QDate, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from tests.support.reporting import SECURITY, gotchas, three_months

LESSONS, CHANGE, REVIEWED, WARNINGS = 2, 4, 5, 6


@pytest.fixture(autouse=True)
def start_as_the_program_does(monkeypatch):
    monkeypatch.setattr("tests.support.window.stay_in_the_inbox", lambda shell: None)


def texts(table):
    return [[figure.text for figure in row] for row in table.rows]


def click_figure(window, name, first_words, column):
    window.go("overview")
    table = window.find(name)
    [row] = [at for at, cells in enumerate(texts(table)) if cells[0].startswith(first_words)]
    text, middle = texts(table)[row][column], table.visualRect(table.model().index(row, column)).center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=middle)
    window.idle()
    return text


def test_an_empty_inbox_gives_way_and_every_figure_opens_its_list(open_window, repo, monkeypatch, tmp_path):
    window = open_window(three_months(repo, monkeypatch))
    assert window.shell.is_showing("overview")
    page = window.shell.page("overview")
    window.until(lambda: page.state.doubts)
    assert page.state.period.since == date(2025, 1, 30)  # The last 30 days would show nothing.

    assert click_figure(window, "Agents", "billing", LESSONS) == "5"
    lessons = window.shell.page("curate").table
    assert window.shell.is_showing("curate") and len(lessons.rows) == 5
    assert click_figure(window, "Agents", "security", REVIEWED) == "0%"
    assert (lessons.filter, len(lessons.rows)) == ("Not reviewed", 1)
    assert click_figure(window, "Agents", "billing", WARNINGS) == "1" and "1 warning" in window.text()
    assert click_figure(window, "Agents", "billing", CHANGE) == "+3 −1"
    window.choose("Kind of change", "Removed (1)")
    [told] = window.dialog().cards.told
    assert (told.difference.title, told.event.commit.subject) == ("Rounding", "Work of 02-28")
    window.dialog().reject()

    assert page.tiles.doubtful.number.text() == "1"
    window.click("Check them")
    assert [row.entry.title for row in lessons.rows] == ["Locks"]
    window.press("Ctrl+0")
    window.click("Catch up")
    assert window.dialog().rows.rows[0].badge == f"{page.tiles.unreviewed.number.text()} changes"
    window.dialog().reject()

    assert texts(window.find("Benchmarks")) == [
        ["How deep?", "100%", "20%"],
        ["How many doors?", "not run", "↓ 30 60%"],
    ]
    window.drop_down("Period")
    window.menu("Between two dates…")
    window.find("From").setDate(QDate(2025, 2, 1))
    window.find("Until").setDate(QDate(2025, 2, 28))
    window.click("Show")
    assert texts(window.find("Agents"))[0][0] == "billing specialist Grew fastest"
    assert list(dict.fromkeys(size for _, size in next(iter(page.state.steps.values())))) == [3, 4, 5]
    assert click_figure(window, "Agents", "security", LESSONS) == "2"
    assert [row.title for row in window.dialog().rows.rows] == ["Tokens", "Uploads"]
    window.dialog().reject()

    window.click("Export report")
    window.shell.findChild(QFileDialog).fileSelected.emit(str(tmp_path / "february.md"))
    window.shell.findChild(QFileDialog).reject()
    window.idle()
    assert "february.md" in window.banner
    assert "1 February 2025 to 28 February 2025" in (tmp_path / "february.md").read_text(encoding="utf-8")
    window.press("Ctrl+1")
    assert window.shell.is_showing("inbox")


def test_waiting_work_keeps_the_inbox_and_a_review_shows_in_the_overview(open_window, repo):
    repo.commit({SECURITY: gotchas("Tokens")})
    repo.write({SECURITY: gotchas("Tokens", "Uploads")})
    window = open_window(repo)
    assert window.shell.is_showing("inbox")
    page = window.go("overview")
    assert page.tiles.waiting.number.text() == "1"
    assert texts(window.find("What changed"))[0] == ["Added", "Uploads", "security · not reviewed · in the Inbox"]
    window.click("Review them")
    window.press("A", "Ctrl+Return")
    assert window.shell.is_showing("inbox")
    assert click_figure(window, "Who decided", "", 1) == "1"
    assert [each.decided.change.path for each in window.dialog().judged] == [SECURITY]
    window.dialog().reject()
    assert page.tiles.waiting.number.text() == "0" and texts(window.find("Agents"))[0][REVIEWED] == "50%"


def test_the_period_reaches_back_past_many_commits_to_code(open_window, repo, monkeypatch):
    three_months(repo, monkeypatch)
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2025-09-01T12:00:00")
    monkeypatch.setattr("studio.actions.reporting.course._RECENT", 2)
    for number in range(3):
        repo.commit({"src/count.py": f"count = {number}\n"})
    assert open_window(repo).shell.page("overview").state.period.since == date(2025, 1, 30)


def test_an_agent_whose_lessons_were_only_reworded_says_so(open_window, repo, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setenv("GIT_COMMITTER_DATE", "2025-01-10T12:00:00")
        repo.commit({"AGENTS.md": "- Run the tests before you push.\n"})
    repo.commit({"AGENTS.md": "- Run the tests before you merge.\n"})
    window = open_window(repo)
    assert click_figure(window, "Agents", "AGENTS.md", CHANGE) == "1 reworded"
    window.dialog().reject()
