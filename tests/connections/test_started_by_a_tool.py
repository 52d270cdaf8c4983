"""Runs the very commands that Connect writes, as a tool would."""

import asyncio
import json
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from studio.actions.agent_lessons import AgentLessons
from tests.support.knowledge import GOTCHAS, SPECIALISTS, gotcha, inbox_of

LESSON = "Round partial refunds half to even."


def test_the_hook_and_the_server_answer_from_a_subfolder_and_nowhere_else(repo, cli, isolated_user, tmp_path):
    repo.commit(SPECIALISTS | {GOTCHAS: f"{SPECIALISTS[GOTCHAS]}\n{gotcha('Refunds', LESSON)}\n", "src/a.py": ""})
    repo.git("init", "-q", tmp_path / "other")
    cli(repo, "connect", "gemini")
    settings, task = json.loads((isolated_user / ".gemini/settings.json").read_bytes()), "Round the partial refunds"

    def hook(folder):
        command = settings["hooks"]["BeforeAgent"][0]["hooks"][0]["command"]
        event = json.dumps({"cwd": str(folder), "prompt": task})
        shell = ["powershell", "-NoProfile", "-Command"] if sys.platform == "win32" else ["sh", "-c"]
        return subprocess.check_output([*shell, command], cwd=folder, input=event, encoding="utf-8")

    async def recall(folder):
        async with Client(StdioServerParameters(**settings["mcpServers"]["knowledge-studio"], cwd=folder)) as client:
            tools = (await client.list_tools()).tools
            return (await client.call_tool("recall", {"task": task})).content[0].text if tools else ""

    assert LESSON in hook(repo.path / "src") and LESSON in asyncio.run(recall(repo.path / "src"))
    assert hook(tmp_path / "other") == asyncio.run(recall(tmp_path / "other")) == ""


@pytest.mark.parametrize(("tool", "file"), [("claude", "CLAUDE.md"), ("codex", "AGENTS.md"), ("gemini", "GEMINI.md")])
def test_a_general_lesson_goes_where_its_tool_will_read_it(repo, tool, file):
    repo.commit(dict.fromkeys(("AGENTS.md", "CLAUDE.md", "GEMINI.md"), "# Rules\n\n- Be brief.\n"))
    AgentLessons(repo.open(), tool).propose(LESSON, "Seen.")
    assert inbox_of(repo).pending().proposals[0].changes[0].path == file
