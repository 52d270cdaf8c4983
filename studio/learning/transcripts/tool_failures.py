"""Finds the tool calls that failed, in the ways that chat messages and the coding tools record them."""

import re
from collections.abc import Iterator
from typing import Any

from studio.learning.key_spellings import fields_of

_ENDS = 400  # A program's own output may mention any code, so only the harness's lines around it count.
_BAD_EXIT = re.compile(r'^(?:process exited with code|exit code:?) -?[1-9]|"exit_code": ?-?[1-9]', re.I | re.M)
_COMPLAINT = re.compile(r"\s*(?:error\b|traceback\b|[\w ]{0,30} failed\b)", re.I)


def failures_in(record: dict[str, Any]) -> Iterator[str]:
    """What each failed call said."""
    message = fields_of(record.get("message") or record.get("payload")) or record
    results: list[tuple[Any, bool | None]]  # Each with whether it failed, where the record says.
    if message.get("type") in ("function_call_output", "custom_tool_call_output"):  # Codex
        results = [(message.get("output"), None)]
    elif message.get("role") in ("tool", "function"):
        results = [(message.get("content"), message.get("is_error"))]
    else:
        blocks = (block for block in _listed(message.get("content")) if block.get("type") == "tool_result")
        results = [(block.get("content"), bool(block.get("is_error"))) for block in blocks]
        for call in _listed(message.get("tool_calls")):  # Gemini CLI
            answers = (fields_of(each.get("function_response")).get("response") for each in _listed(call.get("result")))
            said = [answer.get("error") or answer.get("output") for answer in map(fields_of, answers)]
            results.append((said, call.get("status") == "error" or None))
    for content, marked in results:
        if marked is not False and (text := _text(content)) and (marked or _reads_as_a_failure(text)):
            yield text


def _reads_as_a_failure(text: str) -> bool:
    return bool(_COMPLAINT.match(text[:_ENDS]) or _BAD_EXIT.search(f"{text[:_ENDS]}\n{text[-_ENDS:]}"))


def _listed(value: Any) -> list[dict[str, Any]]:
    return list(map(fields_of, value)) if isinstance(value, list) else []


def _text(content: Any) -> str:
    parts = (fields_of(part).get("text", part) for part in (content if isinstance(content, list) else [content]))
    return "\n".join(part for part in parts if isinstance(part, str)).strip()
