"""Opening a workspace, the menus, and the Inbox."""

from PySide6.QtWidgets import QMenu

from studio.review import Inbox
from studio.settings import Settings
from studio.ui.screen import Place
from studio.workspace.records import Note
from tests.support.team import CIVIL, FILES, FIRST, lesson, rewording
from tests.support.tokens import github_token
from tests.support.workspaces import Folder


def scene_frame(visit):
    window = visit()
    window.look("first-start")
    bar = window.shell.menuBar()
    for menu in window.shell.findChildren(QMenu):
        if menu.menuAction() in bar.actions():
            menu.popup(bar.mapToGlobal(bar.actionGeometry(menu.menuAction()).bottomLeft()))
            window.glance(menu.title().replace("&", "").lower())
    for action in ("shortcuts", "about", "open"):
        window.shell.commands.trigger(action)
        window.glance(action)
    window.press("Ctrl+K")
    window.look("commands")
    window.type("Search", "slab")
    window.idle()
    window.look("search")
    window.press("Esc")
    window.go("settings")
    window.read_on("settings")
    window.menu("File", "Close Workspace")
    window.look("welcome")


def scene_empty(visit, repo, tmp_path):
    Folder(tmp_path).write({"notes/AGENTS.md": "- Be brief.\n"})
    visit(tmp_path / "notes").look("no-history")
    window = visit(repo)
    window.look("starter")
    for screen in ("inbox", "knowledge", "history", "iterations", "health", "lab", "decisions"):
        window.go(screen)
        window.look(screen)
    window.menu("View", "Trial Cases")
    window.click("Teach…")
    window.look("nobody-to-teach")
    Settings.update(git_path=str(tmp_path / "no-git"))
    visit(repo).look("no-git")


def scene_inbox(visit, sample):
    window = visit(sample)
    proposals = window.find("Proposals")
    for row in reversed(proposals.rows):
        window.go("inbox", Place(proposal=row.key))
        window.look("proposal")
    window.drop_down("Filter")
    window.glance("filter")
    for button in ("Prompt before and after", "More"):
        window.click(button)
        window.glance(button.split()[0].lower())
    window.click("More")
    window.menu("Change place…")
    window.glance("change-place")
    window.press("W")
    window.look("whole-files")
    window.press("W", "E")
    window.look("editing")
    window.press("Ctrl+Return", "Shift+R")
    window.look("rejecting")
    window.press("Return", "J", "A", "K", "K")
    window.click("More ways to commit")
    window.glance("ways-to-commit")
    window.press("Ctrl+Shift+Return")
    window.glance("message")
    window.press("Ctrl+Return")
    window.look("committed")
    window.click("Rejected and discarded")
    window.glance("rejected")
    proposals.selectAll()
    window.look("several")
    window.click("Reject all…")
    window.glance("reject-all")


def scene_evidence(visit, team):
    asked = Note(label="Asked", text="Where do the storm drains leave the site, and who connects them? " * 12)
    skipped = Note(label="Civil: Check the datum", text="The same lesson is already there.")
    proposal = team.a.propose(lesson("Culverts are drawn on the grading sheets."))
    more = {"evidence": (asked,), "skipped": (skipped,)}
    Inbox(team.a.open()).update(proposal.id, lambda filed: filed.model_copy(update=more))
    window = visit(team.a)
    window.look("shortened")
    for link, name in (("All the evidence", "whole"), ("See why", "left-out")):
        window.click(link)
        window.glance(name)


def scene_repeats(visit, team):
    team.a.commit({".studio/config.toml": "format = 1\n[budgets]\nfile_tokens = 10\n"})
    team.a.propose(rewording(FIRST, FIRST + " Early."), title="Early")
    team.a.propose(rewording(FIRST, FIRST + " Twice."), title="Twice")
    for day in ("Monday", "Tuesday", "Friday"):
        team.a.propose(lesson("Price **rock** with `rate_for(depth)`."), title=f"From {day}'s estimate")
    window = visit(team.a)
    window.until(lambda: window.find_all("1 budget exceeded"))
    window.look("one-card")
    for button, name in (("Show each", "each"), ("1 budget exceeded", "budgets")):
        window.click(button)
        window.glance(name)
    window.press("J", "Ctrl+U")
    window.look("same-entry-raw")
    window.press("Ctrl+U")


def scene_trouble(visit, team):
    team.a.propose(lesson(f"Deploy with {github_token()}"), lesson(FIRST + "!"), title="Warnings")
    team.a.propose(rewording(FIRST, FIRST + " Early."), title="Late")
    team.a.commit({CIVIL: FILES[CIVIL].replace("the survey", "the latest survey")})
    window = visit(team.a)
    window.look("conflict")
    window.press("A")
    window.glance("resolving")
    window.press("J")
    window.look("warnings")
    window.click("Compare")
    window.glance("compare")
    window.click("Approve anyway…")
    window.look("secret")
    window.click("Approve anyway")
    team.hook(team.a, "pre-commit", "echo 'lint: 2 files need formatting' >&2; exit 1")
    window.press("Ctrl+Return")
    window.look("refused")
    window.click("Details")
    window.glance("details")
    team.a.write({"AGENTS.md": "- Be brief.\n", CIVIL: '{"learned": ["Unfinished'})
    window.notice_changes()
    window.go("inbox", Place(proposal="outside"))
    window.look("outside-edits")
    window.go("knowledge", Place(path=CIVIL))
    window.look("broken-file")
