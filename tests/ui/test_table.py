from PySide6.QtWidgets import QPlainTextEdit

from studio.ui.screen import Place
from studio.ui.widgets.code_lines import CodeLines
from studio.workspace.usage import lesson_id, note_outcome
from tests.support.curating import GOTCHAS, aged, section
from tests.support.editing import my_edits


def titles(table):
    return [table.columns[0].text(row) for row in table.rows]


def go_to(w, table, title):
    table.select(table.rows[titles(table).index(title)].key)
    w.idle()


def test_a_pass_by_keys_survives_a_restart_and_is_one_commit(repo, open_window):
    workspace = aged(repo).open()
    note_outcome(
        workspace, lesson_id(workspace.snapshot().document(GOTCHAS).entries[0]), "pay", "wrong", "It is 30 now.", ""
    )
    w = open_window(repo)
    w.go("knowledge", Place(path=GOTCHAS))
    w.click("Table")
    table = w.shell.page("curate").table
    assert titles(table)[0] == "Invoices lock" and titles(table)[-1] == "Be careful" and "6 lessons" in w.text()
    w.click("May be out of date 3")
    assert set(titles(table)) == {"Invoices lock", "Rounding", "Rates"}
    w.click("Alike 2")
    assert sorted(titles(table)) == ["Retainage per trade", "Retainage rate"]
    w.press("M")
    assert "`pay/trades.py`, `pay/retainage.py`" in w.find("Merged lesson").text()
    w.press("Ctrl+Return")
    w.click("All")

    go_to(w, table, "Invoices lock")
    assert "It is 30 now." in w.text() and "Lock sooner" in w.text()
    assert "+    LOCK_AFTER = 30\n" in w.find("Code", CodeLines).accessibleDescription()
    w.click("pay/invoices.py")
    viewer = w.find("File", QPlainTextEdit)
    w.press("Ctrl+F")
    w.type("Find", "AMOUNT")
    w.press("Return")
    assert "2 of 2" in w.text() and viewer.textCursor().selectedText() == "amount"
    w.press("Esc")
    assert w.dialogs() and not w.find_all("Find")
    w.press("Esc", "E")
    assert w.find("Code", CodeLines)
    w.type("Text", "A sent invoice locks after 30 seconds.")
    w.press("Ctrl+S")
    assert not table.current().outcome
    go_to(w, table, "Rates")
    w.press("P", "Return")
    go_to(w, table, "Rounding")
    w.press("T", "R", "Ctrl+Z", wait=False)
    w.idle()
    assert titles(table)[table.currentIndex().row()] == "Be careful" and "5 of 6 decided" in w.text()
    w.close()

    w = open_window(repo)
    table = w.go("curate", Place(agent="pay")).table
    go_to(w, table, "Be careful")
    w.press("Shift+R")
    w.type("Why", "General advice.")
    w.press("Return")
    assert "6 of 7 decided" in w.text() and " → " in w.text()
    w.press("Ctrl+Return")
    assert w.find("Subject").text() == "Remove 1, merge 2 into 1, reword 2 and confirm 1 lesson in pay"
    w.press("Return")
    assert w.banner.startswith("Committed") and not my_edits(repo) and "0 of 5 decided" in w.text()
    assert repo.git("rev-list", "--count", "HEAD").strip() == "3" and repo.git("ls-files", ".studio/marks")
    table.sort_by(reviewed := next(column for column in table.columns if column.heading == "Reviewed"))
    assert reviewed.text(table.rows[0]) == "no" and reviewed.text(table.rows[-1]) == "yes"
    assert "pay/tax.py" in repo.read(GOTCHAS) and "Be careful" not in repo.read(GOTCHAS)


def test_many_rows_at_once_and_the_same_evidence_in_health(repo, open_window):
    aged(repo).commit({GOTCHAS: repo.read(GOTCHAS) + "\n" + section("Be careful").replace("Be careful", "Take care")})
    w = open_window(repo)
    w.go("health")
    assert any("round_money" in code.accessibleDescription() for code in w.find_all("Code", CodeLines))
    w.click("Merge…")
    w.press("Ctrl+Return")
    table = w.shell.page("curate").table
    assert [row.outcome for row in table.rows if row.outcome] == ["Merge", "Merge"]
    w.press("Ctrl+Z")
    table.sort_by(table.columns[0])
    assert titles(table) == sorted(titles(table))
    w.press("Shift+Down", "E")
    for text in ("One.", "Two."):
        w.type("Text", text)
        w.press("Ctrl+S")
    assert [row.outcome for row in table.rows[:3]] == ["Edited", "Edited", ""] and table.currentIndex().row() == 2
    w.press("Ctrl+A", "R")
    assert [change.action for change in my_edits(repo)] == ["remove"] * 8
    w.press("Ctrl+Z")
    assert [change.action for change in my_edits(repo)] == ["edit"] * 2


def test_home_and_end_go_to_the_first_and_last_lesson(repo, open_window):
    w = open_window(aged(repo))
    table = w.go("curate", Place(path=GOTCHAS)).table
    w.press("End")
    assert table.selected() == [table.rows[-1]]
    w.press("Shift+Home")
    assert table.selected() == list(table.rows) and table.current() == table.rows[0]
