"""Answers a coding agent's hook with the lessons that fit.

The events were checked against Claude Code 2.1.358, Codex 0.177.3 and Gemini CLI 0.72.0.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from studio.actions.recalling import for_an_agent, running_tool_in
from studio.errors import StudioError
from studio.serving.choosing import RecallRequest, choose
from studio.serving.conversations import ConversationMemory
from studio.serving.doubts import check_if_due
from studio.serving.index import LessonIndex, with_index
from studio.serving.ranking import Recalled
from studio.text.encoding import encodable
from studio.workspace import Workspace
from studio.workspace.usage import note_served

_MESSAGE_EVENTS = {"claude": "UserPromptSubmit", "codex": "UserPromptSubmit", "gemini": "BeforeAgent"}
_NOT_A_PERSON = "<task-notification>"  # Claude Code says that a background task has ended.
_LESSONS_FOR_A_MESSAGE, _LESSONS_FOR_A_SPECIALIST = 4, 100
_TOKENS = 2_300  # At most 9,200 characters. Claude Code cuts more than 10,000 down to a preview.
_READING_SECONDS = _CHECKING_SECONDS = 2


def answer_event(workspace: Workspace, tool: str, event: Mapping[str, Any], agent: str = "") -> dict[str, Any] | None:
    """What to print, as JSON, or None if there is nothing to add."""
    if tool not in _MESSAGE_EVENTS:
        raise StudioError(f"There is no hook for “{tool}”. Use one of: {', '.join(_MESSAGE_EVENTS)}.")
    name = _text(event, "hook_event_name") or _MESSAGE_EVENTS[tool]
    session, specialist = _text(event, "session_id"), _text(event, "agent_type")
    memory = ConversationMemory(workspace, session)
    if name == "SessionStart":
        if event.get("source") in ("compact", "clear"):
            memory.forget()
        return None
    if name == "PreToolUse":  # A subagent's own event does not say what its task is.
        if isinstance(call := event.get("tool_input"), dict) and (task := _text(call, "prompt")):
            memory.note_task(_text(call, "subagent_type") or "general-purpose", task[:8_000])
        return None
    starts_a_subagent = name == "SubagentStart"
    if starts_a_subagent:
        task, memory = memory.take_task(specialist), ConversationMemory(workspace, _text(event, "agent_id"))
    elif name == _MESSAGE_EVENTS[tool] and not _text(event, "prompt").lstrip().startswith(_NOT_A_PERSON):
        task = _text(event, "prompt")
    else:
        return None
    given, cwd = memory.given(), Path(_text(event, "cwd") or workspace.folder)
    asker = replace(running_tool_in(workspace, tool, cwd), subagent=specialist)

    def work(index: LessonIndex) -> list[Recalled]:
        check_if_due(index, large_too=False, seconds=_CHECKING_SECONDS)
        own = _known_agent(index, specialist)
        if own and agent and own != index.agent(agent).id:
            return []
        request = RecallRequest(task, (), own or agent, _LESSONS_FOR_A_MESSAGE, _TOKENS, given=given, asker=asker)
        if own and starts_a_subagent:
            return choose(index, replace(request, limit=_LESSONS_FOR_A_SPECIALIST, filling=True))
        return choose(index, replace(request, fitting=True))

    lessons = with_index(workspace, work, _READING_SECONDS)
    ids = [lesson.id for lesson in lessons]
    memory.note_given(ids)
    note_served(workspace, ids, tool)
    if not lessons:
        return None
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": for_an_agent(lessons)}}


def _known_agent(index: LessonIndex, name: str) -> str:
    """Its id. A tool's built-in subagents have no knowledge of their own."""
    try:
        return index.agent(name).id if name else ""
    except StudioError:
        return ""


def _text(fields: Mapping[str, Any], key: str) -> str:
    return encodable(value) if isinstance(value := fields.get(key), str) else ""
