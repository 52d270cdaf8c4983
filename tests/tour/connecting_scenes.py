"""Connecting coding tools, and learning from their conversations."""

from studio.workspace.usage import note_served
from tests.support.conversations import RECORDS, save_conversation
from tests.support.workspaces import Folder


def scene_connect(visit, sample, isolated_user):
    Folder(isolated_user).write({".claude/settings.json": '{\n  "theme": "dark"\n}\n', ".gemini/settings.json": "{,}"})
    for tool in RECORDS:
        save_conversation(isolated_user, tool, sample.path)
    window = visit(sample)
    window.menu("Teach", "Connect…")
    window.click("Connect Gemini CLI")
    window.glance("unreadable")
    window.click("Connect Claude Code")
    window.look("edits")
    note_served(sample.open(), [], "claude")
    window.click("Connect")
    window.look("tools")
    window.click("Learn…")
    window.look("consent")
    window.click("Look for conversations")
    window.glance("conversations")
