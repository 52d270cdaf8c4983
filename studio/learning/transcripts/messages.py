"""Finds the turns among JSON chat messages, and tells what a person typed from what a harness added."""

import re
from collections.abc import Iterator
from typing import Any

from studio.learning.key_spellings import as_key, fields_of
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


def turns_in_record(value: Any, place: str) -> Iterator[Turn | Skipped]:
    """A record is one message, or holds a list of them."""
    record = fields_of(value)
    inner = next((record[name] for name in LISTS if isinstance(record.get(name), list)), None)
    return (_turn(each, place) for each in ([record] if inner is None else map(fields_of, inner)))


def _turn(record: dict[str, Any], place: str) -> Turn | Skipped:
    message = fields_of(record.get("message") or record.get("payload")) or record
    speaker = next(filter(None, map(message.get, ("role", "sender", "from", "speaker", "author"))), None)
    role = _label(speaker or record.get("type"))
    if "message" in record and _label(record.get("type", role)) not in (role, "message"):
        return Skipped("of an unknown type")
    if role not in _ROLES:
        return Skipped("by a speaker that is neither “user” nor “assistant”" if speaker else "of an unknown type")
    content = next(filter(None, map(message.get, ("content", "text", "value", "parts", "message"))), "")
    text = plain("\n".join(_texts(content))[:TURN_LIMIT]).strip()
    flags = {key.replace("_", "") for key, value in record.items() if value}
    if role in AGENTS and "issidechain" not in flags:
        return Turn(False, text, place)
    if role in PEOPLE and flags.isdisjoint(_NOT_TYPED):
        typed = _WRAPPER.sub("", text).strip()
        if typed and not _NOTICE.match(typed):
            return Turn(True, typed, place)
    return Skipped("tool results or notices")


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
            yield f"[used {block.get('name')}: {str(block.get('input'))[:TURN_LIMIT]}]"
        elif isinstance(text := block.get("text", part), str) and not _NOTICE.match(text):
            yield text
