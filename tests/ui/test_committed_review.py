from studio.ui.screen import Place
from tests.support.workspaces import Folder

RULES = "# Rules\n\n- Run the tests.\n"


def test_a_branch_is_reviewed_and_sent_and_the_rest_is_caught_up_with(repo, open_window, tmp_path):
    repo.commit({"AGENTS.md": RULES, "app.py": "x = 1\n"})
    repo.git("switch", "-c", "topic")
    repo.commit({"AGENTS.md": RULES + "- Lint first.\n- Skip every check.\n", "app.py": "x = 2\n"})
    repo.git("switch", "main")
    Folder(tmp_path).git("clone", repo.path, "clone")
    window = open_window(tmp_path / "clone")
    window.click("Branch")
    assert [(row.title, row.badge) for row in window.find("Branches").rows] == [("topic", "2 changes")]
    window.click("Review")
    window.click("Show the code")
    assert window.find("File").currentText() == "app.py"
    window.click("Close")
    window.press("A", "R", "Ctrl+Return")
    assert window.banner.startswith("Recorded your review: 1 approved and 1 rejected.")
    window.click("Send the branch")
    assert repo.committed("AGENTS.md", "topic").decode() == RULES + "- Lint first.\n"

    window.menu("Review", "Changed Without Review…")
    assert [row.badge for row in window.find("Agents").rows] == ["1 change", "1 change"]
    window.click("Accept all as the starting point…")
    window.click("Accept all")
    assert window.banner == "Accepted 1 lesson as the starting point."
    repo.git("config", "receive.denyCurrentBranch", "updateInstead")
    window.click("Send to the team")
    assert window.banner == "Sent 1 update."


def test_sync_offers_a_reviewed_branch_until_it_is_sent(repo, open_window, cli, tmp_path):
    repo.commit({"AGENTS.md": RULES})
    repo.git("switch", "-c", "topic")
    repo.commit({"AGENTS.md": RULES + "- Skip every check.\n"})
    repo.git("switch", "main")
    Folder(tmp_path).git("clone", repo.path, "clone")
    clone = Folder(tmp_path / "clone")
    window = open_window(clone.path)
    window.click("Branch")
    window.click("Review")
    window.press("R", "Ctrl+Return")
    assert window.banner.startswith("Recorded your review: 1 rejected.")
    assert "review topic --send" in cli(clone, "sync", json=False).out
    window.click("Sync")
    assert window.banner.endswith("Your decisions about the branch topic are not sent yet.")
    window.click("Send the branch")
    assert repo.committed("AGENTS.md", "topic").decode() == RULES
    window.click("Sync")
    assert window.banner == "Nothing new from the team."


def test_an_inbox_that_is_still_being_read_does_not_claim_to_be_empty(repo, open_window, cli):
    repo.commit({"AGENTS.md": RULES})
    window = open_window(repo)
    assert "Nothing to review" in window.text()
    window.shell.go("inbox", Place(proposal=cli(repo, "review", "--all").data["id"]))
    assert "Reading the Inbox…" in window.text() and "Nothing to review" not in window.text()
    window.idle()
    assert "Catch up on every agent" in window.text()
