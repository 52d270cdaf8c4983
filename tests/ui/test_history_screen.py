from PySide6.QtCore import QDate
from PySide6.QtTest import QAbstractItemModelTester
from PySide6.QtWidgets import QComboBox, QDateEdit

from studio.review import Inbox
from studio.ui.history import page_data
from studio.ui.history.timeline_list import TimelineList
from studio.ui.screen import Place
from tests.support.lessons import GOTCHAS, KEYS, MINOR, ORDER, sections
from tests.support.workspaces import Folder

LONGER = ORDER + " Then wait."


def titles(page):
    return [row.title for row in page.list.rows]


def shown(page):
    return [(told.difference.kind, told.difference.title) for told in page.events.told]


def choose(window, name, text):
    box = window.find(name, QComboBox)
    assert box.findText(text) >= 0
    box.setCurrentText(text)
    window.idle()


def three_commits(repo):
    return [
        repo.commit({GOTCHAS: sections(MINOR, ORDER)}, "Start"),
        repo.commit({GOTCHAS: sections(MINOR, LONGER)}, "Reword"),
        repo.commit({GOTCHAS: sections(LONGER, KEYS)}, "Swap"),
    ]


def test_a_deleted_entry_is_found_restored_and_approved(repo, open_window):
    three_commits(repo)
    window = open_window(repo)
    window.menu("View", "Deleted Entries")
    page = window.shell.page("history")
    assert titles(page) == ["Gotcha: Minor units"]
    assert [kind for kind, _ in shown(page)] == ["removed", "added"]
    window.click("Restore")
    assert "cents" not in repo.read(GOTCHAS)
    window.click("Review")
    window.press("A", "Ctrl+Return")
    assert repo.committed(GOTCHAS).decode() == sections(MINOR, LONGER, KEYS)
    window.go("history")
    assert "Nothing has been deleted" in window.text()


def test_an_entrys_timeline_undoes_one_change(repo, open_window):
    three_commits(repo)
    window = open_window(repo)
    entry = window.session.snapshot.document(GOTCHAS).entries[0]
    window.go("knowledge", Place(path=GOTCHAS, locator=entry.locator))
    timeline = window.find("Timeline", TimelineList)
    QAbstractItemModelTester(timeline.model())
    assert [dot.title for dot in timeline.dots] == ["Reworded", "Added"]
    window.click("Undo this change")
    assert [change.after for change in Inbox(repo.open()).pending().proposals[0].changes] == [ORDER]
    window.click("Show in History")
    assert window.shell.page("history").list.current().title == "Reword"


def test_a_documents_timeline_follows_new_commits_until_an_older_event_is_chosen(repo, open_window):
    three_commits(repo)
    window = open_window(repo)
    window.go("knowledge", Place(path=GOTCHAS))
    timeline = window.find("Timeline", TimelineList)
    for title, chosen, expected in (("First", 0, 0), ("Second", 2, 3)):
        timeline.setCurrentIndex(timeline.model().index(chosen))
        repo.commit({GOTCHAS: f"{repo.read(GOTCHAS)}\n## Gotcha: {title}\n\nThe {title} of two.\n"})
        window.notice_changes()
        assert title in timeline.dots[0].lines[0] and timeline.currentIndex().row() == expected


def test_any_two_points_are_compared(repo, open_window):
    first, second, _ = three_commits(repo)
    window = open_window(repo)
    page = window.go("history", Place(commit=first))
    window.click("Compare…")
    assert shown(page) == [("edited", "Gotcha: Order"), ("added", "Gotcha: Keys"), ("removed", "Gotcha: Minor units")]
    page.list.select(second)
    window.idle()
    assert shown(page) == [("edited", "Gotcha: Order")]
    window.click("Stop comparing")
    assert "Comparing with" not in window.text()


def test_the_sample_is_filtered_and_charted(sample, open_window):
    window = open_window(sample)
    page = window.go("history")
    everything = titles(page)
    window.click("Compare…")
    page.list.select(page.list.rows[4].key)
    window.idle()
    assert "From 21 April" in window.text().replace("\xa0", " ") and page.events.told
    window.click("Stop comparing")
    menu = window.find("Agents").menu()
    menu.aboutToShow.emit()
    other = next(item for item in menu.actions() if not item.isChecked())
    name = other.text()
    other.trigger()
    window.idle()
    assert [line.name for line in page.sizes.chart.series][4:] == [name]
    choose(window, "Agent", "billing")
    assert [line.name for line in page.sizes.chart.series] == ["billing"]
    assert {told.agent for told in page.events.told} == {"billing"}
    choose(window, "Person", "Sample Developer")
    choose(window, "Origin", "Reflection")
    assert page.list.rows and all(row.detail.endswith("Sample Developer · Reflection") for row in page.list.rows)
    assert "approved by Sample Developer" in window.text()
    choose(window, "Date", "Between…")
    for name in ("From", "Until"):
        window.find(name, QDateEdit).setDate(QDate(2020, 1, 1))
    window.idle()
    window.click("Clear the filters")
    assert titles(page) == everything


def test_pages_turn_and_new_commits_appear(repo, open_window, monkeypatch):
    monkeypatch.setattr(page_data, "PAGE", 2)
    first, *_ = three_commits(repo)
    window = open_window(repo)
    page = window.go("history")
    assert titles(page) == ["Swap", "Reword"]
    window.click("Older")
    assert titles(page) == ["Start"] and "3–3 of 3" in window.text()
    window.click("Newer")
    repo.commit({GOTCHAS: sections(KEYS)}, "Trim")
    window.notice_changes()
    assert titles(page) == ["Trim", "Swap"]
    window.go("history", Place(commit=first))
    assert page.list.current().title == "Start"


def test_a_shallow_clone_says_so(repo, open_window, tmp_path):
    three_commits(repo)
    repo.git("clone", "-q", "--depth", "1", repo.path.as_uri(), tmp_path / "shallow")
    window = open_window(Folder(tmp_path / "shallow"))
    window.go("history")
    assert "shallow clone" in window.text() and not window.find_all("Undo this change")


def test_a_commit_is_explained_narrowed_undone_and_its_agent_returned_and_exported(repo, open_window, tmp_path):
    first, *_ = three_commits(repo)
    repo.commit({GOTCHAS: sections(MINOR), "AGENTS.md": "- Be kind.\n"}, "Purge\n\nThey were <b>stale</b>.\n\nAll.")
    window = open_window(repo)
    page = window.go("history")
    assert "They were <b>stale</b>.\n\nAll." in window.text()
    choose(window, "Kind of change", "Removals (2)")
    assert shown(page) == [("removed", "Gotcha: Order"), ("removed", "Gotcha: Keys")]
    chart = page.sizes.chart
    colours = {line.name: line.tone for line in chart.series}
    assert len(colours) == 2 and chart.marked == chart.series[0].points[-1].x
    window.click("Undo all of it")
    window.click("Review")
    Inbox(repo.open()).approve(Inbox(repo.open()).pending().proposals[0].id)
    assert repo.read(GOTCHAS) == sections(LONGER, KEYS) and not (repo.path / "AGENTS.md").exists()
    window.notice_changes()
    window.go("history", Place(commit=first, path=GOTCHAS))
    (line,) = chart.series
    assert line.steps and line.tone == colours[line.name] and [point.y for point in line.points] == [2, 2, 2, 1, 2]
    window.click("Return an agent…")
    window.click("Add to the Inbox")
    Inbox(repo.open()).approve(Inbox(repo.open()).pending().proposals[0].id)
    assert repo.read(GOTCHAS) == sections(MINOR, ORDER)
    window.notice_changes()
    window.menu("File", "Export an Agent as Skills…")
    window.type("Folder", str(tmp_path / "out"))
    window.click("Export")
    assert next(tmp_path.glob("out/skills/*/SKILL.md")).read_text("utf-8").endswith(sections(MINOR, ORDER))


def test_an_undo_is_approved_whole_in_spite_of_its_warnings_but_not_past_a_guard(repo, open_window):
    secret = "- The key is AKIA" + "Q3EGUNAD7XWZT4PM.\n"
    repo.commit({"AGENTS.md": f"- Be kind.\n{secret}"})
    lessons = "".join(f"- Lesson {word}.\n" for word in ("one", "two", "three", "four", "five", "six", "seven"))
    repo.commit({"AGENTS.md": "- Be kind.\n", "CLAUDE.md": lessons})
    window = open_window(repo)
    window.go("history")
    for button in ("Undo all of it", "Review", "Approve all without warnings", "Approve them too"):
        window.click(button)
    window.press("Ctrl+Return")
    assert not (repo.path / "CLAUDE.md").exists() and repo.read("AGENTS.md") == "- Be kind.\n"


def test_a_long_message_shows_its_opening_first(repo, open_window):
    repo.commit({GOTCHAS: sections(MINOR)}, "Start\n\n" + "".join(f"Point {n}.\n" for n in range(40)))
    window = open_window(repo)
    window.go("history")
    assert "Point 5. …" in window.text() and "Point 6." not in window.text()
    window.click("Show or hide the message")
    assert "Point 39." in window.text()


def test_a_link_is_named_by_its_words_and_a_review_is_not_explained_by_its_other_changes(repo, open_window, cli):
    repo.commit({"AGENTS.md": "- Be kind.\n"})
    repo.commit({"AGENTS.md": "- Be kind.\n- Lint first.\n- Read [the **guide**](guide.md) daily.\n"})
    assert cli(repo, "reject", cli(repo, "review", "--since", "HEAD^").data["id"]).code == 0
    assert repo.git("log", "-1", "--format=%s") == "Catch up on every agent since HEAD^"
    window = open_window(repo)
    window.menu("View", "Deleted Entries")
    assert titles(window.shell.page("history")) == ["Lint first.", "Read the guide daily."]
    assert "Rejected: " not in window.text()
    window.go("knowledge", Place(path="AGENTS.md"))
    named = {dot.lines[0] for dot in window.find("Timeline", TimelineList).dots}
    assert named == {"Be kind.", "Lint first.", "Read the guide daily."}


def test_the_chart_ends_on_the_day_of_the_latest_commit_whatever_the_zone_of_others(repo, open_window, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2025-01-10T12:00:00+09:00")
    repo.commit({GOTCHAS: sections(MINOR), "AGENTS.md": "- Be kind.\n"})
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2025-03-01T23:00:00+00:00")
    repo.commit({GOTCHAS: sections(MINOR, ORDER)})
    window = open_window(repo)
    window.go("history")
    ticks = window.shell.page("history").sizes.chart._ticks
    assert "1 March 2025" in str(ticks) and "2 March" not in str(ticks)


def test_the_old_rows_go_while_those_without_review_are_found(repo, open_window):
    three_commits(repo)
    window = open_window(repo)
    window.go("history")
    page = window.shell.page("history")
    window.find("Origin", QComboBox).setCurrentText("Not reviewed")
    assert titles(page) == [] and "Reading history…" in window.text()
    window.idle()
    assert titles(page) == ["Swap", "Reword"]
