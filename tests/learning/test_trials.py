import json
import shlex
import sys
import threading

import pytest

from studio.actions.trials import importable, save_cases
from studio.errors import StudioError
from studio.jobs import Cancelled, Control
from studio.learning.trials.answers import AgentCommand, TrialSettings
from studio.learning.trials.cases import Case, read_cases
from studio.learning.trials.comparison import promotion_warning
from studio.learning.trials.scoring import contains
from studio.learning.trials.subjects import iterations_subject
from studio.review import Inbox
from studio.workspace.records import Verdict
from studio.workspace.trials import TrialStore
from tests.support.model_server import Fault
from tests.support.tokens import github_token

FORGET_FOOTINGS = {
    "file": "identity/experience/disciplines/structural.json",
    "action": "remove",
    "target": "Footing sizes are in the schedule on S-501; the plan gives only the mark.",
}


@pytest.fixture
def trial(sample, cli, model_server):
    """The model recites its prompt, so an answer contains whatever the agent knows."""
    model_server.respond = lambda request: request.instructions
    return lambda *arguments, **options: cli(
        sample, "trial", *arguments, *model_server.options("compatible"), **options
    )


def counts(result):
    return [result.data[outcome] for outcome in ("better", "worse", "same")]


def propose(sample, *updates):
    return Inbox(sample.open()).propose(json.dumps({"updates": updates}).encode()).id


@pytest.mark.parametrize(
    ("text", "phrase", "found"),
    [
        ("It is **8  Inches**.", "8 inches", True),
        ("It is 18 inches, or 2.8 inches.", "8 inches", False),
        ("Elevation 412.505", "412.50", False),
        ("It is 412.50.", "412.50", True),
        ("See the note.", "not", False),
        ("10’-6″ high", "10'-6\"", True),
        ("楼板厚8英寸。", "8英寸", True),
        ("Плита ТОЛЩЕ", "толще", True),
        ("run count --held", "--held", True),
    ],
)
def test_phrases_match_as_whole_words(text, phrase, found):
    assert contains(text, phrase) is found


def test_calls_are_counted_first_and_old_answers_are_cached(trial, model_server, sample):
    assert trial("archive-slab", "--dry-run").data == {"calls": 6}
    assert model_server.requests == []
    result = trial("archive-slab")
    assert counts(result) == [1, 0, 2]
    assert "This will make 6 calls" in result.err
    assert counts(trial("archive-slab")) == [1, 0, 2]
    assert len(model_server.requests) == 6
    assert trial("sewer-handoff", "--dry-run").data == {"calls": 3}
    assert trial("archive-slab", "--dry-run", "--repeats", "3").data == {"calls": 12}
    trial("archive-slab", "--fresh")
    assert len(model_server.requests) == 12
    assert sample.git("status", "--porcelain") == ""


def test_a_rejected_change_is_not_tried(trial, sample):
    inbox = Inbox(sample.open())
    proposal = inbox.get("archive-slab")
    inbox.set_verdicts(proposal, {proposal.changes[0].id: Verdict(state="rejected")})
    assert counts(trial("archive-slab")) == [0, 0, 3]


def test_a_regression_warns_and_is_kept_with_the_decision(trial, sample, cli):
    proposal = propose(sample, FORGET_FOOTINGS)
    assert counts(trial(proposal)) == [0, 1, 2]
    assert "footing F2" in cli(sample, "approve", proposal).err
    kept = Inbox(sample.open()).decisions()[-1].proposals[0].trial
    assert (kept.summary, kept.answered_by) == ("0 better, 1 worse, 2 same", "scripted")


def test_uncommitted_edits_are_tried_against_the_last_commit(trial, sample):
    path = FORGET_FOOTINGS["file"]
    sample.write({path: sample.read(path).replace("S-501", "another sheet")})
    assert counts(trial("outside")) == [0, 1, 2]


def test_a_rubric_is_model_judged_one_answer_at_a_time(trial, model_server):
    def respond(request):
        if request.schema:
            return {"justification": "It says so.", "meets_rubric": "halfway" in request.messages[0]}
        return request.instructions

    model_server.respond = respond
    assert "up to 4 calls: 2 to answer, 2 to judge" in trial("half-done", "--dry-run", json=False).out
    (case,) = trial("half-done").data["cases"]
    assert (case["outcome"], case["method"]) == ("better", "model-judged")
    assert case["before"][0]["notes"] == ["Model-judged, falls short: It says so."]
    assert "whole cents" in model_server.requests[0].instructions
    assert trial("half-done", "--dry-run").data == {"calls": 0}


def test_an_overruling_lasts_while_the_answers_do(trial, sample, model_server):
    trial("archive-slab")
    store = TrialStore(sample.open().private)
    store.save("archive-slab", store.load("archive-slab").overrule("archive-slab", "worse"))
    assert counts(trial("archive-slab")) == [0, 1, 2]
    model_server.respond = lambda request: "I do not know."
    assert counts(trial("archive-slab", "--fresh")) == [0, 0, 3]


def test_iterations_are_tried_and_a_loss_warns_in_either_direction(trial, sample):
    def warning(after, before=None):
        workspace = sample.open()
        return promotion_warning(workspace, iterations_subject(workspace.snapshot(), after, before))

    assert warning("iteration-2") == ""
    assert counts(trial("expert-knowledge/iteration-3", "--against", "iteration-2")) == [1, 0, 0]
    assert "consumer crashed" in warning("iteration-2")
    assert warning("iteration-3", "iteration-2") == ""
    assert counts(trial("expert-knowledge/iteration-1")) == [0, 1, 0]
    assert "consumer crashed" in warning("iteration-1")


def test_an_experts_lesson_is_tried_in_its_draft_and_its_regression_follows_it(trial, sample, cli):
    workspace = sample.open()
    save_cases(workspace, [Case(agent="expert-knowledge", question="Be brief.", must_not_contain=("early ack",))])
    assert counts(trial("cohort-d")) == [0, 1, 1]
    cli(sample, "approve", "cohort-d")
    warning = promotion_warning(workspace, iterations_subject(workspace.snapshot(), "iteration-4"))
    assert "Iteration 4 holds “Store first, acknowledge second”" in warning


def test_a_failed_trial_resumes_and_one_refusal_spoils_one_case(trial, model_server):
    model_server.reply("First.", "Second.", Fault(401))
    assert "API key" in trial("archive-slab").err
    assert trial("archive-slab", "--dry-run").data == {"calls": 4}
    model_server.reply(Fault("truncated"))
    result = trial("archive-slab")
    assert (counts(result), result.data["unscored"]) == ([0, 0, 2], 1)
    assert "cut off" in result.data["cases"][1]["problem"]


def test_secrets_stay_out_of_cases_and_results(trial, sample, model_server):
    model_server.respond = lambda request: f"Use {github_token()}"
    assert github_token() not in trial("archive-slab").out
    with pytest.raises(StudioError, match="secret"):
        save_cases(sample.open(), [Case(agent="billing", question=f"Is {github_token()} valid?")])


def test_unusable_requests_say_why(trial, sample, cli):
    lesson = {"file": "AGENTS.md", "action": "add", "value": "- Sweep up."}
    assert "no cases for AGENTS.md" in trial(propose(sample, lesson)).err
    assert "no pending proposal" in trial("nothing").err
    assert "is not an iteration" in trial("iteration-9").err
    assert "Name another iteration" in trial("iteration-3").err
    assert "between 1 and 20" in trial("archive-slab", "--repeats", "0").err
    assert "No agent command" in trial("archive-slab", "--own-agent").err
    assert "someone to answer" in cli(sample, "trial", "archive-slab").err


def test_one_bad_case_hides_no_other(sample):
    by_hand = '{"format": 1, "agent": "BILLING", "question": "Rate?", "must_contain": 10}'.encode("utf-16")
    files = {"a": "{", "b": '{"format": 2}', "c": '{"format": 1, "agent": "gone", "question": "?"}', "d": by_hand}
    sample.write({f".studio/cases/{name}.json": content for name, content in files.items()})
    snapshot = sample.open().snapshot()
    cases = read_cases(snapshot)
    assert cases.asking(snapshot.agent("billing"), "rate?").must_contain == ("10",)
    assert [("newer" in problem, "gone" in problem) for problem in cases.problems] == [(0, 0), (1, 0), (0, 1)]


def test_benchmark_queries_are_imported_once_with_what_was_missed(sample):
    sample.commit({"benchmarks/more.json": '[{"id": "q1", "query": "Never asked yet?", "expected_tools": []}]'})
    workspace = sample.open()
    agent = workspace.snapshot().agent("Site Clerk")
    cases = {case.question: case for case in importable(workspace, workspace.snapshot(), agent).cases}
    assert len(cases) == 6
    assert "five feet" in cases["Who connects the sewer at the building wall?"].rubric
    save_cases(workspace, list(cases.values()))
    assert importable(workspace, workspace.snapshot(), agent).cases == ()


def python_command(code):
    return f"{shlex.quote(sys.executable)} -X utf8 -c {shlex.quote(code)} {{prompt_file}}"


def test_the_users_own_agent_can_answer(sample, cli):
    recite = "import sys; print(sys.stdin.read(), open(sys.argv[1], encoding='utf-8').read())"
    TrialSettings.update(agent_command=python_command(recite))
    result = cli(sample, "trial", "archive-slab")
    assert counts(result) == [1, 0, 2]
    assert result.data["cases"][0]["after"][0]["text"].startswith("How thick is the slab")
    assert cli(sample, "trial", "half-done").data["unscored"] == 1


@pytest.mark.parametrize(
    ("command", "seconds", "cause"),
    [
        ("my-agent", 60, "needs {prompt_file}"),
        ("my-agent '{prompt_file}", 60, "cannot be read"),
        ("./no-such-agent {prompt_file}", 60, "could not start"),
        (python_command("raise SystemExit(3)"), 60, "exit status 3"),
        (python_command("pass"), 60, "no answer"),
        (python_command("import time; time.sleep(600)"), 1, "within 1 seconds"),
    ],
    ids=["no prompt", "open quote", "missing", "fails", "silent", "slow"],
)
def test_a_bad_agent_command_says_why(tmp_path, command, seconds, cause):
    with pytest.raises(StudioError) as raised:
        AgentCommand(command, tmp_path, seconds).answer("Prompt", "Question", Control())
    assert cause in raised.value.message


def test_cancel_ends_the_agent_command(tmp_path):
    control = Control()
    threading.Timer(0.1, control.cancel).start()
    with pytest.raises(Cancelled):
        AgentCommand(python_command("import time; time.sleep(600)"), tmp_path, 600).answer("", "", control)


def test_a_promotion_warns_and_keeps_its_trial(trial, sample, cli):
    trial("iteration-1")
    assert "consumer crashed" in cli(sample, "promote", "expert-knowledge/iteration-1").err
    assert Inbox(sample.open()).decisions()[-1].proposals[0].trial.count("worse") == 1


def test_a_trial_of_earlier_edits_is_not_kept_with_later_ones(trial, sample, cli):
    path = FORGET_FOOTINGS["file"]
    sample.write({path: sample.read(path).replace("S-501", "another sheet")})
    trial("outside")
    cli(sample, "reject", "outside")
    sample.write({"AGENTS.md": sample.read("AGENTS.md") + "- Sweep up.\n"})
    assert cli(sample, "approve", "outside").err == ""
    assert Inbox(sample.open()).decisions()[-1].proposals[0].trial is None
