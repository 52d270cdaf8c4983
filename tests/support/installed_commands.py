"""Uses an installed program, where a module that is found by name, or a library, may have been left out."""

import asyncio
import json
import subprocess

from mcp import Client, StdioServerParameters

from studio.cli import command_names
from tests.support.knowledge import GOTCHAS, SPECIALISTS, gotcha
from tests.support.model_replies import lessons, verdicts
from tests.support.workspaces import Folder

TASK = "Round the partial refunds"
LESSON = "Round partial refunds half to even."
FILES = SPECIALISTS | {
    GOTCHAS: f"{SPECIALISTS[GOTCHAS]}\n{gotcha('Refunds', LESSON)}\n",
    "CLAUDE.md": "# Rules\n\n- Rates are in `src/rates.py`.\n",
    ".cursor/rules/ledger.mdc": "---\nglobs: src/**/*.py\n---\n\n- Keep the ledger in cents.\n",
    "src/ledger.py": "",
}
CORRECTION = "Бухгалтерия считает, что частичные возвраты округлены неправильно, и просит это исправить."


def served_over_mcp(command, environment=None):
    """The names of the tools, and the answer to TASK if there is a tool to ask."""

    async def ask():
        program, *words = map(str, command)
        async with Client(StdioServerParameters(command=program, args=words, env=environment)) as client:
            tools = [tool.name for tool in (await client.list_tools()).tools]
            return tools, (await client.call_tool("recall", {"task": TASK})).content[0].text if tools else ""

    return asyncio.run(ask())


def check_licences(folder):
    """Each library's folder holds a text besides our note of its version. Qt's is the one at the top."""
    bare = {note.parent.name for note in folder.glob("*/ABOUT.txt") if list(note.parent.iterdir()) == [note]}
    assert bare <= {"PySide6_Essentials", "shiboken6"}
    assert (folder / "LGPL-3.0.txt").is_file()
    assert (folder / "openai/httpx_aiohttp/LICENSE").is_file()
    assert "Permission is hereby granted" in (folder / "pytimeparse2/pytimeparse2.py").read_text("utf-8")


def use_commands(program, home, model_server):
    """`program` is the words that start it, and `home` is its user's. Returns a workspace connected to Claude Code."""
    project, notes = Folder(home / "project"), Folder(home / "notes")
    project.write(FILES)
    project.git("init", "-q")
    project.commit({"src/rates.py": ""})
    project.commit({"src/rates.py": None})
    notes.write({"CLAUDE.md": "# Mine\n\n- Never rebase a shared branch.\n"})

    def studio(*words, folder=project, typed=""):
        command = [*program, *words, "-C", folder.path]
        done = subprocess.run(command, cwd=home, input=typed, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    listed = studio("--help").split()
    assert [name for name in command_names() if name not in listed] == []
    assert "in cents" in studio("context", "cursor", "--touching", "src/ledger.py", "--text")
    assert "src/rates.py" in studio("check")
    assert "left out: Gotcha: Refunds" in studio("observe", "billing", "--run", "cat .claude/agents/billing.md")

    assert LESSON in studio("recall", TASK)
    assert LESSON in studio("hook", "claude", typed=json.dumps({"cwd": str(project.path), "prompt": TASK}))
    tools, answer = served_over_mcp([*program, "mcp", "-C", project.path], {"KNOWLEDGE_STUDIO_HOME": f"{home}/studio"})
    assert "propose_lesson" in tools and LESSON in answer
    for tool, file in {"claude": ".claude.json", "codex": ".codex/config.toml"}.items():
        studio("connect", tool)
        assert "--workspaces" in (home / file).read_text("utf-8")

    assert "Tracking 1 document" in studio("track", folder=notes)
    assert "in the inbox of" in studio("contribute", "CLAUDE.md", "--project", project.path, folder=notes)
    added = project.commit({"CLAUDE.md": FILES["CLAUDE.md"] + "- Quote every path.\n"})
    review = json.loads(studio("review", "--since", "HEAD~1", "--json"))
    studio("approve", review["id"])
    project.git("init", "-q", "--bare", home / "server.git")
    project.git("remote", "add", "origin", home / "server.git")
    project.git("push", "-q", "origin", f"{added}:refs/heads/main")
    project.git("branch", "-q", "--set-upstream-to", "origin/main")
    studio("sync")
    assert project.git("ls-remote", "origin", "main").startswith(project.git("rev-parse", "HEAD"))
    assert "Quote every path" in studio("history", "CLAUDE.md")
    assert json.loads(studio("undo", added, "--json"))["changes"] == 1
    studio("report", "--output", home / "report.html")
    assert "billing" in (home / "report.html").read_text("utf-8")

    model = ("--agent", "billing", *model_server.options())
    model_server.reply(verdicts({}), lessons())
    studio("verify", *model)
    project.write({"chat.txt": f"User: Add refunds.\nAssistant: Done.\nUser: {CORRECTION}\n".encode("utf-16")})
    studio("learn", "--transcript", project.path / "chat.txt", *model)
    assert CORRECTION in model_server.requests[-1].text
    return project
