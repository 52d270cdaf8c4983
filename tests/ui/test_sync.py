from PySide6.QtWidgets import QAbstractButton

from studio.review import Inbox
from studio.sync.settings import TeamSettings
from tests.support.team import FIRST, PASSWORD, SECOND, USER, git_server, give, lesson, rewording, shared, team

__all__ = ["git_server", "team"]


def sync_button(window):
    return window.find("Sync", QAbstractButton, window.shell)


def sign_in(window, password=PASSWORD):
    window.until(lambda: window.find_all("User name"))
    window.type("User name", USER)
    window.press("Return", wait=False)  # It must not send an empty password.
    window.type("Password or token", password)
    window.click("Sign in")


def test_open_from_url_signs_in_once_and_opens(open_window, team, git_server, tmp_path):
    window = open_window(team.a)
    window.menu("File", "Close Workspace")
    window.click("Open from URL…")
    window.type("Address", git_server.url)
    assert window.find("Keep it in").text().endswith("team")
    window.type("Keep it in", str(tmp_path / "mine"))
    window.click("Open", wait=False)
    sign_in(window, "mistyped")
    assert "did not accept" in window.text() and not (tmp_path / "mine").exists()
    window.click("Open", wait=False)
    sign_in(window)
    assert window.shell.windowTitle().startswith("mine")
    window.click("Sync")
    assert window.banner == "Nothing new from the team."


def test_cancel_stops_a_silent_server_and_leaves_nothing(open_window, team, git_server, tmp_path):
    window = open_window(team.a)
    git_server.open.clear()
    window.menu("File", "Open from URL…")
    window.type("Address", git_server.url)
    window.type("Keep it in", str(tmp_path / "new" / "mine"))
    window.click("Open", wait=False)
    window.until(lambda: git_server.requests)
    window.click("Cancel")
    window.until(lambda: not (tmp_path / "new").exists())


def test_opening_shows_counts_without_the_network_and_offline_is_a_warning(open_window, team, git_server):
    TeamSettings.update(send_on_commit=True)
    team.a.approve(lesson("Alpha lesson."))
    window = open_window(team.a)
    window.session.refresh()
    window.idle()
    assert (sync_button(window).text(), git_server.requests) == ("Sync  ↑1", 0)
    git_server.stop()
    window.click("Sync")
    assert window.shell.banner.tone == "warning" and "safe" in window.banner and sync_button(window).isEnabled()


def test_share_comment_and_see_who_decided(open_window, team):
    proposal = team.a.propose(lesson("Alpha lesson."))
    window = open_window(team.a)
    window.click("Share with the team")
    window.click("Add a comment…")
    window.click("Add comment")
    assert "Write the comment" in window.text()
    window.type("Comment", "Is <b>this</b> so?")
    window.click("Add comment")
    assert "Is <b>this</b> so?" in window.text(window.find("Discussion"))
    window.click("Sync now")
    team.b.sync()
    Inbox(team.b.open()).reject(proposal.id, reason="Not on this site")
    team.b.sync()
    window.menu("Team", "Check for the Team's Changes")
    assert sync_button(window).text() == "Sync  ↓1"
    window.press("Ctrl+Shift+Y")
    window.click("Who decided what")
    assert "Decided by Curator B" in window.text() and "Not on this site" in window.text()


def test_other_work_then_a_choice_then_a_review_branch(open_window, team):
    team.a.approve(rewording(FIRST, FIRST + " Early."))
    team.a.sync()
    team.protect()
    team.b.commit({"notes.txt": "Hello\n"})
    team.b.approve(rewording(FIRST, FIRST + " Late."))
    window = open_window(team.b)
    window.click("Sync")
    window.click("Send everything")
    texts = window.find("Yours and the team's")
    assert (texts.before, texts.after) == (FIRST + " Late.", FIRST + " Early.")
    assert not window.find("Finish sync").isEnabled()
    window.click("Keep mine")
    window.click("Finish sync")
    assert team.b.learned() == [FIRST + " Late.", SECOND] and "main is protected" in window.text()
    window.click("Send for review")
    assert "review/curator-b-main" in window.banner
    assert team.server.git("rev-parse", "review/curator-b-main") == team.b.git("rev-parse", "HEAD")


def test_a_commit_offers_to_send_itself(open_window, team):
    team.a.write({"AGENTS.md": "- Run the tests first.\n"})
    window = open_window(team.a)
    window.press("Shift+A", "Ctrl+Return")
    window.click("Send to the team")
    assert window.banner == "Sent 1 update."
    window.go("iterations")
    window.click("Start a draft")
    window.click("Send to the team")
    assert team.server.git("rev-parse", "main") == team.a.git("rev-parse", "HEAD")


def test_the_settings_share_and_send_by_themselves(open_window, team):
    window = open_window(team.a)
    window.go("settings")
    window.click("Share every new proposal")
    window.click("Committing also sends")
    window.go("inbox")
    proposal = team.a.propose(lesson("Alpha lesson."))
    window.notice_changes()
    window.until(lambda: proposal.id in team.server.git("ls-tree", "-r", "main"))
    window.idle()
    window.press("A", "Ctrl+Return")
    window.until(lambda: "Alpha lesson." in team.server.git("show", "main:experience/disciplines/civil.json"))
    window.idle()
    assert window.find_all("Undo") and sync_button(window).text() == "Sync"


def test_a_workspace_without_a_team_is_connected(open_window, sample, tmp_path):
    sample.git("init", "-q", "--bare", tmp_path / "new.git")
    window = open_window(sample)
    window.click("Sync")
    window.type("Address", str(tmp_path / "new.git"))
    window.click("Connect and sync")
    window.click("Send everything")
    assert window.banner.startswith("Sent") and sample.git("rev-parse", "@{upstream}") == sample.git(
        "rev-parse", "HEAD"
    )


def test_verdicts_that_a_colleague_overtook_are_a_choice_and_the_rest_can_be_sent(open_window, team):
    proposal = shared(team, lesson("One."), lesson("Two."), lesson("Three."))
    reworded = {"state": "approved", "text": "Two, better."}
    give(team.b, proposal, {"state": "rejected", "reason": "Not on this site"}, reworded, {"state": "approved"})
    Inbox(team.a.open()).approve(proposal, [1, 2])
    team.a.sync()
    window = open_window(team.b)
    window.click("Sync")
    assert "Rejected by you, not committed: Not on this site" in window.text()
    assert window.find_all("Yours and the team's")[1].before == "Two, better."
    for button in window.find_all("Keep mine"):
        button.click()
    window.click("Finish sync")
    assert window.shell.banner.tone == "warning" and "1 decision of yours is not committed" in window.banner
    window.click("Commit and send")
    assert (window.banner, window.find_all("Decided twice")) == ("Sent 1 update.", [])
    team.a.sync()
    assert team.a.learned() == [FIRST, SECOND, "Two, better.", "Three."]


def test_a_draft_outlives_a_git_pull_and_a_refusal_is_shown(open_window, team):
    proposal = shared(team, lesson("One."))
    Inbox(team.a.open()).approve(proposal)
    team.a.sync()
    window = open_window(team.b)
    window.press("E")
    window.type("Your wording", "One, but only whe")
    window.idle()
    team.b.git("pull", "-q")
    window.notice_changes()
    assert "A colleague has decided 1 change" in window.banner
    window.click("Decided twice")
    window.click("Keep mine")
    window.click("Finish")
    assert window.find("Your wording").text() == "One, but only whe"
    window.click("Approve my wording")
    team.hook(team.server, "pre-receive", "echo Name a ticket first; exit 1")
    window.click("Sync")
    window.click("Commit and send")
    assert "Name a ticket first" in window.text() and not window.find_all("Send for review")
    assert team.b.learned() == [FIRST, SECOND, "One, but only whe"]
    window.click("Close")


def test_an_automatic_sync_leads_to_the_choice_without_a_dialog(open_window, team):
    proposal = shared(team, lesson("One."))
    give(team.b, proposal, {"state": "rejected", "reason": "Not on this site"})
    Inbox(team.a.open()).approve(proposal)
    team.a.sync()
    TeamSettings.update(send_on_commit=True)
    window = open_window(team.b)
    team.b.approve(lesson("Beta lesson."))
    window.notice_changes()
    window.until(lambda: window.find_all("Decided twice"))
    window.idle()
    assert window.shell.banner.tone == "warning" and not window.dialogs()
    window.click("Decided twice")
    window.click("Keep theirs")
    window.click("Finish")
    window.until(lambda: team.server.git("rev-parse", "main") == team.b.git("rev-parse", "HEAD"))
    assert [rejection.reason for rejection in Inbox(team.b.open()).rejections()] == ["Not on this site"]
