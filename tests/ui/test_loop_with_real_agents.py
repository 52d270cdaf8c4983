"""The whole loop with the real programs: connect, propose, approve in the window, recall. See docs/connecting.md."""

import os
from functools import partial

import pytest

from studio.actions.conversations import ReadConversations, allow_looking, new_conversations
from studio.jobs import Control
from tests.support.knowledge import GOTCHAS, gotcha, inbox_of
from tests.support.real_agent_turns import sent_while
from tests.support.workspaces import Folder

pytestmark = pytest.mark.skipif(not os.environ.get("STUDIO_REAL_AGENTS"), reason="STUDIO_REAL_AGENTS is not set")

LABELS = {"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI"}
# Each stands for a question that the tool would put to the person.
ALLOWING = {
    "claude": ["--allowedTools", "mcp__knowledge-studio"],
    "codex": ["--dangerously-bypass-hook-trust"],
    "gemini": ["--yolo"],
}
TASK = "Fix the rounding of partial refunds in the ledger"
TELLTALE = "half to even, or the nightly export drifts"
LESSON = f"Round partial refunds in the ledger {TELLTALE}."
OTHERS = ["Invoices are numbered per region", "Retry webhooks three times", "Store timestamps in UTC"]
FILES = {
    **dict.fromkeys(("CLAUDE.md", "AGENTS.md", "GEMINI.md"), "# Rules\n\n- Run the tests before you push.\n"),
    ".claude/agents/billing.md": "---\nname: billing\ndescription: Owns invoices.\n---\n\nYou own invoices.\n",
    GOTCHAS: "# Gotchas\n\n" + "\n\n".join(gotcha(title, f"{title}.") for title in OTHERS) + "\n",
    ".claude/agents/design.md": "---\nname: design\ndescription: Owns screens.\n---\n\nYou own screens.\n",
    ".claude/agents/design/gotchas.md": gotcha("Contrast", "Grey on grey fails the audit.") + "\n",
    "src/ledger.py": "",
}


def call(tool, name, **arguments):
    if tool == "codex":
        return name, arguments, "mcp__knowledge_studio"
    return {"claude": "mcp__knowledge-studio__", "gemini": "mcp_knowledge-studio_"}[tool] + name, arguments


def connected(open_window, repo, tool):
    repo.commit(FILES)
    window = open_window(repo)
    window.menu("Teach", "Connect…")
    for button in (f"Connect {LABELS[tool]}", "Connect", "Close"):
        window.click(button)
    return window


def approve_in(window):
    window.notice_changes()
    window.go("inbox")
    window.press("A", "Ctrl+Return")


@pytest.mark.parametrize(
    ("tool", "start"),
    [*((tool, "workspace") for tool in LABELS), ("claude", "workspace/src"), ("claude", "linked")],
)
def test_a_lesson_reaches_the_agent_only_once_it_is_approved(open_window, repo, isolated_user, tmp_path, tool, start):
    window = connected(open_window, repo, tool)
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    run = partial(sent_while, tool, tmp_path / start, isolated_user, options=ALLOWING[tool])
    recall = call(tool, "recall", task=TASK)

    run(TASK, [call(tool, "propose_lesson", text=LESSON, reason="The export was a cent off.", agent="billing")])
    [proposal] = inbox_of(repo).pending().proposals
    assert TELLTALE in proposal.changes[-1].after
    _, recalled = run(TASK, [recall])
    assert "No lesson fits" in recalled and TELLTALE not in recalled

    approve_in(window)
    assert TELLTALE in repo.git("show", "--", ".claude")
    hooked, recalled = run(TASK, [recall])
    assert TASK in hooked and (hooked.count(TELLTALE), recalled.count(TELLTALE)) == (1, 2)

    window.menu("Teach", "Connect…")
    assert "Asked for lessons" in window.text()
    window.click("Close")
    allow_looking(repo.open(), True)
    listed = new_conversations(repo.open(), ReadConversations(), Control()).listed
    assert [(each.saved.tool, each.found.first_request) for each in listed] == [(LABELS[tool], TASK)] * 3


def test_a_lesson_for_claude_md_needs_no_hook(open_window, repo, isolated_user):
    window = connected(open_window, repo, "claude")
    run = partial(sent_while, "claude", repo.path, isolated_user, options=ALLOWING["claude"])
    run(TASK, [call("claude", "propose_lesson", text=LESSON, reason="The export was a cent off.")])
    approve_in(window)
    assert TELLTALE in repo.read("CLAUDE.md") and run(TASK)[0].count(TELLTALE) == 1


def test_a_specialist_gets_its_own_lessons(open_window, repo, isolated_user):
    connected(open_window, repo, "claude")
    handing_over = ("Agent", {"subagent_type": "billing", "description": "Look", "prompt": "Have a look around."})
    turns = sent_while("claude", repo.path / "src", isolated_user, "Hello", [handing_over])
    [own] = [turn for turn in turns if "You own invoices." in turn]
    assert all(lesson in own and lesson not in turns[0] for lesson in OTHERS) and "Grey on grey" not in own


@pytest.mark.parametrize("tool", LABELS)
def test_another_project_gets_nothing(open_window, repo, isolated_user, tmp_path, tool):
    connected(open_window, repo, tool)
    Folder(tmp_path).git("init", "-q", "other")
    [sent] = sent_while(tool, tmp_path / "other", isolated_user, "Why are invoices numbered per region?")
    assert "per region?" in sent and OTHERS[0] not in sent and "propose_lesson" not in sent
