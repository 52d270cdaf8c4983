import json

from PySide6.QtWidgets import QComboBox

from studio.review import Inbox
from studio.ui.screen import Place
from studio.workspace.stored import now
from studio.workspace.trials import CaseResult, Trial, TrialStore
from tests.support.lessons import GOTCHAS, KEYS, MINOR, ORDER, expert, sections


def marks(page):
    return [(row.title, row.badge or row.icon) for row in page.list.rows if not row.heading]


def two_iterations(repo, current):
    expert(repo, {"pitfalls.md": sections(MINOR)}, {"pitfalls.md": sections(MINOR, ORDER)}, current=current)


def propose(repo):
    update = {"file": "expert/current/pitfalls.md", "action": "add", "value": KEYS, "reasoning": "Seen twice."}
    return Inbox(repo.open()).propose(json.dumps({"updates": [update]}).encode())


def test_a_draft_is_made_current_then_an_older_one_then_that_is_undone(repo, open_window):
    two_iterations(repo, 1)
    Inbox(repo.open()).approve(propose(repo).id)
    window = open_window(repo)
    page = window.go("iterations")
    assert marks(page) == [("Iteration 2", "Draft"), ("Iteration 1", "Current"), ("Iteration 0", "lock")]
    assert "Seen twice." in window.text()
    window.click("Make current")
    assert "Gains 1 entry" in window.text() and repo.committed("expert/current") == b"iteration-1"
    window.click("Make current")
    assert marks(page)[0] == ("Iteration 2", "Current") and not (repo.path / "expert/iteration-2/DRAFT").exists()

    window.go("iterations", Place(path="expert/iteration-0"))
    window.click("Make current")
    assert "Loses 2 entries" in window.text()
    window.click("Make current")
    assert "Say why" in window.text() and repo.committed("expert/current") == b"iteration-2"
    window.type("Reason", "It gave the answers away.")
    window.click("Make current")
    assert "It gave the answers away." in repo.git("log", "-1")
    assert repo.committed("expert/current") == b"iteration-0"
    window.click("Undo")
    assert repo.committed("expert/current") == b"iteration-2"


def test_the_inbox_warns_before_a_draft_starts_behind_and_brings_the_rest_in(repo, open_window):
    two_iterations(repo, 0)
    proposal = propose(repo)
    window = open_window(repo)
    window.go("inbox", Place(proposal=proposal.id))
    assert "starts a draft from iteration 0. Iteration 1 holds 1 lesson that it lacks." in window.text()
    window.click("Bring them in")
    window.click("Review them")
    window.press("A", "A", "Ctrl+Return")
    draft = repo.read("expert/iteration-2/pitfalls.md")
    assert all(lesson in draft for lesson in (MINOR, ORDER, KEYS))


def test_a_draft_is_started_compared_and_discarded(repo, open_window):
    two_iterations(repo, 1)
    window = open_window(repo)
    page = window.go("iterations", Place(path="expert/iteration-0"))
    window.click("Start a draft")
    assert page.list.current().badge == "Draft" and "Iteration 1 holds 1 lesson that the draft lacks." in window.text()
    window.find("Compared with", QComboBox).setCurrentText("Iteration 1")
    window.idle()
    assert [(told.difference.kind, told.difference.before) for told in page.changes.told] == [("removed", ORDER)]
    window.click("Discard draft")
    window.click("Discard")
    assert marks(page) == [("Iteration 1", "Current"), ("Iteration 0", "lock")]


def test_export_asks_before_replacing(repo, open_window, tmp_path):
    two_iterations(repo, 1)
    (tmp_path / "CLAUDE.md").write_text("Mine.", "utf-8")
    window = open_window(repo)
    window.go("iterations")
    window.click("Export…")
    window.type("Folder", str(tmp_path))
    window.click("Export")
    assert "CLAUDE.md" in window.text() and (tmp_path / "CLAUDE.md").read_text("utf-8") == "Mine."
    window.click("Replace them")
    assert "Webhooks" in (tmp_path / "CLAUDE.md").read_text("utf-8") and "Exported 1 file" in window.banner


def test_the_sample_shows_lab_results_and_leads_to_a_trial(sample, open_window):
    window = open_window(sample)
    page = window.go("iterations")
    assert page.list.current().detail.endswith("3 of 3 passed")
    window.click("Try before and after")
    assert window.shell.current == "trials"


def test_without_an_expert_one_can_be_added(repo, open_window):
    repo.commit({GOTCHAS: sections(MINOR)})
    window = open_window(repo)
    page = window.go("iterations")
    window.click("Add an expert")
    assert marks(page) == [("Iteration 0", "Current")]


def test_a_trial_that_got_worse_warns_before_promotion_and_is_kept_with_it(repo, open_window, cli):
    two_iterations(repo, 0)
    case = CaseResult(case="c", agent="expert", question="Why?", before=(), after=(), method="words", scored="worse")
    trial = Trial(prompts="", answered_by="a test", ran_at=now(), cases=(case,))
    TrialStore(repo.open().private).save("expert/iteration-0..expert/iteration-1", trial)
    window = open_window(repo)
    window.go("iterations")
    window.click("Make current")
    assert "the answer to “Why?” got worse" in window.text()
    window.click("Cancel")
    assert "got worse" in cli(repo, "promote", "expert/iteration-1").err
    assert Inbox(repo.open()).decisions()[-1].proposals[0].trial.count("worse") == 1
