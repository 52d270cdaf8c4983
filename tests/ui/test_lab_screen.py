import json
import threading

import pytest
from PySide6.QtWidgets import QFileDialog

from studio.lab.settings import LabSettings
from studio.lab.store import LabStore
from studio.ui.lab.results_panel import ResultsPanel
from studio.ui.screen import Place
from tests.support.knowledge import inbox_of
from tests.support.lab import FIRST_MESSAGES, LESSON, MARKDOWN_LAB, Cast, needs_bubblewrap, read_review
from tests.support.model_server import Fault
from tests.support.workspaces import Folder

FEEDBACK = "Count the held messages before you pass anything."


def show(window, key):
    window.go("lab", Place(detail=key))


def pick(window, button, item):
    window.drop_down(button)
    window.menu(item)


def ledger(folder):
    return LabStore(folder.open()).ledger()


@needs_bubblewrap
def test_from_cohort_to_package_to_approval_to_make_current_to_a_wiser_expert(open_window, sample, model_server):
    cast = Cast(model_server, FIRST_MESSAGES)
    model_server.configure()
    window = open_window(sample)
    show(window, "tier:tier-1")
    window.click("Run cohort…")
    assert "pigeon count orders" in window.find("The tier's commands").text()
    window.find("Workers").setValue(2)
    window.click("Accept and run")
    assert "package is ready" in window.banner
    assert "They met no route." in window.text() and "2 of 2 workers" in window.text()
    assert not any(LESSON in request.text for request in cast.expert_requests)

    window.type("Feedback", FEEDBACK)
    window.click("Send feedback")
    window.turn_to("Drafts")
    while window.find_all("Review in Inbox"):
        window.click("Review in Inbox")
        window.press("A", "Ctrl+Return")
        window.go("lab")
    assert window.text().count("Approved") == 3
    window.click("Put on a branch…")
    window.type("Docs folder", "pigeon/docs")
    window.type("Starts from", "HEAD~4")
    window.type("Branch", "mended")
    window.click("Make branch")
    assert "to a created queue" in sample.git("show", "mended:pigeon/docs/commands.md")
    assert "to a created queue" in sample.committed("pigeon/docs/commands.md").decode()

    window.go("iterations")
    window.click("Make current")
    window.click("Make current")
    assert sample.committed("expert-knowledge/current") == b"iteration-4"

    model_server.requests.clear()
    window.go("lab")
    window.click("Run again…")
    window.find("Workers").setValue(1)
    window.click("Run")
    assert cast.expert_requests
    assert all(LESSON in request.text and FEEDBACK in request.text for request in cast.expert_requests)
    assert not any(LESSON in request.text or FEEDBACK in request.text for request in cast.newcomer_requests)
    first, second = ledger(sample).tier("tier-1").cohorts[-2:]
    assert (first.header.iteration, first.decision.value, second.header.iteration) == (3, "run_again", 4)


@needs_bubblewrap
def test_workers_show_live_and_a_cancelled_cohort_keeps_its_records(open_window, sample, model_server):
    cast, waiting = Cast(model_server, FIRST_MESSAGES), threading.Event()
    model_server.reply(*[cast.server.respond] * 2, lambda _: waiting.set() or Fault("silence"))
    model_server.configure()
    LabSettings.update(workers=1)
    window = open_window(sample)
    show(window, "tier:tier-1")
    window.click("Run cohort…")
    window.click("Accept and run", wait=False)
    window.until(lambda: waiting.is_set() and "PRIVATE mistake in sending" in window.text())
    assert "Working" in window.text()
    window.click("Cancel cohort")
    assert "not committed" in window.text()
    window.click("Commit them")
    [run] = ledger(sample).cohort("tier-1-c").runs
    assert (run.stopped_because, run.shell_steps[0].output) == ("Cancelled.", "pigeon: no route")
    assert sample.git("log", "-1", "--format=%s") == "Record Cohort C, tier 1: no verdicts"


def test_an_overruled_verdict_moves_the_figures_and_the_chart(open_window, sample):
    window = open_window(sample)
    panel = ResultsPanel(window.shell)
    panel.setParent(window.shell)
    panel.show_expert("expert-knowledge")
    show(window, "cohort:tier-2-d")
    assert [panel.summary(number) for number in (0, 3, 4)] == ["1 of 3 passed", "3 of 3 passed", ""]
    window.turn_to("Runs")
    window.click("Open")
    assert "pigeon recover orders" in window.find("consume.sh").text()
    window.click("Close")
    window.click("Overrule…")
    window.type("Why", "It edits store.sh.")
    window.click("Overrule")
    assert "Test Curator overruled: It edits store.sh." in window.text()
    assert panel.summary(3) == "2 of 3 passed"
    window.turn_to("Summary")
    window.click("Stricter…")
    window.type("In what", "Fail work that edits store.sh.")
    window.click("Save")
    assert "The expert should be stricter, says Test Curator" in window.text()
    drafted = [change.after or "" for each in inbox_of(sample).pending().proposals for change in each.changes]
    assert any("Be stricter in completion reviews. Fail work that edits" in text for text in drafted)

    head, waiting = sample.git("rev-parse", "HEAD"), window.shell.sidebar.count("lab")
    window.click("Run again…")
    assert "model" in window.banner and sample.git("rev-parse", "HEAD") == head and waiting > 0
    window.click("Graduate tier…")
    window.click("Graduate")
    assert "did not meet the goal: 2 of 3 passed" in window.text() and "Say why" in window.text()
    window.type("Why", "The one failure is the tier's fault.")
    window.click("Graduate")
    assert ledger(sample).tier("tier-2").graduation.text == "The one failure is the tier's fault."
    window.click("Undo graduation")
    assert not ledger(sample).tier("tier-2").graduated

    show(window, "grid")
    assert window.find("Agreement with the expert").series[0].points[-1].label.startswith("0/")

    show(window, "tier:tier-2")
    chart = window.find("Results by iteration")
    assert [point.label for point in chart.series[0].points] == ["1/3", "2/3", "2/3", "2/3"]
    window.choose("Measure", "Hints by level")
    assert [point.y for point in chart.series[2].points] == [3, 0, 1, 0]
    pick(window, "Set phase", "Autonomous")
    assert "Set by Test Curator" in window.text()


def test_a_tier_is_made_in_the_window_and_a_mistake_loses_nothing(open_window, repo):
    repo.commit({"docs/a.md": "# A\n", "expert/iteration-0/memory.md": "# Memory\n"})
    window = open_window(repo)
    window.go("lab")
    window.click("New tier…")
    fields = {"Title": "Tier 1: Hello", "Assignment": "Say hello.", "Pass criteria": "One\n\nTwo", "Docs": "../docs"}
    for name, text in fields.items():
        window.type(name, text)
    window.click("Save tier")
    assert "outside the workspace" in window.text()
    window.type("Docs", "docs/")
    window.click("Save tier")
    stored = json.loads(repo.committed(".studio/lab/tiers/tier-1.json"))
    assert (stored["format"], stored["criteria"], stored["docs"], stored["expert"]) == (
        1,
        ["One", "Two"],
        "docs",
        "expert",
    )
    window.click("Run cohort…")
    assert "no current iteration" in window.banner

    window.click("Edit…")
    window.click("Remove tier")
    window.click("Remove")
    assert "Find out what your docs leave out" in window.text()


def test_results_are_imported_or_entered_and_a_package_is_exported(open_window, sample, tmp_path):
    Folder(tmp_path / "runs").write({"a.yaml": "worker_id: a\ntier: 3\nexpert_iteration: 3\nresult: PASS"})
    window = open_window(sample)
    window.menu("Teach", "Import Run Records…")
    window.type("Folder", str(tmp_path / "runs"))
    window.click("Import")
    assert "Goal met" in window.text() and "No model is set" in window.text()

    pick(window, "Export", "Package as Markdown…")
    chooser = window.shell.findChild(QFileDialog)
    chooser.fileSelected.emit(str(tmp_path / "package.md"))
    chooser.reject()
    window.idle()
    assert (tmp_path / "package.md").read_text("utf-8").startswith("# Cohort A, tier 3\n")

    pick(window, "Add results", "Enter a cohort's result…")
    window.find("Passed").setValue(4)
    window.click("Save")
    assert "4 cannot have passed out of 3" in window.text()
    window.find("Passed").setValue(2)
    window.type("Written review", "pigeon/docs/README.md")
    window.click("Save")
    assert ledger(sample).tier("tier-3").results[3].passed_text == "3 of 4 passed"
    window.click("Read it")
    assert window.dialog().windowTitle() == "pigeon/docs/README.md"
    window.click("Close")

    window.click("Correct…")
    window.type("Date", "2026-02-03")
    window.find("Duration").setValue(12)
    window.click("Save")
    assert "3 February 2026" in window.text() and "12 min" in window.text()
    window.click("Withdraw…")
    window.click("Withdraw")
    assert ledger(sample).tier("tier-3").results[3].passed_text == "1 of 1 passed"


def test_assignments_and_written_reviews_fill_the_grid_once_they_are_confirmed(open_window, repo, model_server):
    repo.commit(MARKDOWN_LAB)
    model_server.respond = read_review
    model_server.configure()
    window = open_window(repo)
    window.go("lab")
    window.click("From assignment files…")
    window.type("File or folder", "assignments")
    window.click("Make tiers")
    window.menu("Teach", "Import Written Reviews…")
    window.type("File or folder", "reviews")
    window.click("Continue")
    window.click("Confirm")
    assert "how many passed" in window.text()
    window.click("Fill in with the model")
    window.until(lambda: "Filled in by" in window.text() and window.find_all("Fill in with the model"))
    window.find("Met the goal").setValue(1)
    window.click("Confirm")
    window.click("Import")
    assert window.find("Tier 1: Sending, iteration 0").text() == (
        "2 of 3 passed, 1 of 3 met the goal, 2 hints, 12 min each"
    )
    assert len(ledger(repo).cohorts) == 1
    window.click("Tier 1: Sending, iteration 0")
    assert "Written review: reviews/tier1-2026-02-03.md" in window.text()


def test_guidance_is_versioned_and_credited(open_window, sample):
    window = open_window(sample)
    show(window, "guidance")
    window.choose("Feedback to", "the director")
    window.type("Feedback", "Name the page.")
    window.click("Send feedback")
    window.click("Edit…")
    window.type("Guidance", "Mend examples first.")
    window.click("Save")
    assert "Sample Writer" in window.text() and "edited by Test Curator" in window.text()
    assert ledger(sample).standing_guidance("doc_writer") == ["Mend examples first."]
    assert ledger(sample).standing_guidance("director")[-1] == "Name the page."
    window.click("Withdraw")
    assert ledger(sample).standing_guidance("doc_writer") == []
    assert len(ledger(sample).guidance("doc_writer")[0].versions) == 3


def test_thresholds_are_settings(open_window, sample):
    window = open_window(sample)
    window.go("settings")
    window.find("Failed attempts at one thing").setValue(5)
    window.idle()
    assert LabSettings.load().thresholds.failed_attempts == 5


@pytest.mark.parametrize(
    ("command", "field", "verb"),
    [("Import Written Reviews…", "File or folder", "Continue"), ("Import Run Records…", "Folder", "Import")],
)
def test_a_typed_path_begins_in_the_workspace_even_with_a_tilde(repo, open_window, command, field, verb):
    repo.commit({"CLAUDE.md": "- Run make.\n"})
    window = open_window(repo)
    window.menu("Teach", command)
    window.type(field, "~nobody-at-all")
    window.click(verb)
    assert str(repo.path / "~nobody-at-all") in window.dialog().error.text()
    window.click("Cancel")
