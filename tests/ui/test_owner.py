"""The owner's half of a protected branch, a person's name, and the manual."""

from PySide6.QtCore import QUrl

from studio.actions.sharing import comment
from tests.support.team import FIRST, SECOND, lesson, rewording, shared, team

__all__ = ["team"]


def test_a_reviewer_without_git_gets_a_decision_accepted_by_an_owner_in_the_window(open_window, team):
    proposal = shared(team, rewording(FIRST, FIRST + " Late."), lesson("Guess the depth."))
    comment(team.a.open(), proposal, "Please look today.")
    team.a.sync()
    owner = team.join("The Owner")
    team.protect(but_for=owner)
    owner.approve(rewording(FIRST, FIRST + " Early."), lesson("The owner's lesson."))
    published = team.server.git("rev-parse", "main")

    reviewer = open_window(team.b)
    reviewer.click("Sync")
    assert "1 unread comment" in reviewer.banner and "Please look today." in reviewer.text()
    reviewer.press("A", "R", "Ctrl+Return")
    reviewer.click("Send to the team")
    reviewer.click("Send for review")
    reviewer.click("Sync")
    assert (
        not reviewer.dialogs() and reviewer.banner == "Your work still waits for the owner in “review/curator-b-main”."
    )
    assert team.server.git("rev-parse", "main") == published
    reviewer.close()

    window = open_window(owner)
    window.click("Sync")
    assert "Work by Curator B waits to be accepted." in window.banner
    window.menu("Review", "Review a Branch…")
    window.click("Review")
    assert "Curator B approved 1 and rejected 1 change" in window.text()
    window.click("Accept and send")
    window.click("Keep the reviewer's")
    window.click("Accept and send")
    assert window.banner.startswith("Accepted the work of Curator B.")

    for member in (team.a, team.b):
        outcome = member.sync()
        assert not outcome.still_waiting and not outcome.news.reviews
    for member in (team.a, team.b, owner):
        assert member.learned() == [FIRST + " Late.", SECOND, "The owner's lesson."]
        assert member.git("rev-parse", "HEAD") == team.server.git("rev-parse", "main")
        assert member.git("status", "--porcelain") == ""


def test_a_name_is_corrected_where_it_is_in_force_and_the_manual_opens(open_window, team):
    window = open_window(team.b)
    window.go("settings")
    assert window.find("Your name").text() == "Curator B"
    window.type("Your email", "nowhere")
    window.press("Return")
    assert "Not saved" in window.text()
    window.type("Your name", "Curator Bé")
    window.type("Your email", "be@example.com")
    window.press("Return")
    team.b.approve(lesson("Beta lesson."))
    assert "Reviewed-by: Curator Bé <be@example.com>" in team.b.git("log", "-1")

    window.menu("Help", "Manual")
    view = window.find("Manual")
    assert not view.loadResource(2, QUrl("docs/images/inbox.png")).isNull()
    view.anchorClicked.emit(QUrl("docs/teams.md#signing-in"))
    window.idle()
    assert view.toPlainText().startswith("Working in a team") and view.verticalScrollBar().value() > 0
    window.type("Search the manual", "askpass")
    assert "GIT_ASKPASS" in view.toPlainText()


def test_a_link_in_the_manual_is_followed_by_keyboard(open_window, repo):
    window = open_window(repo)
    window.menu("Help", "Manual")
    view = window.find("Manual")
    view.setFocus()
    for _ in range(30):
        window.press("Tab")
        if view.textCursor().selectedText() == "your first review":
            break
    window.press("Return")
    assert view.toPlainText().startswith("Your first review")
