from studio.ui.widgets.cards import Strip
from tests.review.test_worktrees import NOTES, link, propose


def test_the_inbox_follows_other_worktrees_and_names_what_stands_in_the_way(repo, open_window):
    repo.commit({"AGENTS.md": NOTES})
    agent = link(repo)
    propose(repo, "Here")
    window = open_window(repo)

    def notices():
        return " ".join(each.text() for each in window.shell.findChildren(Strip) if each.isVisible())

    assert notices() == ""
    propose(agent, "There")
    window.until(lambda: len(window.find("Proposals").rows) == 2)
    assert [row.detail.startswith("From agent") for row in window.find("Proposals").rows] == [True, False]

    repo.git("checkout", "-q", "--detach")
    window.until(lambda: "on no branch" in notices())
    assert window.find("Branch").text().startswith("On no branch")
    agent.commit()
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-commit", "--no-ff", "agent")
    window.until(lambda: notices().startswith("A merge is under way"))
