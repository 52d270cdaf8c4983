"""Knowledge as a table."""

from studio.ui.screen import Place
from tests.support.curating import aged
from tests.tour.manual_scenes import WHOLE_WINDOW, keep


def scene_table(visit, repo):
    window = visit(aged(repo))
    page = window.go("curate", Place(agent="pay"))
    window.look("evidence")
    window.press("T")
    page.table.select(next(row.key for row in page.table.rows if "Rates" in row.entry.title))
    window.idle()
    window.press("P")
    window.glance("point")
    window.click("More decisions")
    window.glance("decisions")
    for key, name in (("Shift+R", "reason"), ("V", "move")):
        window.press(key)
        window.glance(name)
    window.press("E")
    window.look("editing")
    window.click("Cancel")
    window.click("pay/tax.py")
    window.press("Ctrl+F")
    window.type("Find", "north")
    window.glance("file")
    page.header.narrow("Alike")
    window.press("M")
    window.look("merge")
    window.press("Ctrl+Return")
    page.header.narrow("All")
    window.idle()
    window.look("decided")
    window.press("Ctrl+Return")
    window.glance("commit")
    page.table.narrow("All", "nothing like this")
    window.look("no-match")


def scene_manual_table(visit, sample):
    window = visit(sample)
    window.shell.resize(*WHOLE_WINDOW)
    page = window.go("curate", Place(agent="billing"))
    window.press("J", "T", "R")
    page.table.select(page.table.rows[0].key)
    window.idle()
    keep(window, "table")
