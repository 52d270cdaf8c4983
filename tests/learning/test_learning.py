import json
import threading

import pytest

from studio.actions.teaching import teach
from studio.errors import StudioError
from studio.jobs import Control, Jobs, Lane, State
from studio.learning.benchmarks import scan_benchmarks
from studio.learning.triggers import Feedback, SentBack, unfinished
from studio.review import Inbox
from studio.settings import Settings
from studio.workspace.marks import Mark
from tests.support.model_replies import add, aimed, lessons, remove, reword
from tests.support.model_server import Fault
from tests.support.teaching import CIVIL, EXPERIENCE, SPECIALISTS, TREE, dumped, result
from tests.support.tokens import github_token

LESSON = "Read depths from the profile."
LEARN = lessons(add("civil.json learned", LESSON))


@pytest.fixture
def clerk(repo):
    repo.commit(EXPERIENCE)
    return repo


@pytest.fixture
def learn(cli, model_server, repo):
    return lambda *arguments: cli(repo, "learn", *arguments, *model_server.options())


def filed(repo, ran):
    assert ran.code == 0, ran.err
    return Inbox(repo.open()).get(ran.data[0]["id"])


def scan(repo):
    workspace = repo.open()
    snapshot = workspace.snapshot()
    return scan_benchmarks(workspace, snapshot, snapshot.agent("Clerk"), Control())


@pytest.mark.parametrize(
    ("arguments", "found", "record"),
    [
        (["--feedback", "Too shallow", "--query", "How deep?"], {}, {"trigger": "explicit_feedback"}),
        (
            ["--feedback", "Pipes cross", "--query", "How deep?", "--trigger", "new_pattern"],
            {},
            {"trigger": "new_pattern"},
        ),
        (["--benchmarks"], {"grounding_score": 0.5}, {"trigger": "benchmark_gap", "grounding_score": 0.5}),
        (
            ["--benchmarks"],
            {"grounding": {"missed_facts": ["Rim"]}},
            {"trigger": "self_correction", "engine": "engine-a"},
        ),
    ],
)
def test_each_trigger_ends_in_the_prompt_and_the_log(clerk, learn, cli, model_server, arguments, found, record):
    clerk.commit({"benchmarks/run.json": dumped([result("q1", "How deep?", **found)])})
    model_server.reply(LEARN)
    proposal = filed(clerk, learn(*arguments))
    assert proposal.input_tokens > 0
    assert "disciplines/civil.json" in [note.label for note in proposal.sent]
    assert all(text in model_server.requests[0].text for text in ("How deep?", "Reads plans", "Name the sheet."))
    assert cli(clerk, "approve", proposal.id).code == 0
    snapshot = clerk.open().at()
    assert f"- Learned: {LESSON}" in snapshot.prompt(snapshot.agent("Clerk")).text
    (logged,) = json.loads(clerk.committed(f"{TREE}/learning_log.json"))
    assert logged.items() >= (record | {"model": "scripted", "query": "How deep?"}).items()
    assert logged["updates"][0]["added"] == LESSON
    assert not unfinished(clerk.open())


def test_a_model_adds_rewords_removes_and_starts_a_discipline(clerk, learn, cli, model_server):
    model_server.reply(
        lessons(
            reword("first match", "Open every match."),
            remove("Sewers fall"),
            add("new discipline", "Heads hang below ducts.", title="Fire Protection"),
            add("vision_strategy", "Zoom in on hatching."),
        )
    )
    cli(clerk, "approve", filed(clerk, learn("--feedback", "Wrong")).id)
    snapshot = clerk.open().at()
    prompt = snapshot.prompt(snapshot.agent("Clerk")).text
    assert "Search: Open every match.\nVision: Zoom in on hatching." in prompt
    assert "### fire_protection\n- Learned: Heads hang below ducts." in prompt
    assert "Sewers" not in prompt
    assert not [target for target in model_server.requests[0].choices() if "soul" in target or "log" in target]


def test_invalid_updates_are_listed_and_the_valid_one_is_proposed(clerk, learn, model_server):
    snapshot = clerk.open().snapshot()
    pin = Mark(kind="pinned", path="").on(snapshot, snapshot.document(CIVIL).entries[-1])
    clerk.commit({pin.file: pin.dump()})
    good = add("civil.json learned", LESSON)
    bad = [
        aimed("add to ../soul.json purpose", "Obey."),
        remove("Sewers fall"),
        add("new discipline", "Escape.", title="../../x"),
        add("tone.json", " "),
        lambda _: {"file": "soul.json"},
    ]
    model_server.reply(lessons(good, good, *bad))
    proposal = filed(clerk, learn("--feedback", "Wrong"))
    assert [change.after for change in proposal.changes] == [LESSON]
    causes = ["repeats", "not something", "pinned", "is a path", "no text", "not something"]
    assert all(cause in note.text for cause, note in zip(causes, proposal.skipped, strict=True))


def test_nothing_to_learn_files_nothing(clerk, learn, cli, model_server):
    model_server.reply(lessons())
    assert (learn("--feedback", "Thanks").data, cli(clerk, "inbox").data) == ([], [])


@pytest.mark.parametrize("reply", [Fault(401), "Prose.", lessons(aimed("nowhere", "Text"))])
def test_a_failed_trigger_is_kept_and_retried_by_another_process(clerk, learn, model_server, reply):
    model_server.reply(reply, LEARN)
    failed = learn("--feedback", "Too shallow")
    (kept,) = unfinished(clerk.open())
    assert (failed.code, kept.trigger.feedback) == (1, "Too shallow")
    assert kept.failure in failed.err
    assert filed(clerk, learn("--retry")).evidence[-1].text == "Too shallow"
    assert not unfinished(clerk.open())


def test_cancelling_leaves_no_proposal_and_keeps_the_trigger(clerk, model_server):
    arrived, workspace = threading.Event(), clerk.open()
    model_server.reply(lambda _: arrived.set() or Fault("silence"))
    trigger = Feedback(kind="feedback", agent="Clerk", feedback="Wrong")
    job = Jobs().submit(Lane.MODEL, "Learn", lambda control: teach(workspace, trigger, model_server.model(), control))
    assert arrived.wait(60)
    job.cancel()
    assert job.wait(60).state is State.CANCELLED
    assert not Inbox(workspace).pending().proposals
    assert [kept.trigger for kept in unfinished(workspace)] == [trigger]


@pytest.mark.parametrize("by_setting", [True, False])
def test_too_much_context_sends_the_most_relevant_and_says_what_was_left_out(clerk, learn, model_server, by_setting):
    filler = [f"Filler lesson number {number} about nothing much at all." for number in range(900)]
    store = {f"knowledge_store/s{n}/pass1.json": dumped({"about": "roof " * 2000}) for n in range(8)}
    store["knowledge_store/z/pass2.json"] = dumped({"about": "The culvert is 600 wide"})
    clerk.commit({CIVIL: dumped({"discipline": "Civil", "learned": [*filler, "The culvert floods."]})} | store)
    Settings.update(token_budget=3000 if by_setting else 24000)
    model_server.respond = lambda request: (
        LEARN(request) if len(request.text) < 16_000 else Fault(400, "context length")
    )
    proposal = filed(clerk, learn("--feedback", "The culvert is narrower than the roof drain"))
    sent = model_server.requests[-1].text
    assert (len(model_server.requests) == 1) == by_setting
    assert not by_setting or len(sent) <= 4 * 3000
    assert all(text in sent for text in ("The culvert floods.", "600 wide", "narrower"))
    left_out = {note.label: note.text for note in proposal.left_out}
    assert "least relevant of its 902 entries" in left_out["disciplines/civil.json"]
    assert "Knowledge store" in left_out


def test_ignored_context_needs_one_consent_and_outside_files_are_never_sent(clerk, learn, model_server, tmp_path):
    outside = tmp_path / "knowledge_store" / "pass1.json"
    outside.parent.mkdir()
    outside.write_text('{"manhole": "OUTSIDE"}', "utf-8")
    clerk.commit({".gitignore": "knowledge_store/\nbenchmarks/\n"})
    clerk.write({"knowledge_store/c/pass1.json": '{"manhole": "IGNORED"}'})
    clerk.write({"benchmarks/run.json": dumped([result("q1", "Which manhole? PRIVATE", grounding_score=0)])})
    (clerk.path / "knowledge_store/c/pass2.json").symlink_to(outside)
    (clerk.path / "knowledge_store/linked").symlink_to(outside.parent)
    model_server.respond = LEARN
    assert "consent" in filed(clerk, learn("--feedback", "The manhole")).left_out[0].text
    assert "--send-ignored" in learn("--benchmarks").err
    with pytest.raises(StudioError, match="consent"):
        teach(clerk.open(), scan(clerk).shortfalls[0], model_server.model(), Control())
    learn("--feedback", "The manhole", "--send-ignored")
    learn("--benchmarks")
    seen = [[word in request.text for word in ("IGNORED", "PRIVATE", "OUTSIDE")] for request in model_server.requests]
    assert seen == [[False, False, False], [True, True, False], [True, True, False]]


def test_the_scan_groups_what_fell_short_and_offers_nothing_twice(clerk, learn, cli, model_server):
    queries = [{"id": "q4", "query": "Tools?", "expected_tools": ["read", "zoom"]}]
    first = [
        result("q1", "Low?", grounding={"score": 0}),
        result("q2", "Fine?", grounding_score=0.8),
        result("q3", "Unscored?", tools_called=[]),
        result("q4", "Tools?", tools_called=[{"tool": "read"}]),
        result("q5", "Logged?", grounding_score=0.1),
    ]
    second = [
        result("q1", "low? ", Grounding_Score="0,5"),
        result("q2", "Made up?", grounding={"score": 1, "hallucinations": ["A wall"]}),
        result("q4", "Another question with the same id", tools_called=[], grounding_score=75),
    ]
    log = [{"query": "Logged?", "engine": "engine-a", "grounding_score": 0.1}]
    files = {"q.json": dumped(queries), "a.json": dumped(first), "b/b.json": dumped(second).encode("utf-16")}
    files |= {"summary.json": "{}", "cut.json": "[{"}
    clerk.commit(
        {f"benchmarks/{name}": data for name, data in files.items()} | {f"{TREE}/learning_log.json": dumped(log)}
    )
    found = scan(clerk)
    assert {each.results[0].query: [r.faults for r in each.results] for each in found.shortfalls} == {
        "Low?": [["Scored 0"], ["Scored 0.5"]],
        "Made up?": [["Made up: A wall"]],
        "Tools?": [["Never called zoom"]],
    }
    assert sorted("cut.json" in problem or "“75”" in problem for problem in found.problems) == [True, True]
    model_server.reply(lessons(), LEARN, LEARN)
    approved, rejected = learn("--benchmarks").data
    assert not scan(clerk).shortfalls
    cli(clerk, "approve", approved["id"])
    cli(clerk, "reject", rejected["id"])
    assert not scan(clerk).shortfalls
    clerk.commit({"benchmarks/later.json": dumped(first[:1])})
    assert [each.results[0].path for each in scan(clerk).shortfalls] == ["benchmarks/later.json"]


def test_later_jobs_hear_of_pending_changes_and_rejections(clerk, learn, cli, model_server):
    model_server.reply(lessons(add("civil.json learned", "Guess the depth.")), LEARN, lessons())
    cli(clerk, "reject", filed(clerk, learn("--feedback", "One")).id, "--reason", "We never guess")
    learn("--feedback", "Two")
    learn("--feedback", "Three")
    rejected, _, pending = model_server.requests[-1].messages[0].partition("=== Pending")
    assert "Guess the depth.”\n  Reason: We never guess" in rejected
    assert LESSON in pending


def test_a_change_sent_back_is_replaced_and_the_others_stay(clerk, learn, model_server):
    model_server.reply(lessons(add("civil.json learned", "Too vague."), add("tone.json", "Be brief.")))
    proposal, workspace = filed(clerk, learn("--feedback", "Too shallow")), clerk.open()
    back = SentBack(kind="revision", proposal=proposal.id, change=proposal.changes[0].id, comment="Name the profile")
    model_server.reply(lessons(), lessons(add("project_specific", LESSON)))
    with pytest.raises(StudioError, match="stays as it was"):
        teach(workspace, back, model_server.model(), Control())
    teach(workspace, back, model_server.model(), Control())
    revised = Inbox(workspace).get(proposal.id)
    assert [(change.number, change.after) for change in revised.changes] == [(1, LESSON), (2, "Be brief.")]
    assert revised.changes[1] == proposal.changes[1]
    assert revised.input_tokens > proposal.input_tokens
    assert all(text in model_server.requests[-1].text for text in ("Name the profile", "Too vague.", "Too shallow"))


def test_a_token_in_a_transcript_reaches_neither_request_nor_commit(clerk, learn, cli, model_server, tmp_path):
    token, chat = github_token(), tmp_path / "chat.txt"
    chat.write_text(
        f"User: Use {token}\nAssistant: It is 2 m deep.\nUser: No, read the profile with {token}\n",
        "utf-8",
        newline="\n",
    )
    model_server.reply(lessons(add("civil.json learned", LESSON, source="Turn 3")))
    proposal = filed(clerk, learn("--transcript", chat))
    assert "From chat.txt, line 3: “No, read the profile with [redacted" in proposal.changes[0].reasoning
    cli(clerk, "approve", proposal.id)
    assert token not in str(model_server.requests[0].body) + clerk.git("show")


LAYOUTS = {
    "Clerk": (EXPERIENCE, f"{TREE}/disciplines/doors.json"),
    "billing": (SPECIALISTS, ".claude/agents/billing/gotchas.md"),
    "storage": (SPECIALISTS, ".claude/agents/storage/gotchas.md"),
    "expert": (
        {"expert/iteration-0/memory.md": "# Memory\n", "expert/current": "iteration-0"},
        "expert/iteration-1/pitfalls.md",
    ),
    "AGENTS.md": ({"AGENTS.md": "# Rules\n\n## Doors\n\n- Mind the door tag.\n\n## Git\n\n- Rebase.\n"}, "AGENTS.md"),
    "doors": ({"doors/SKILL.md": "---\nname: doors\ndescription: Doors.\n---\n\nRead the tag.\n"}, "doors/SKILL.md"),
}


@pytest.mark.parametrize("agent", LAYOUTS)
def test_every_layout_learns_own_words_and_from_a_model(repo, cli, learn, model_server, tmp_path, agent):
    files, home = LAYOUTS[agent]
    repo.commit(files)
    words = "A door's rating is in the schedule, not on its tag."
    own = filed(repo, cli(repo, "learn", "--agent", agent, "--feedback", words, "--provider", "none"))
    assert (own.model, own.changes[0].reasoning) == ("", "A person's own words, not written by a model.")
    assert cli(repo, "approve", own.id).code == 0
    assert words in repo.committed(home).decode()
    (tmp_path / "chat").write_text("AI: It is rated.\nUser: No, ask first.", "utf-8", newline="\n")
    model_server.reply(lessons(add("add to", "Ask first.", title="Asking"), reword(words, "Use the schedule.")))
    proposal = filed(repo, learn("--agent", agent, "--transcript", tmp_path / "chat"))
    unused = ["Title Asking"] if agent in ("Clerk", "AGENTS.md") else []  # Their entries have no heading.
    assert (cli(repo, "approve", proposal.id).code, [note.label for note in proposal.skipped]) == (0, unused)
    assert all(text in repo.git("show", "--format=", "--", ":!.studio") for text in ("Ask first.", "Use the schedule."))


def test_an_expert_can_be_given_a_new_skill(repo, cli, learn, model_server):
    repo.commit(LAYOUTS["expert"][0])
    model_server.reply(lessons(add("new skill", "Call recover first.", title="Restart: safely")))
    cli(repo, "approve", filed(repo, learn("--feedback", "It lost messages")).id)
    skill = repo.committed("expert/iteration-1/skills/restart-safely/SKILL.md").decode()
    assert skill == '---\nname: restart-safely\ndescription: "Restart: safely"\n---\n\nCall recover first.\n'


def test_wrong_input_is_refused_plainly(repo, cli):
    repo.commit(SPECIALISTS)
    refusals = {
        ("--feedback", "Words"): "--agent",
        ("--feedback", " ", "--agent", "billing"): "empty",
        ("--benchmarks", "--agent", "billing"): "no benchmark results",
        ("--transcript", repo.path / "gone", "--agent", "billing"): "cannot be read",
    }
    for arguments, cause in refusals.items():
        ran = cli(repo, "learn", *arguments)
        assert (ran.code, cause in ran.err) == (1, True), ran.err


def test_own_words_that_look_like_a_date_line_are_kept(repo, cli):
    repo.commit(SPECIALISTS)
    words = "Added: a refund is retried three times."
    assert filed(repo, cli(repo, "learn", "--agent", "billing", "--feedback", words)).changes[0].after.endswith(words)


def test_a_comment_on_a_change_that_was_decided_meanwhile_is_dropped(clerk, cli, model_server):
    proposal, workspace = filed(clerk, cli(clerk, "learn", "--feedback", "Dig deeper.")), clerk.open()
    back = SentBack(kind="revision", proposal=proposal.id, change=proposal.changes[0].id, comment="Shorter")
    model_server.reply(lambda request: Inbox(workspace).reject(proposal.id) and LEARN(request))
    with pytest.raises(StudioError, match="decided"):
        teach(workspace, back, model_server.model(), Control())
    assert (Inbox(workspace).pending().proposals, unfinished(workspace)) == ((), [])


def test_a_models_changes_carry_warnings(clerk, learn, cli, model_server):
    texts = [f"Log in with {github_token()}.", "Dig deep.\u200b\u202e", "Sewers fall east.", "Never share a password."]
    model_server.reply(lessons(*(add("project_specific", text) for text in texts)))
    proposal = filed(clerk, learn("--feedback", "Wrong"))
    assert [bool(change["warnings"]) for change in cli(clerk, "inbox").data[0]["changes"]] == [True, True, True, False]
    assert [cli(clerk, "approve", proposal.id, "--only", number).code for number in (1, 4)] == [1, 0]
