"""What a model is given of a conversation, of a task's story and of benchmark results."""

import re

import pytest

from studio.actions.conversations import ReadConversations, allow_looking, mark_handled, new_conversations
from studio.jobs import Control
from studio.learning.benchmark_results import BenchmarkResult
from studio.learning.corrections import find_corrections
from studio.learning.places import ranked_places
from studio.learning.story import diff_story
from studio.learning.task_diff import FileDiff
from studio.learning.triggers import unfinished
from studio.review import Inbox
from studio.settings import Settings
from tests.support.conversations import as_lines, claude_records, save_conversation
from tests.support.model_replies import add, lessons
from tests.support.model_server import Fault
from tests.support.teaching import EXPERIENCE, GOTCHAS, SPECIALISTS, TREE, dumped, gotcha, result

POLITE = "Peut-être que le profil donne une autre profondeur ?"
BROKE = "bash: survey: command not found"


@pytest.fixture
def run(repo, cli, model_server):
    return lambda *words: cli(repo, *words, *model_server.options())


def turn_with(request, words):
    turns = re.findall(r"^=== (Turn \d+): [^\n]*\n(.*?)(?=^===|\Z)", request.messages[0], re.M | re.S)
    return next((name for name, text in turns if words in text), None)


def citing(*said):
    def reply(request):
        found = [(words, turn) for words in said if (turn := turn_with(request, words))]
        return lessons(*(add("civil.json learned", f"About {words}", source=turn) for words, turn in found))(request)

    return reply


def long_chat(folder):
    records = []
    for number in range(12):
        records += [{"role": "user", "content": f"Sheet {number}?"}, {"role": "assistant", "content": "Deep. " * 250}]
    records[8]["content"] = "Voici le contexte. " * 80 + f"\n\n{POLITE}\n\n" + "Et la suite. " * 80
    records.append({"role": "user", "content": [{"type": "tool_result", "is_error": True, "content": BROKE}]})
    (folder / "chat.jsonl").write_bytes(as_lines(records))
    return folder / "chat.jsonl"


def test_a_long_conversation_is_read_in_pieces_under_a_cap_and_quoted_in_place(repo, run, model_server, tmp_path):
    repo.commit(EXPERIENCE)
    chat = long_chat(tmp_path)
    assert not find_corrections(chat, Control()).corrections
    Settings.update(token_budget=6_000)
    calls = run("learn", "--transcript", chat, "--estimate").data["calls"]
    assert calls > 2 and not model_server.requests
    model_server.respond = citing(POLITE, BROKE)
    capped = run("learn", "--transcript", chat, "--max-tokens", "6000")
    assert "would pass the cap" in capped.err and 0 < len(model_server.requests) < calls
    assert len(unfinished(repo.open())) == calls - len(model_server.requests)
    run("learn", "--retry")
    assert len(model_server.requests) == calls
    assert all(any(f"Sheet {n}?" in each.text for each in model_server.requests) for n in range(12) if n != 4)
    reasons = {c.after: c.reasoning for each in Inbox(repo.open()).pending().proposals for c in each.changes}
    assert re.search(f"line 9: “.*{re.escape(POLITE)}", reasons[f"About {POLITE}"], re.S)
    assert reasons[f"About {BROKE}"].endswith(f"line 25, where a tool failed: “{BROKE}”")


def test_a_model_that_reads_less_than_the_setting_still_sees_every_turn(repo, run, model_server, tmp_path):
    repo.commit(EXPERIENCE)
    too_long, reply = Fault(400, "This model's maximum context length is 3000 tokens"), citing(POLITE, BROKE)
    model_server.respond = lambda request: too_long if len(request.text) > 14_000 else reply(request)
    (filed,) = run("learn", "--transcript", long_chat(tmp_path)).data
    proposal = Inbox(repo.open()).get(filed["id"])
    assert [change.after for change in proposal.changes] == [f"About {POLITE}", f"About {BROKE}"]
    assert not [note for note in proposal.left_out if note.label.startswith("Turn")]


def test_each_tools_failures_are_found_and_its_successes_are_not():
    def codex(output):
        return {"type": "response_item", "payload": {"type": "function_call_output", "output": output}}

    def gemini(status, **response):
        call = {"name": "shell", "status": status, "result": [{"functionResponse": {"response": response}}]}
        return {"type": "gemini", "content": "", "toolCalls": [call]}

    def claude(text, failed, **flags):
        block = {"type": "tool_result", "is_error": failed, "content": [{"type": "text", "text": text}]}
        return {"type": "user", "message": {"role": "user", "content": [block]}, **flags}

    records = [
        {"role": "user", "content": "Go."},
        *(codex(f"Wall time: 1\nProcess exited with code {code}\nOutput:\ncodex {code}") for code in (0, 2)),
        gemini("success", output="Fine"),
        gemini("error", error="gemini broke"),
        claude("Error handling is in errors.py", False),
        claude("claude broke", True),
        claude("a subagent's", True, isSidechain=True),
        {"role": "tool", "content": "Error: chat broke"},
    ]
    found = find_corrections(as_lines(records), Control()).passages
    failures = [each.text.rpartition("\n")[2] for each in found if each.speaker == "failure"]
    assert failures == ["codex 2", "gemini broke", "claude broke", "Error: chat broke"]


def test_a_reflection_gets_the_findings_the_conversation_and_whole_code(repo, run, model_server, tmp_path):
    crowded = "# Gotchas\n\n" + "\n".join(gotcha(f"Number {number}", "So it is.") for number in range(40))
    repo.commit(SPECIALISTS | {GOTCHAS: crowded})
    filler = "".join(f"## Checked {number}\n\n{'All is well here. ' * 60}\n\n" for number in range(12))
    reviews = {f"docs/reviews/{n}.md": f"# Review\n\n{filler}## Findings\n\nTrap number {n}.\n" for n in range(10)}
    repo.commit(reviews | {"pay/ledger.py": "".join(f"RATE_{number} = {number}\n" for number in range(500))})
    model_server.reply(lessons(add("gotchas.md", "Mind the rates.", title="Rates")))
    run("reflect", "--agent", "billing", "--task", "Rates", "--range", "HEAD", "--transcript", long_chat(tmp_path))
    (request,) = model_server.requests  # The file was over its budget already, so nobody asks to make room.
    wanted = [POLITE, BROKE, "+RATE_499 = 499", *(f"Trap number {number}." for number in range(10))]
    assert [text for text in wanted if text not in request.text] == []
    assert len(request.text) < 4 * Settings.load().token_budget


def test_a_diff_too_long_to_send_keeps_its_change_and_not_its_imports():
    imports = "".join(f"+import module_{number}\n" for number in range(400))
    patch = f"--- a/pay.py\n+++ b/pay.py\n@@ -1 +1 @@\n{imports}@@ -900 +1300 @@\n-RETRIES = 0\n+RETRIES = 3"
    packed = diff_story("Retry", [FileDiff(path="pay.py", patch=patch)]).within(300)
    assert packed.text.endswith("-RETRIES = 0\n+RETRIES = 3") and packed.tokens <= 300
    assert [note.label for note in packed.left_out] == ["Diff of pay.py"]


def test_failures_with_one_cause_are_seen_together_and_give_one_lesson(repo, run, model_server):
    results = [result(f"q{n}", f"Depth {n}?", tools_called=["search"], expected_tools=["read"]) for n in range(3)]
    repo.commit(EXPERIENCE | {"benchmarks/run.json": dumped(results)})
    model_server.reply(lessons(add("civil.json learned", "Read the sheet that a search finds.")))
    (filed,) = run("learn", "--benchmarks").data
    (request,) = model_server.requests
    assert "one cause get one lesson" in request.text
    asked = [note.text for note in Inbox(repo.open()).get(filed["id"]).evidence if note.label == "Asked"]
    assert asked == ["Depth 0?", "Depth 1?", "Depth 2?"] and all(query in request.text for query in asked)
    assert run("learn", "--benchmarks").data == []
    unscored, passed = (BenchmarkResult(key="", path="", query="?", score=score).describe(99) for score in (None, 1))
    assert "Not scored" in unscored and "No fault" not in unscored and "No fault" in passed


def test_a_conversation_that_goes_on_is_read_only_from_where_it_was_left(repo, isolated_user):
    repo.commit({"CLAUDE.md": "- Be brief.\n"})
    workspace, records = repo.open(), claude_records(repo.path)
    allow_looking(workspace, True)
    save_conversation(isolated_user, "claude", repo.path, records)
    mark_handled(workspace, new_conversations(workspace, ReadConversations(), Control()).listed)
    later = records[-1] | {"message": {"role": "user", "content": POLITE}}
    save_conversation(isolated_user, "claude", repo.path, [*records, records[-2], later])
    (new,) = new_conversations(workspace, ReadConversations(), Control()).listed
    assert [each.text for each in new.found.passages] == ["Done.", POLITE]


def test_a_trial_without_the_users_agent_says_that_it_cannot_test_tools(sample, cli, model_server):
    proposal = next(each for each in Inbox(sample.open()).pending().proposals if each.origin == "feedback")
    assert (
        "cannot test how the agent uses them"
        in cli(sample, "trial", proposal.id, "--dry-run", *model_server.options()).err
    )


def test_a_lesson_about_manner_goes_to_tone(repo):
    repo.commit(EXPERIENCE)
    snapshot = repo.open().snapshot()
    for words, file in {
        "Keep answers short": "tone.json",
        "Be more concise about manhole inverts.": "tone.json",
        "Don't apologise so much": "tone.json",
        "Short sewers fall east too.": "disciplines/civil.json",
    }.items():
        assert ranked_places(snapshot, snapshot.agent("Clerk"), words)[0].path == f"{TREE}/{file}"
