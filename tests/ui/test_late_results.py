"""A result that arrives late leaves a list's selection where the person put it."""

from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtTest import QTest

from studio.ui.history.timeline_list import TimelineList
from studio.ui.screen import Place
from studio.ui.widgets.row_list import Row, RowList
from tests.support.editing import FILES, Browser


def test_new_rows_add_nothing_to_a_selection_of_several(qtbot):
    rows = RowList("Proposals", many=True)
    qtbot.addWidget(rows)

    def show(keys):
        rows.set_rows(Row(key, key) for key in keys)
        return "".join(row.key for row in rows.selected())

    show("abcd")
    for _ in range(2):
        QTest.keyClick(rows, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    rows.selectionModel().select(rows.currentIndex(), QItemSelectionModel.SelectionFlag.Deselect)
    assert (show("abcde"), show("abde"), show("de")) == ("ab", "ab", "d")


def test_history_and_iterations_stay_on_the_row_that_the_person_went_to(repo, open_window):
    commits = [repo.commit(FILES), *(repo.commit({"AGENTS.md": f"- Rule {n}.\n"}, f"Rule {n}") for n in range(3))]
    window = open_window(repo)
    page = window.go("history")
    page.sizes.commit_chosen.emit(commits[0])
    QTest.keyClick(page.list, Qt.Key.Key_Down)
    window.idle()
    assert page.list.current().title == "Rule 1"
    assert window.go("history", Place(commit=commits[0])).list.current().key == commits[0]

    page = window.go("iterations")
    QTest.keyClick(page.list, Qt.Key.Key_Down)
    chosen = page.list.current().key
    repo.commit({"expert/iteration-2/pitfalls.md": "# Pitfalls\n\n## New\n\nA colleague's.\n"})
    window.notice_changes()
    assert "expert/iteration-2" in [row.key for row in page.list.rows] and page.list.current().key == chosen


def test_a_timeline_follows_the_latest_event_until_the_person_picks_one(repo, open_window):
    def reword(count):
        repo.commit({"AGENTS.md": "- Run the whole of make before anything else" + "!" * count + "\n"})

    reword(1)
    window = open_window(repo)
    Browser(window).select("AGENTS.md")
    dots = window.find("Timeline", TimelineList)
    reword(2)
    window.notice_changes()
    window.until(lambda: len(dots.dots) == 2)
    assert dots.currentIndex().row() == 0
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Up):
        QTest.keyClick(dots, key)
    reword(3)
    window.notice_changes()
    window.until(lambda: len(dots.dots) == 3)
    assert dots.currentIndex().row() == 1
