"""Joining a team, sharing, and each question that a sync can ask."""

from concurrent.futures import Future

from studio.review import Inbox
from studio.sync.sign_in import Question
from studio.ui.sync.sign_in_dialog import SignInDialog
from tests.support.team import FIRST, GOTCHAS, PASSWORD, ROUNDING, USER, give, lesson, rewording, shared

NEW_SERVER = (
    "The authenticity of host 'example.com' can't be established.\nED25519 key fingerprint is SHA256:" + "x" * 43
)


def scene_joining(visit, sample, git_server, isolated_user):
    window = visit(sample)
    window.click("Sync")
    window.glance("connect")
    for question in (Question("confirm", NEW_SERVER), Question("secret", "Enter passphrase for key 'id_ed25519':")):
        SignInDialog(window.shell, question, Future()).open()
        window.glance(question.kind)
    window.menu("File", "Open from URL…")
    window.look("open-from-url")
    window.type("Address", git_server.url)
    for password in ("mistyped", PASSWORD):
        window.click("Open", wait=False)
        window.until(lambda: window.find_all("User name"))
        window.type("User name", USER)
        window.type("Password or token", password)
        window.look("sign-in")
        window.click("Sign in")
        window.look("signed-in" if password == PASSWORD else "refused")
    (isolated_user / ".gitconfig").write_text("", "utf-8")
    (window.session.folder / "AGENTS.md").write_text("- Be brief.\n", "utf-8", newline="\n")
    window.notice_changes()
    window.press("Shift+A", "Ctrl+Return")
    window.click("Continue")
    window.glance("who-is-reviewing")
    git_server.stop()
    window.click("Sync")
    window.look("offline")


def scene_accepting(visit, team):
    disputed = shared(team, lesson("Culverts are drawn on the grading sheets."))
    for member, state in ((team.a, "rejected"), (team.b, "approved")):
        give(member, disputed, {"state": state})
        Inbox(member.open()).commit()
    team.a.sync()
    team.protect(but_for=team.a)
    team.b.commit({"notes.txt": "Hello\n"})
    team.b.approve(rewording(FIRST, FIRST + " Late."))
    team.b.sync(answers={"all": "mine"}, send_all=True, review_branch=True)
    window = visit(team.a)
    window.click("Sync")
    window.look("work-waits")
    window.menu("Review", "Review a Branch…")
    window.look("review-branches")
    window.click("Review")
    window.look("accept")
    team.a.git("config", "--unset", "remote.origin.receivepack")
    window.click("Accept and send")
    window.glance("pull-request")
    team.protect(but_for=team.a)
    window.click("Sync")
    window.click("See the work")
    window.click("Accept and send")
    window.click("Who decided what")
    window.find("Decisions").setCurrentIndex(window.find("Decisions").model().index(3, 0))
    window.look("overruled")
    window.menu("Help", "Manual")
    window.look("manual")
    window.go("settings")
    window.find("Your email").setFocus()
    window.press("Tab")
    window.look("name-and-email")


def scene_syncing(visit, team):
    team.a.approve(rewording(FIRST, FIRST + " Early."), rewording(ROUNDING, ROUNDING + " Round up.", GOTCHAS))
    team.a.sync()
    team.protect()
    team.b.commit({"notes.txt": "Hello\n"}, "Add meeting notes")
    team.b.approve(rewording(FIRST, FIRST + " Late."), rewording(ROUNDING, ROUNDING + " Round down.", GOTCHAS))
    team.b.propose(lesson("Culverts are drawn on the grading sheets."), title="Culverts")
    window = visit(team.b)
    window.click("Share with the team")
    window.click("Add a comment…")
    window.type("Comment", "Is this so on every site?")
    window.look("comment")
    window.click("Add comment")
    window.look("discussion")
    window.click("Sync")
    window.look("other-work")
    window.click("Send everything")
    window.click("Keep mine")
    window.look("choices")
    window.find_all("Keep theirs")[-1].click()
    window.click("Finish sync")
    window.look("protected")
    window.click("Send for review")
    window.look("sent-for-review")
    team.b.git("switch", "-qc", "spring")
    window.notice_changes()
    window.click("Sync")
    window.glance("new-branch")


def scene_decided_first(visit, team):
    texts = (
        "Culverts are on the grading sheets.",
        "Kerbs are 150 mm high.",
        "Ask before digging.",
        "Date each sketch.",
    )
    proposal = shared(team, *map(lesson, texts))
    rejected = {"state": "rejected", "reason": "They are on the utility sheets here."}
    reworded = {"state": "approved", "text": "Kerbs are 125 mm high on estate roads."}
    give(team.b, proposal, rejected, reworded, {"draft": "Ask the utility comp"}, {"state": "approved"})
    Inbox(team.a.open()).approve(proposal, [1, 2, 3])
    team.a.sync()
    team.b.git("pull", "-q")
    window = visit(team.b)
    window.look("noticed")
    window.click("Decided twice")
    for button in window.find_all("Keep mine"):
        button.click()
    window.look("choices")
    window.click("Finish")
    window.click("Sync")
    window.look("uncommitted")
    team.hook(team.server, "pre-receive", "echo Each commit must name a ticket.; echo See the handbook.; exit 1")
    window.click("Commit and send")
    window.look("server-refused")
