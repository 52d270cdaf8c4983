"""Finds the turns among JSON chat messages, and tells what a person typed from what a harness added."""

import re
from collections.abc import Iterator
from typing import Any

from studio.learning.key_spellings import as_key, fields_of
from studio.learning.transcripts.tool_failures import failures_in
from studio.learning.transcripts.turns import AGENTS, HARNESS, PEOPLE, TURN_LIMIT, Skipped, Turn, plain

LISTS = ("messages", "chat_messages", "conversation", "conversations", "turns", "history")
_ROLES = PEOPLE | AGENTS | HARNESS
_NOT_TYPED = ("ismeta", "issidechain", "iscompactsummary", "isvisibleintranscriptonly")
# Harnesses wrap what they add in tags such as <system-reminder> or <ide_selection>; people's HTML has plain names.
_WRAPPER = re.compile(r"^[ \t]*<([a-z]+(?:[-_][a-z]+)+)(?: [^>\n]{0,200})?>.*?(?:</\1>|\Z)", re.S | re.M)
_NOTICE = re.compile(
    r"\[Request interrupted|\[Image[ :]|Caveat: The messages below|This session is being continued"
    r"|(?:\w+ )?hook (?:feedback|error)|Base directory for this skill|# AGENTS\.md instructions"
)
_TYPED_INTO_A_REFUSAL = re.compile(
    r"The user doesn't want to proceed.{0,300}?the user said:(.*?)(?:\n\nNote:|\Z)", re.S
)
_TYPED_AS_A_HINT = re.compile(r"User (?:steering update|hints):\n<user_input>(.*?)</user_input>", re.S)


def turns_in_record(value: Any, place: str) -> Iterator[Turn | Skipped]:
    """A record is one message, or holds a list of them."""
    record = fields_of(value)
    inner = next((record[name] for name in LISTS if isinstance(record.get(name), list)), None)
    for each in [record] if inner is None else map(fields_of, inner):
        yield _turn(each, place)
        for said in failures_in(each) if _flags(each).isdisjoint(_NOT_TYPED) else ():
            if not _TYPED_INTO_A_REFUSAL.match(said):
                yield Turn(False, plain(said[:TURN_LIMIT]), place, failed=True)


def _flags(record: dict[str, Any]) -> set[str]:
    return {key.replace("_", "") for key, value in record.items() if value}


def _turn(record: dict[str, Any], place: str) -> Turn | Skipped:
    record = _as_a_message(record)
    message = fields_of(record.get("message") or record.get("payload")) or record
    speaker = next(filter(None, map(message.get, ("role", "sender", "from", "speaker", "author"))), None)
    role = _label(speaker or record.get("type"))
    if "message" in record and _label(record.get("type", role)) not in (role, "message"):
        return Skipped("of an unknown type")
    if role not in _ROLES:
        return Skipped("by a speaker that is neither “user” nor “assistant”" if speaker else "of an unknown type")
    content = next(filter(None, map(message.get, ("content", "text", "value", "parts", "message"))), "")
    text = plain("\n".join(_texts(content))[:TURN_LIMIT]).strip()
    flags = _flags(record)
    if role in AGENTS and "issidechain" not in flags:
        return Turn(False, text, place)
    if role in PEOPLE and flags.isdisjoint(_NOT_TYPED):
        typed = _WRAPPER.sub("", text).strip()
        if typed and not _NOTICE.match(typed):
            return Turn(True, typed, place)
    return Skipped("tool results or notices")


def _as_a_message(record: dict[str, Any]) -> dict[str, Any]:
    """The tools keep some of what is said and done in records of other kinds."""
    attachment, payload = fields_of(record.get("attachment")), fields_of(record.get("payload"))
    if attachment.get("type") == "queued_command":  # Typed while Claude Code was working, or sent by a background task.
        typed = attachment.get("command_mode", "prompt") == "prompt" and not attachment.get("is_meta")
        return record | {"type": "user" if typed else "system", "content": attachment.get("prompt")}
    if payload.get("type") in ("function_call", "custom_tool_call"):  # Codex
        return {
            "role": "assistant",
            "content": _used(payload.get("name"), payload.get("arguments") or payload.get("input")),
        }
    if record.get("type") == "gemini" and isinstance(calls := record.get("tool_calls"), list):
        used = [_used(call.get("name"), call.get("args")) for call in map(fields_of, calls)]
        return record | {"content": [*_texts(record.get("content")), *used]}
    return record


def _used(tool: object, arguments: object) -> str:
    return f"[used {tool}: {str(arguments)[:TURN_LIMIT]}]"


def _label(value: object) -> str:
    """Without word breaks, so that `ChatGPT` is `chatgpt`."""
    return as_key(value).replace("_", "")


def _texts(content: Any, nested: bool = False) -> Iterator[str]:
    for part in content if isinstance(content, list) else [content]:
        block = fields_of(part)
        if block.get("type") == "tool_result" and not nested:
            if typed := _TYPED_INTO_A_REFUSAL.match("".join(_texts(block.get("content"), nested=True))):
                yield typed[1]
        elif block.get("type") == "tool_use":
            yield _used(block.get("name"), block.get("input"))
        elif isinstance(text := block.get("text", part), str) and not _NOTICE.match(text):
            yield hint[1] if (hint := _TYPED_AS_A_HINT.match(text)) else text
