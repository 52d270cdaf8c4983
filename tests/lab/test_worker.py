import threading

import pytest

from studio.jobs import Control
from studio.lab.records import Tier
from studio.lab.sandbox import SandboxFile
from studio.lab.sandbox_programs import find_backends
from studio.lab.settings import LabSettings
from studio.lab.worker import Setup, Worker
from tests.support.lab import DONE, Cast, Do, needs_bubblewrap
from tests.support.model_server import Fault

pytestmark = needs_bubblewrap


@pytest.fixture
def cast(model_server):
    return lambda *steps, **more: Cast(model_server, steps, **more)


def work(cast, check="", control=None, on_change=lambda run: None, sdk=False, **limits):
    setup = Setup(
        tier=Tier(id="tier-1", title="First steps", check=check),
        iteration=2,
        files=(SandboxFile("docs/guide.md", b"Read me"), SandboxFile("work/starter.txt", b"Given")),
        newcomer_brief="Write a file.",
        expert_brief="Write a file.",
        expert_knowledge="PRIVATE pitfall",
        limits=LabSettings(**limits),
        token_budget=6_000,
    )
    [backend] = find_backends("bubblewrap", network=False, private=(), image="")
    model = cast.server.model() if sdk else cast.model()
    return Worker("worker-1", setup, model, backend, on_change, cast.clock).run(control or Control())


def fails(number, seconds=10, topic="sending"):
    return Do(f"exit {number}", "failed", topic, seconds)


def test_the_expert_is_silent_during_a_self_correction_and_times_it(cast):
    actors = cast(
        fails(1), fails(2, 40), Do("cat /lab/docs/guide.md", "looking", seconds=20), Do("true", topic="sending"), DONE
    )
    run = work(actors)
    assert run.hints == [] and run.result == "PASS"
    [turn] = run.swe.wrong_turns
    assert (turn.self_corrected, turn.self_correction_time, turn.doc_that_helped) == (True, "1m 10s", "guide.md")
    assert len(run.expert_observations) == 4
    assert not any("hint" in request.text for request in actors.newcomer_requests)


def test_three_failures_at_one_thing_bring_a_hint_and_the_mend_is_no_self_correction(cast):
    run = work(cast(fails(1), fails(2), fails(3), Do("true", topic="sending"), DONE))
    [hint] = run.hints
    assert (hint.hint_level, hint.topic, hint.trigger, hint.doc_gap) == (
        1,
        "sending",
        "3 failed attempts",
        "PRIVATE gap",
    )
    assert run.self_corrections == [] and len(run.swe.wrong_turns) == 1


def test_five_minutes_without_progress_bring_a_hint(cast):
    actors = cast(Do("ls", "looking", seconds=299), Do("pwd", "looking", seconds=1), DONE)
    assert [hint.trigger for hint in work(actors).hints] == ["5m 00s without progress"]
    assert ["Hint 1" in request.text for request in actors.newcomer_requests] == [False, False, True]


def test_waiting_for_the_expert_is_not_being_stuck(cast):
    actors = cast(Do("ls", "looking"), Do("pwd", "looking"), DONE)
    actors.expert_seconds = 400
    assert work(actors, max_minutes=600).hints == []


def test_hints_rise_to_level_three_each_after_two_more_minutes_and_nothing_else_reaches_the_newcomer(cast):
    waits = (10, 10, 10, 119, 1, 119, 1, 500)
    actors = cast(*(fails(number, seconds) for number, seconds in enumerate(waits, 1)), DONE)
    assert [hint.hint_level for hint in work(actors).hints] == [1, 2, 3]
    heard = [request.text.count("A colleague's hint") for request in actors.newcomer_requests]
    assert heard == [0, 0, 0, 1, 1, 2, 2, 3, 3]
    assert not any("PRIVATE" in request.text for request in actors.newcomer_requests)
    assert all("PRIVATE pitfall" in request.text for request in actors.expert_requests)


def test_repeating_a_failing_command_is_stuck_whatever_the_expert_calls_it(cast):
    run = work(cast(*(Do("exit 1", "progress", f"name {number}") for number in range(4)), DONE))
    assert [hint.hint_level for hint in run.hints] == [1]


def test_a_failed_review_is_returned_and_the_next_passes(cast):
    actors = cast(Do("touch a"), DONE, Do("echo title > a"), DONE, verdicts=["NOT_PASSED", "PASSED"])
    actors.inspections = ["wc -c a"]
    run = work(actors)
    assert [review.verdict for review in run.reviews] == ["NOT_PASSED", "PASSED"]
    assert (run.result, run.completion_review_attempts) == ("PASS", 2)
    assert "The file lacks a title." in actors.newcomer_requests[2].text
    assert "0 a" in actors.requests("verdict")[0].text and "wc -c" not in actors.newcomer_requests[-1].text


def test_the_newcomers_own_files_are_kept_within_the_caps_even_if_it_never_finishes(cast):
    write = "mkdir -p 'a b' node_modules; echo café > 'a b/it.txt'; touch node_modules/x; head -c 9 /dev/zero > bin"
    steps = Do(f"{write}; seq 99999 > long"), DONE, Do("echo mended > fix")
    run = work(cast(*steps), check="echo x > left-by-check; echo checked >> 'a b/it.txt'; false", max_steps=3)
    files = {file.path: file for file in run.work_files}
    assert run.result == "FAIL" and list(files) == ["bin", "fix", "long", "a b/it.txt"] and not run.more_work_files
    assert (files["a b/it.txt"].text, files["bin"].remark) == ("café\n", "9 bytes, not text")
    assert (len(files["long"].text), files["long"].remark) == (32_000, "588,888 bytes, only its start is kept")

    run = work(cast(Do("for n in $(seq 45); do seq 5000 > f$n; done"), DONE))
    assert (len(run.work_files), run.more_work_files) == (40, True)
    assert sum(len(file.text) for file in run.work_files) == 200_000


def test_the_expert_may_hold_a_hint_back_twice_and_says_whether_the_fact_is_in_the_docs(cast):
    def holding(*steps):
        actors = cast(*steps)
        answer, more = actors.server.respond, {"hold_back": True, "fact_in_docs": "no"}
        actors.server.respond = lambda asked: answer(asked) | (more if "hint" in asked.schema["properties"] else {})
        return work(actors, sdk=True), actors

    run, actors = holding(fails(1), fails(2), fails(3), Do("true", topic="sending"), DONE)
    assert (run.hints, len(run.held_hints), len(run.self_corrections)) == ([], 1, 1)
    assert not any("hint" in request.text for request in actors.newcomer_requests)
    schema = actors.requests("hint")[0].schema
    assert set(schema["required"]) == set(schema["properties"]) and "'default'" not in str(schema)

    run, _ = holding(*map(fails, range(1, 6)), DONE)
    assert (len(run.held_hints), [(hint.hint_level, hint.fact_in_docs) for hint in run.hints]) == (2, [(1, False)])


def test_the_expert_cannot_pass_work_that_fails_the_check(cast):
    run = work(cast(DONE), check="echo no file; test -f a", max_reviews=2)
    assert [review.issues for review in run.reviews] == [("The check failed: no file",)] * 2
    assert (run.result, run.stopped_because) == ("FAIL", "Reached the cap of 2 reviews.")


@pytest.mark.parametrize(
    ("limit", "said"),
    [({"max_steps": 2}, "2 steps"), ({"max_minutes": 1}, "1 minute"), ({"max_tokens": 1000}, "1,000 tokens")],
)
def test_a_cap_fails_the_run_and_keeps_its_record(cast, limit, said):
    run = work(cast(Do("date +%N", seconds=40)), **limit)
    assert (run.result, run.stopped_because) == ("FAIL", f"Reached the cap of {said}.")
    assert run.shell_steps and run.completed_at


def test_old_steps_are_dropped_to_fit_what_the_model_reads_but_a_hint_is_kept(cast):
    long = [Do(f"seq {number} 700") for number in (1, 2, 3)]
    actors = cast(fails(1), fails(2), fails(3), *long, DONE)
    answer, too_long = actors.server.respond, Fault(400, "This exceeds the model's maximum context length")
    actors.server.respond = lambda request: too_long if len(request.text) > 7000 else answer(request)
    assert work(actors, sdk=True).result == "PASS"
    last = actors.newcomer_requests[-1].text
    assert "Hint 1" in last and "exit 1" not in last and "no longer shown" in last


def test_a_model_failure_keeps_the_partial_record_without_a_verdict(cast):
    actors = cast(Do("echo one"), DONE)

    def break_the_server(run):
        if run.expert_observations:
            actors.server.fail(401)

    run = work(actors, on_change=break_the_server, sdk=True)
    assert run.passed is None and "key" in run.stopped_because
    assert run.shell_steps[0].output == "one"


def test_an_unreadable_reply_is_asked_for_again(cast):
    actors = cast(DONE)
    actors.server.reply("Certainly!", Fault("truncated"))
    assert work(actors, sdk=True).result == "PASS"


def test_cancel_stops_a_worker_whose_model_is_silent(cast):
    actors, control = cast(Do("echo one")), Control()

    def cancel_soon(request):
        threading.Thread(target=control.cancel).start()
        return Fault("silence")

    actors.server.reply(actors.server.respond, cancel_soon)
    run = work(actors, control=control, sdk=True)
    assert (run.passed, run.stopped_because, len(run.shell_steps)) == (None, "Cancelled.", 1)
