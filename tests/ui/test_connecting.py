from studio.ui.connect.tools_card import ToolsCard
from studio.ui.widgets.diff_view import DiffView
from studio.workspace.usage import note_served
from tests.support.conversations import ASKED, MID_RUN, SAID, claude_records, save_conversation
from tests.support.knowledge import inbox_of
from tests.support.workspaces import Folder

RULES = {"CLAUDE.md": "# Rules\n\n- Keep amounts in cents.\n"}


def test_each_edit_is_shown_first_and_the_card_follows(open_window, repo, isolated_user):
    repo.commit(RULES)
    home, theirs = Folder(isolated_user), '{\n  "model": "large"\n}\n'
    home.write({".claude/settings.json": theirs, ".gemini/settings.json": "{oops"})
    window = open_window(repo)
    window.menu("Teach", "Connect…")
    assert "Not found on this computer" in window.text() and "Its settings cannot be read" in window.text()

    window.click("Connect Gemini CLI")
    assert "settings.json cannot be read" in window.text() and not window.find_all("Connect")
    window.click("Close")
    window.click("Connect Claude Code")
    hooks = window.find("Edit to settings.json", DiffView)
    assert "hook claude" in hooks.after and not hooks.before and home.read(".claude/settings.json") == theirs
    home.write({".claude.json": '{"savedMeanwhile": true}'})
    window.click("Connect")
    assert "Claude Code is connected" in window.banner and "Has not asked for lessons yet" in window.text()
    assert "savedMeanwhile" in home.read(".claude.json") and "hook claude" in home.read(".claude/settings.json")

    note_served(repo.open(), [], "claude")
    window.front().findChild(ToolsCard).refresh()
    window.idle()
    assert "Asked for lessons just now" in window.text()

    window.click("Disconnect Claude Code")
    window.click("Disconnect")
    assert home.read(".claude/settings.json") == theirs and window.find("Connect Claude Code")
    window.click("Close")


def test_conversations_are_listed_with_consent_and_offered_once(open_window, repo, isolated_user):
    repo.commit(RULES)
    records = claude_records(repo.path)
    save_conversation(isolated_user, "claude", repo.path, records)
    window = open_window(repo)
    window.menu("Teach", "Connect…")
    assert "Read only if you allow it" in window.text()
    window.click("Learn…")
    assert not window.find_all("New conversations")
    window.click("Look for conversations")
    assert window.find("New conversations").parent().picks[0].title == ASKED and not inbox_of(repo).pending().proposals
    window.click("Learn from 2 corrections")
    [proposal] = inbox_of(repo).pending().proposals
    assert all(said in "".join(change.after for change in proposal.changes) for said in (MID_RUN, SAID))

    again = records[-1] | {"message": {"role": "user", "content": "Never skip the changelog."}}
    save_conversation(isolated_user, "claude", repo.path, [*records, records[-2], again])
    window.menu("Teach", "Connect…")
    assert "1 new, with 1 correction" in window.text()
    window.click("Learn…")
    window.click("Pick single replies")
    assert [pick.title for pick in window.find("Corrections").parent().picks] == ["Never skip the changelog."]
    window.turn_to("Your tools")
    window.click("Dismiss all")
    assert "No new conversations" in window.text()
    window.click("Stop looking")
    assert window.find("Look for conversations")
    window.click("Close")
