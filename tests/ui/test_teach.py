import json
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QSpinBox

from studio.jobs import Lane, State
from studio.learning.triggers import unfinished
from studio.review import Inbox
from studio.settings import Settings
from tests.support.model_replies import add, lessons
from tests.support.model_server import PROVIDERS, Fault
from tests.support.teaching import CIVIL, EXPERIENCE, SPECIALISTS, TREE, dumped, result

LESSON = "Read depths from the profile."
LEARN = lessons(add("civil.json learned", LESSON), summary="Depths come from the profile")


@pytest.fixture
def clerk(repo):
    repo.commit(EXPERIENCE)
    return repo


def give_feedback(window, text="Too shallow.", wait=True):
    window.click("Teach…")
    window.type("Question", "How deep is the manhole?")
    window.type("Answer", "Two feet.")
    window.type("Your feedback", text)
    window.click("Propose lessons", wait=wait)


def pending(repo):
    return Inbox(repo.open()).pending().proposals


def picks(window, name):
    view = window.find(name)
    items = [view.item(at) for at in range(view.count())]
    return {item.data(Qt.ItemDataRole.AccessibleTextRole): item for item in items}


@pytest.mark.parametrize("provider", PROVIDERS)
def test_from_feedback_to_commit(clerk, open_window, model_server, provider):
    model_server.configure(provider)
    model_server.reply(LEARN)
    window = open_window(clerk)
    give_feedback(window)
    window.click("Review", window.shell.banner)
    assert all(
        text in window.text() for text in ("Depths come from the profile", "Too shallow.", "Drafted by scripted")
    )
    assert "Two feet." in model_server.requests[0].text
    window.press("A", "Ctrl+Return")
    assert json.loads(clerk.committed(CIVIL))["learned"] == ["Sewers fall east.", LESSON]
    record, *knowledge = clerk.git("show", "--name-only", "--format=").split()
    assert record.startswith(".studio/decisions/")
    assert knowledge == [CIVIL, f"{TREE}/learning_log.json"]
    assert clerk.git("status", "--porcelain") == ""
    window.click("Teach…")
    assert window.find("Your feedback").text() == ""
    window.click("Close")


def test_without_a_model_their_words_go_to_a_place_they_can_change(clerk, open_window):
    window = open_window(clerk)
    window.click("Teach…")
    window.click("Propose my words")
    assert "Say what was wrong" in window.text()
    window.type("Your feedback", "Sewers need a manhole at each bend.")
    where = window.find("Goes to")
    window.until(lambda: where.currentText() == "Best match: Civil › Learned")
    where.setCurrentText("Tone › Principles")
    window.click("Propose my words")
    window.click("Review", window.shell.banner)
    assert "Not written by a model" in window.text()
    (change,) = pending(clerk)[0].changes
    assert (change.path, change.after) == (f"{TREE}/tone.json", "Sewers need a manhole at each bend.")


def test_typed_text_and_failed_jobs_survive_a_restart(clerk, open_window, model_server):
    model_server.configure()
    model_server.reply(Fault(401), Fault("silence"), LEARN)
    window = open_window(clerk)
    give_feedback(window)
    assert "did not accept the API key" in window.banner
    window.click("Retry", window.shell.banner, wait=False)
    window.until(lambda: len(model_server.requests) == 2)
    window.shell.commands.trigger("teach")
    window.dialog()
    window.type("Your feedback", "Half a thou")
    window.shell.close()
    assert model_server.hung_up.wait(60)
    window.close()

    window = open_window(clerk)
    assert "1 learning job did not finish" in window.banner
    window.click("Show", window.shell.banner)
    window.click("Retry 1 job")
    assert [proposal.evidence[-1].text for proposal in pending(clerk)] == ["Too shallow."]
    window.click("Teach…")
    assert window.find("Your feedback").text() == "Half a thou"
    window.click("Close")


def test_a_failed_job_can_be_discarded(clerk, open_window, model_server):
    model_server.configure()
    window = open_window(clerk)
    give_feedback(window)
    window.click("Teach…")
    window.turn_to("Unfinished")
    window.click("Discard…")
    window.click("Discard")
    window.click("Close")
    assert not unfinished(clerk.open())
    assert not window.session.listed()


def test_twenty_jobs_respect_the_limit_and_can_be_cancelled_and_retried(clerk, open_window, model_server):
    results = [result(f"q{n}", f"Question {n}?", tools_called=[], expected_tools=[f"tool{n}"]) for n in range(20)]
    clerk.commit({"benchmarks/run.json": dumped(results)})
    model_server.configure()
    Settings.update(concurrency=2)
    release = threading.Event()
    model_server.respond = lambda request: release.wait(60) and LEARN(request)
    window = open_window(clerk)
    window.menu("Teach", "Learn from Benchmarks…")
    window.click("Learn from 20 queries", wait=False)
    window.until(lambda: len(model_server.requests) == 2 and not window.dialogs())
    states = [job.status.state for job in window.session.jobs.active(Lane.MODEL)]
    assert states == [State.RUNNING] * 2 + [State.QUEUED] * 18
    window.click("Jobs", wait=False)
    for button in reversed(window.find_all("Cancel", QAbstractButton)):
        button.click()
    window.idle()
    assert (len(model_server.requests), pending(clerk), len(unfinished(clerk.open()))) == (2, (), 20)
    release.set()
    for button in window.find_all("Retry", QAbstractButton):
        button.click()
    window.idle()
    assert (len(pending(clerk)), unfinished(clerk.open())) == (20, [])


def test_picking_ignored_results_needs_consent_once(clerk, open_window, model_server):
    clerk.commit({".gitignore": "benchmarks/\n"})
    clerk.write({"benchmarks/run.json": dumped([result(name, name, grounding_score=0.5) for name in ("One?", "Two?")])})
    model_server.configure()
    model_server.reply(LEARN)
    window = open_window(clerk)
    window.menu("Teach", "Learn from Benchmarks…")
    picks(window, "Results that fell short")["One?. run.json · engine-a · Scored 0.5"].setCheckState(Qt.Unchecked)
    window.click("Learn from 1 query")
    assert "Tick the box" in window.text()
    window.click("Let the model read this workspace's knowledge-store and benchmark files that git ignores")
    window.click("Learn from 1 query")
    assert [proposal.query for proposal in pending(clerk)] == ["Two?"]
    window.menu("Teach", "Learn from Benchmarks…")
    assert "1 already learned from" in window.text()
    window.click("Close")


def test_a_model_reads_a_whole_conversation_and_without_one_the_dialog_starts_in_the_lesson(
    clerk, open_window, model_server
):
    window = open_window(clerk)
    window.click("Teach…")
    assert window.dialog().focusWidget() is window.find("Your feedback")
    window.click("Close")
    model_server.configure()
    model_server.reply(lessons(add("civil.json learned", "Read the profile.", source="Turn 3")))
    window.menu("Teach", "Learn from a Conversation…")
    QApplication.clipboard().setText("User: Wie tief?\nAI: Two feet.\nUser: Schau lieber ins Profil.")
    window.click("Paste")
    assert "Expect 1 call" in window.text()
    window.click("Read and learn")
    assert pending(clerk)[0].changes[0].reasoning.endswith("line 3: “Schau lieber ins Profil.”")

    model_server.respond = lessons()
    window.menu("Teach", "Learn from a Conversation…")
    QApplication.clipboard().setText("".join(f"User: Sheet {number}?\nAI: Here.\n" for number in range(80)))
    window.click("Paste")
    assert "Expect 3 calls" in window.text()
    window.find("Use at most", QSpinBox).setValue(60_000)
    window.click("Read and learn")
    assert (len(model_server.requests), [each.trigger.part for each in unfinished(clerk.open())]) == (3, ["3 of 3"])


def test_a_pasted_conversation_shows_its_corrections(clerk, open_window):
    window = open_window(clerk)
    window.menu("Teach", "Learn from a Conversation…")
    QApplication.clipboard().setText(
        "User: How deep?\nAI: Two feet.\nUser: No, sewers lie deeper.\nAI: Yes.\nUser: Bye"
    )
    window.click("Paste")
    ticks = {text: item.checkState() == Qt.Checked for text, item in picks(window, "Corrections").items()}
    assert ticks == {"No, sewers lie deeper.. Line 3 · after “Two feet.”": True, "Bye. Line 5 · after “Yes.”": False}
    window.click("Learn from 1 correction")
    assert [(change.path, change.after) for change in pending(clerk)[0].changes] == [(CIVIL, "No, sewers lie deeper.")]


def test_reflecting_then_seeing_the_code_and_sending_a_change_back(repo, open_window, model_server):
    repo.commit(SPECIALISTS)
    repo.commit({"auth/login.py": "def log_in(code): ...\n"}, "Ask for a code")
    model_server.configure()
    model_server.reply(
        *(lessons(add("gotchas.md", text, title="Codes")) for text in ("Vague.", "Codes last a minute."))
    )
    window = open_window(repo)
    window.menu("Teach", "Reflect on a Task…")
    window.find("Code").setCurrentIndex(2)
    window.idle()
    assert (window.find("Task").text(), window.find("Implementer").currentText()) == ("Ask for a code", "security")
    window.click("Reflect")
    window.click("Review", window.shell.banner)
    window.click("Show the code diff")
    assert window.find("Before and after").after == "def log_in(code): ..."
    window.click("Close")
    window.click("More")
    window.menu("Send back to the model…")
    window.type("Comment", "Say how long")
    window.click("Send back")
    assert all(text in model_server.requests[1].text for text in ("Say how long", "+def log_in(code)"))
    assert window.find("Before and after").after.endswith("Codes last a minute.")
