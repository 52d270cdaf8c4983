import io
import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from studio.actions import hook_events
from studio.cli import main
from studio.workspace.usage import last_asked, lesson_counts
from tests.support.planted import GOTCHAS, billing, gotchas, lesson

REFUND = "A refund arrived before its charge"


@pytest.fixture
def hook(repo, monkeypatch, capsys):
    """Gives what is added to the agent's context."""

    def run(*arguments, typed=None, **event):
        typed = json.dumps({"cwd": str(repo.path)} | event).encode() if typed is None else typed
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed), "utf-8"))
        assert main(["hook", *map(str, arguments or ["claude"])]) == 0
        out = capsys.readouterr().out
        return json.loads(out)["hookSpecificOutput"]["additionalContext"] if out else ""

    return run


def titles(text):
    return re.findall(r"## Gotcha: (.*)", text)


def test_a_message_gets_what_fits_once_in_a_conversation(repo, hook):
    repo.commit(billing())
    assert hook(prompt="What shall I cook for the service on Sunday?", session_id="a") == ""
    assert hook(prompt=f"<task-notification>{REFUND}</task-notification>") == ""
    assert list(last_asked(repo.open())) == ["claude"]
    assert titles(hook(prompt=REFUND, session_id="a", cwd=str(repo.path / "src"))) == ["Refund order"]
    assert hook(prompt=REFUND, session_id="a") == ""
    assert titles(hook("gemini", prompt=REFUND, session_id="b", hook_event_name="BeforeAgent")) == ["Refund order"]
    hook(hook_event_name="SessionStart", source="compact", session_id="a")
    assert titles(hook(prompt=REFUND, session_id="a")) == ["Refund order"]
    assert [each.served for each in lesson_counts(repo.open()).values()] == [3]
    assert len(titles(hook(prompt="Tidy up src/ledger.py"))) == 3


def test_a_specialist_gets_its_own_within_the_size_limit(repo, hook):
    many = [lesson(f"Filler {number}", f"Ledger rule {number}. " + "Mind the gap. " * 30) for number in range(70)]
    repo.commit(billing(*many, lesson("Zebra", "Zebras kick.")) | {"AGENTS.md": "- Zebras are striped.\n"})
    call = {"subagent_type": "billing", "prompt": "Feed the zebras"}
    assert hook(hook_event_name="PreToolUse", session_id="a", tool_input=call) == ""
    given = hook(hook_event_name="SubagentStart", session_id="a", agent_id="1", agent_type="billing")
    assert titles(given)[:2] == ["Zebra", "Refund order"]
    assert 8_000 < len(given) < 10_000
    assert "striped" not in given
    assert hook(hook_event_name="SubagentStart", session_id="a", agent_id="2", agent_type="Explore") == ""


def test_what_the_tool_loads_by_itself_is_left_out(repo, hook, tmp_path):
    rule = "- A refund needs its charge, says {}.\n"
    repo.commit({name: rule.format(name) for name in ("CLAUDE.md", "AGENTS.md", "web/CLAUDE.md")})

    def sources(tool, folder, *more):
        return sorted(re.findall(r"says (\S+)\.", hook(tool, *more, prompt=REFUND, cwd=str(folder))))

    assert sources("claude", repo.path) == ["AGENTS.md", "web/CLAUDE.md"]
    assert sources("claude", repo.path / "web") == ["AGENTS.md"]
    assert sources("codex", repo.path) == ["CLAUDE.md", "web/CLAUDE.md"]
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    repo.commit({"CLAUDE.md": rule.format("CLAUDE.md") + rule.format("newer")})
    assert sources("claude", tmp_path / "linked/web") == ["AGENTS.md"]
    assert sources("claude", tmp_path / "linked/web", "-C", repo.path) == ["AGENTS.md", "newer"]
    assert sources("claude", tmp_path, "-C", repo.path) == []


def test_nothing_fails_the_message(repo, hook, tmp_path, monkeypatch):
    repo.commit(billing())
    for typed in (b"", b"[]", b"\xff{", b"[" * 99_999, b'{"prompt": 3, "cwd": 4}', b'{"cwd": "\\u0000"}'):
        assert hook("claude", "-C", repo.path, typed=typed) == ""
    for arguments in (["--nonsense"], ["vi"], ["claude", "--agent", "nobody"], ["claude", "-C", tmp_path / "gone"]):
        assert hook(*arguments, prompt=REFUND) == ""
    assert hook(prompt=REFUND, cwd=str(tmp_path)) == ""
    assert titles(hook(prompt=f"{REFUND} {'blah ' * 500_000}")) == ["Refund order"]
    for file in ("usage.sqlite", "given.sqlite"):
        (repo.path / ".git/studio" / file).write_text("rubbish" * 99, "utf-8")
    assert titles(hook(prompt=REFUND, session_id="a")) == ["Refund order"]

    repo.commit({GOTCHAS: gotchas(lesson("Zebra", "Zebras kick."))})
    (repo.path / ".git/index.lock").touch()
    monkeypatch.setattr(hook_events, "_READING_SECONDS", 0.5)
    [index] = (repo.path / ".git/studio").glob("lessons-*.sqlite")
    with repo.open().repository.lock(), closing(sqlite3.connect(index)) as database:
        database.execute("BEGIN EXCLUSIVE")
        assert titles(hook(prompt="Do zebras kick?")) == ["Zebra"]


def test_eight_agents_ask_at_once_before_there_is_an_index(repo):
    repo.commit(billing())
    event = repo.path.parent / "event.json"
    event.write_text(json.dumps({"prompt": REFUND, "cwd": str(repo.path)}), "utf-8")
    hooks = []
    for _ in range(8):
        with event.open("rb") as typed:
            command = [sys.executable, "-m", "studio", "hook", "claude"]
            hooks.append(subprocess.Popen(command, stdin=typed, stdout=subprocess.PIPE, encoding="utf-8"))
    assert [(each.communicate()[0].count("## Gotcha: Refund order"), each.returncode) for each in hooks] == [(1, 0)] * 8
