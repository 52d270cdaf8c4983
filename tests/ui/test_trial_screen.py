import shlex
import sys

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QSpinBox

from studio.learning.trials.answers import TrialSettings
from studio.learning.trials.cases import read_cases
from studio.review import Inbox
from studio.ui.screen import Place
from tests.support.model_replies import lessons, remove


def cases_of(sample, agent):
    snapshot = sample.open().snapshot()
    return {case.question: case for case in read_cases(snapshot).of(snapshot.agent(agent))}


def knows_the_slab(request):
    return "Eight? No: 8 inches." if "8 inches" in request.instructions else "Perhaps 5 inches."


def test_from_not_tried_to_an_overruled_result_in_the_decision_and_a_new_case(open_window, sample, model_server):
    model_server.configure("compatible")
    model_server.respond = knows_the_slab
    window = open_window(sample)
    assert "Not tried" in window.text()
    window.click("Try before and after")
    assert "This will make 6 calls." in window.text()
    window.find("Answers per question", QSpinBox).setValue(2)
    window.idle()
    assert "This will make 12 calls." in window.text()
    assert model_server.requests == []

    window.click("Run trial")
    shown = window.text()
    assert shown.count("Perhaps 5 inches.") == shown.count("Eight? No: 8 inches.") == 2
    assert [row.badge for row in window.find("Cases").rows[1:]] == ["Better", "Same", "Same"]
    window.click("Worse")
    assert "You ruled it worse" in window.text()

    window.click("Back")
    assert "0 better, 1 worse, 2 same" in window.text()
    assert "got worse" in window.text()
    window.press("R", "A")
    assert "have changed since" in window.text()
    window.press("Ctrl+Return")
    kept = Inbox(sample.open()).decisions()[-1].proposals[0].trial
    assert (kept.cases[0].scored, kept.cases[0].overruled) == ("better", "worse")

    window.click("Keep as a trial case")
    window.type("Must contain", "8 inches\n\nS-501")
    window.click("Save case")
    case = cases_of(sample, "Site Clerk")["How thick is the slab in the archive?"]
    assert case.must_contain == ("8 inches", "S-501")
    assert "keynote 4" in case.rubric
    assert sample.git("status", "--porcelain") == ""


def test_a_trial_can_be_cancelled(open_window, sample, model_server):
    model_server.configure("compatible")
    model_server.fail("silence")
    window = open_window(sample)
    window.click("Try before and after")
    window.click("Run trial", wait=False)
    window.until(lambda: model_server.requests and "Call 1 of 6" in window.text())
    window.click("Cancel", window.shell.page("trials"))
    assert "Not tried" in window.text()
    assert window.find("Run trial").isEnabled()


def test_without_a_model_the_users_own_command_is_offered(open_window, sample, tmp_path):
    window = open_window(sample)
    window.click("Try before and after")
    window.click("Open Settings")
    (tmp_path / "recite.py").write_bytes(b"import sys; sys.stdout.buffer.write(open(sys.argv[1], 'rb').read())")
    command = shlex.join([sys.executable, str(tmp_path / "recite.py")])
    window.type("Agent command", command)
    window.press("Return")
    assert "needs {prompt_file}" in window.text()
    window.type("Agent command", command + " {prompt_file}")
    window.press("Return")
    assert TrialSettings.load().agent_command == command + " {prompt_file}"
    window.go("inbox", Place(proposal="archive-slab"))
    window.click("Try before and after")
    window.click("Run trial")
    assert "1 better" in window.text()
    assert "Answered by the command " in window.text() and "python" in window.text()


def test_cases_are_written_edited_imported_and_deleted(open_window, sample):
    window = open_window(sample)
    window.menu("View", "Trial Cases")
    window.click("New case")
    window.click("Save case")
    assert "needs a question" in window.text()
    window.find("Agent", QComboBox).setCurrentText("security")
    window.type("Question", "Who may approve?")
    window.click("Save case")
    window.click("Edit")
    window.type("Rubric", "Not the submitter.")
    window.click("Save case")
    assert [case.rubric for case in cases_of(sample, "security").values()] == ["Not the submitter."]
    window.click("Delete case")
    window.click("Delete")
    assert cases_of(sample, "security") == {}

    window.click("Import…")
    window.find("Queries").item(0).setCheckState(Qt.CheckState.Unchecked)
    window.click("Import")
    assert "Imported 4 cases" in window.banner
    assert len(cases_of(sample, "Site Clerk")) == 7


def test_tidying_ends_in_the_inbox(open_window, sample, model_server):
    window = open_window(sample)
    window.menu("Teach", "Tidy an Agent…")
    assert not window.find("Tidy").isEnabled()
    window.click("Cancel")

    model_server.configure("compatible")
    model_server.reply(lessons(), lessons(remove("only one file", justification="A repeat.", source="duplicate")))
    for expected in ("nothing to tidy", "gave 1 change"):
        window.menu("Teach", "Tidy an Agent…")
        window.find("Agent", QComboBox).setCurrentText("billing")
        window.click("Tidy")
        assert expected in window.banner
    window.click("Review")
    assert "A repeat. (A duplicate.)" in window.text()


def test_tidy_and_prompt_are_about_the_agent_in_view(open_window, sample):
    window = open_window(sample)
    window.go("knowledge", Place(agent=window.session.snapshot.agent("security").id))
    for command in (("Teach", "Tidy an Agent…"), ("View", "Agent's Prompt…")):
        window.menu(*command)
        assert window.find("Agent").currentText() == "security"
        window.dialog().reject()
    window.go("knowledge", Place(agent=window.session.snapshot.agent("database").id))
    window.click("More")
    window.menu("Tidy This Agent…")
    assert window.banner.startswith("database has not learned anything") and not window.dialogs()
