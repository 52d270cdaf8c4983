import asyncio
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from studio import api
from studio.actions import agent_lessons
from studio.actions.agent_lessons import AgentLessons
from studio.actions.checking import findings_of
from studio.actions.health import silence_finding
from studio.errors import StudioError
from studio.review import Inbox
from studio.workspace.usage import last_asked, lesson_counts
from tests.support.planted import DEFINITION, GOTCHAS, REFUNDS, billing

ZEBRAS = "Zebras kick, so stand beside them."
SECURITY = {".claude/agents/security/gotchas.md": "# Gotchas\n\n## Gotcha: Salt\n\nSalt every password hash.\n"}


def pending(repo):
    return Inbox(repo.open()).pending().proposals


def test_a_lesson_goes_round_the_loop_without_a_restart(repo, cli):
    head = repo.commit(billing() | SECURITY)
    words = ["-m", "studio", "mcp", "--tool", "codex", "--agent", "billing"]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    server = StdioServerParameters(command=sys.executable, args=words, cwd=repo.path / "src", env=environment)

    async def converse():
        async with Client(server) as client:

            async def call(tool, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error is fails, result
                return result.content[0].text

            tools = {tool.name: list(tool.input_schema["properties"]) for tool in (await client.list_tools()).tools}
            assert tools == {
                "recall": ["task", "files", "agent"],
                "propose_lesson": ["text", "reason", "agent", "file", "replaces"],
                "report_lesson": ["id", "outcome", "note"],
            }
            assert "Filed as" in await call("propose_lesson", text=ZEBRAS, reason="One kicked.")
            assert await call("recall", task="zebra password") == "No lesson fits."
            assert (repo.git("rev-parse", "HEAD"), repo.git("status", "--porcelain")) == (head, "")
            assert "only billing" in await call("recall", True, task="password", agent="security")
            assert "valid string" in await call("recall", True, task=3)
            assert "'helped' or 'wrong'" in await call("report_lesson", True, id="x", outcome="meh")
            assert "limit of 4,000" in await call("propose_lesson", True, text="x" * 4001, reason="Long.")
            assert cli(repo, "approve", pending(repo)[0].id).code == 0
            [key] = re.findall(r"\[Lesson (\w+)", await call("recall", task="zebra"))
            await call("report_lesson", id=key, outcome="helped")
            return key

    key = asyncio.run(converse())
    counts = lesson_counts(repo.open())[key]
    assert (counts.served, counts.helped, counts.wrong, list(last_asked(repo.open()))) == (1, 1, 0, ["codex"])


def test_a_lesson_is_placed_by_its_subject_and_answered_at_once(repo, cli):
    repo.commit(billing() | SECURITY | {"AGENTS.md": "# Notes\n\n- Be brief.\n"})
    agent = AgentLessons(repo.open())
    for known in ({}, {"agent": "billing"}):
        assert agent.propose(REFUNDS.lower(), "Seen.", **known).message.startswith(f"This is known already: {GOTCHAS}")
    first = agent.propose(ZEBRAS, "One kicked.")
    assert agent.propose("Hash each password with a slow salt.", "Seen.").status == "filed"
    assert [each.agents for each in pending(repo)] == [("security",), ("AGENTS.md",)]
    again = agent.propose(ZEBRAS.rstrip("."), "Another kicked.")
    assert (again.status, again.proposal_id, again.times, len(pending(repo))) == ("pending", first.proposal_id, 2, 2)
    cli(repo, "reject", first.proposal_id, "--reason", "We keep no zebras")
    assert "We keep no zebras" in agent.propose(ZEBRAS, "Again.").message
    assert len(pending(repo)) == 1

    [old] = api.recall(repo.path, "webhook")
    agent.propose("Webhook signatures expire after 10 minutes.", "It changed.", replaces=old.id)
    [edit] = pending(repo)[0].changes
    assert (edit.action, edit.before, edit.after.split("\n")[0]) == ("edit", old.text, "## Gotcha: Signatures")
    agent.propose("Batch the payouts.", "Seen in src/ledger.py and gone.py.", "billing", "patterns.md")
    assert "**Related files**: `src/ledger.py`\n" in pending(repo)[0].changes[0].after
    assert pending(repo)[0].changes[0].path == ".claude/agents/billing/patterns.md"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": " "}, "is empty"),
        ({"file": DEFINITION}, "Only people"),
        ({"file": "src/ledger.py"}, "not one of"),
        ({"file": "../x.md"}, "outside"),
        ({"file": "AGENTS.md", "agent": "billing"}, "not one of billing's"),
        ({"agent": "nobody"}, "No agent"),
        ({"replaces": "0123"}, "No committed lesson"),
    ],
)
def test_bad_arguments_file_nothing(repo, arguments, cause):
    repo.commit(billing() | {"AGENTS.md": "- Be brief.\n"})
    with pytest.raises(StudioError, match=cause):
        AgentLessons(repo.open()).propose(**{"text": ZEBRAS, "reason": "Seen."} | arguments)
    assert pending(repo) == ()


def test_a_looping_agent_is_refused(repo, monkeypatch):
    repo.commit(billing())
    monkeypatch.setattr(agent_lessons, "MOST_AN_HOUR", 2)
    monkeypatch.setattr(agent_lessons, "MOST_WAITING", 3)
    for lessons, cause in (("abc", "2 lessons an hour"), ("de", "3 lessons from agents wait")):
        agent = AgentLessons(repo.open())
        with pytest.raises(StudioError, match=cause):
            for letter in lessons:
                agent.propose(f"Rule {letter * 3}.", "Seen.")
    assert len(pending(repo)) == 3


def test_no_proposal_is_lost_to_other_agents_or_to_a_lock(repo, monkeypatch):
    repo.commit(billing())

    def work(number):
        agent = AgentLessons(repo.open())
        return agent.propose(f"Rule number {number}.", "Seen.").status, agent.propose(ZEBRAS, "Seen.").times

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(work, range(8))) == [("filed", times) for times in range(1, 9)]
    monkeypatch.setattr(agent_lessons, "_LOCK_PATIENCE", 0)
    (repo.path / ".git/index.lock").touch()
    with repo.open().repository.lock(), ThreadPoolExecutor(1) as pool:
        assert pool.submit(work, 8).result()[0] == "filed"
    cards = Inbox(repo.open()).pending().cards
    assert sorted(cards.times(each, each.changes[0]) for each in cards.proposals) == [1] * 9 + [9]


def test_a_report_of_wrong_is_a_finding_until_a_person_answers_it(repo):
    repo.commit(billing())
    workspace, [lesson] = repo.open(), api.recall(repo.path, "webhook")
    agent = AgentLessons(workspace, "claude")
    agent.report(lesson.id, "wrong", "They last an hour.")
    [finding] = findings_of(workspace, rules=["reported-wrong"])
    assert (finding.title, finding.message) == (
        lesson.title,
        "Claude Code reported this as wrong: “They last an hour.”",
    )
    assert repo.git("status", "--porcelain") == ""
    for _ in range(2):
        [warning] = api.recall(repo.path, "webhook")[0].warnings
        assert "reported this as wrong" in warning
        assert "an hour" not in warning
        repo.commit()
    silence_finding(workspace, finding, "Still true")
    assert (findings_of(workspace, rules=["reported-wrong"]), api.recall(repo.path, "webhook")[0].warnings) == ([], ())
    agent.report(lesson.id, "wrong", "See the config.")
    assert len(findings_of(workspace, rules=["reported-wrong"])) == 1
    assert lesson_counts(workspace)[lesson.id].wrong == 2
