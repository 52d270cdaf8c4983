"""Claude Code and Codex as the model. Each stand-in prints what the real program printed, cut to what is read."""

import json
import os
import threading

import psutil
import pytest
from pydantic import BaseModel

from studio.jobs import Cancelled, Control
from studio.llm import Failure, Message, Model, ModelChoice, ModelError, Usage
from studio.settings import Settings
from tests.support.programs import write_program
from tests.support.tokens import github_token

STAND_IN = """
import json, os, sys, time
if sys.argv[1:3] == ["mcp", "list"]:
    sys.exit(print(json.dumps([{{"name": "team.docs"}}], indent=2)))
seen = dict(words=sys.argv[1:], typed=sys.stdin.read(), files=os.listdir(), id=os.getpid(), env=dict(os.environ))
with open({report!r} + "~", "w", encoding="utf-8") as file:
    json.dump(seen, file)
os.replace({report!r} + "~", {report!r})
time.sleep({seconds})
for event in {events!r}:
    print(json.dumps(event))
"""
CLAUDE = {"type": "result", "structured_output": {"name": "red"}, "usage": {"input_tokens": 2, "output_tokens": 3}}
CODEX = [
    {"type": "item.completed", "item": {"type": "error", "message": "Model metadata not found."}},
    {"type": "item.completed", "item": {"type": "agent_message", "text": '{"name": "red"}'}},
    {"type": "turn.completed", "usage": {"input_tokens": 2, "output_tokens": 3}},
]


class Colour(BaseModel):
    name: str


@pytest.fixture
def install(tmp_path, monkeypatch):
    def program(name, *events, seconds=0):
        report = tmp_path / "seen.json"
        write_program(tmp_path / name, STAND_IN.format(report=str(report), events=events, seconds=seconds))
        return lambda: report.exists() and json.loads(report.read_text("utf-8"))

    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    return program


def ask(provider, text="Which?", control=None):
    return Model(ModelChoice(provider)).ask("Name a colour.", [Message("user", text)], Colour, control or Control())


@pytest.mark.parametrize(
    ("provider", "events", "wanted"),
    [
        ("claude", [CLAUDE], ["--safe-mode", "--strict-mcp-config", "--no-session-persistence", "--tools  --"]),
        (
            "codex",
            CODEX,
            ["--ephemeral", "features.shell_tool=false", "features.hooks=false", '"team.docs"={enabled=false}'],
        ),
    ],
)
def test_it_answers_from_an_empty_folder_with_its_tools_off(install, provider, events, wanted):
    seen = install(provider, *events)
    reply = ask(provider, f"--help @~/.ssh/id_rsa {github_token()}")
    assert (reply.value.name, reply.usage, seen()["files"]) == ("red", Usage(2, 3), [])
    assert [words for words in wanted if words not in " ".join(seen()["words"])] == []
    assert seen()["typed"].startswith("--help @~/.ssh/id_rsa [redacted")
    assert provider == "codex" or seen()["env"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] == "1"


@pytest.mark.parametrize(
    ("provider", "event", "kind", "words"),
    [
        (
            "claude",
            {"type": "result", "is_error": True, "result": "Not logged in · Please run /login"},
            Failure.SIGNED_OUT,
            "sign in",
        ),
        ("claude", {"type": "result", "is_error": True, "result": "Prompt is too long"}, Failure.TOO_LONG, "longer"),
        (
            "codex",
            {"type": "turn.failed", "error": {"message": "You've hit your usage limit."}},
            Failure.PROGRAM_FAILED,
            "usage limit",
        ),
    ],
)
def test_its_failures_are_named(install, provider, event, kind, words):
    with pytest.raises(ModelError, match="was not found"):
        ask(provider)
    install(provider, event)
    with pytest.raises(ModelError, match=words) as caught:
        ask(provider)
    assert caught.value.kind is kind


def test_cancel_ends_the_program(install):
    seen, control = install("claude", CLAUDE, seconds=600), Control()

    def cancel_once_started():
        while not seen():
            threading.Event().wait(0.01)
        control.cancel()

    threading.Thread(target=cancel_once_started, daemon=True).start()
    with pytest.raises(Cancelled):
        ask("claude", control=control)
    assert not psutil.pid_exists(seen()["id"])


def test_an_installed_agent_is_offered(install, repo, cli):
    repo.commit({"AGENTS.md": "- Rest.\n"})
    install("codex", *CODEX)
    assert "Codex is installed, and needs no key: --provider codex" in cli(repo, "tidy", "--agent", "AGENTS.md").err
    assert Settings.load().provider == "none"
