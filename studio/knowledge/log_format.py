"""Learning logs: what their files are called, when one is full, and what a record of any shape says."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from studio.knowledge.document import MAX_DOCUMENT_BYTES
from studio.knowledge.entry import MAX_PARTS
from studio.knowledge.paths import name_of

LOG_NAME = "learning_log.json"
_LOG_NAMES = re.compile(r"learning_log(?:_([2-9]|[1-9][0-9]{1,2}))?\.json", re.I)
# A quarter is left free for the agent's own records, and for a colleague's that arrive in a merge.
FULL_LOG_BYTES, _FULL_LOG_VALUES = MAX_DOCUMENT_BYTES * 3 // 4, MAX_PARTS * 3 // 4
_VALUE_KEYS = ("value", "lesson", "content")
_TEXT_KEYS = {"added", "removed", *_VALUE_KEYS}


@dataclass(frozen=True)
class LoggedUpdate:
    fields: dict[str, Any]  # Its own, over those of its record.

    def get(self, *keys: str) -> object:
        """The first of these that it has, or an empty text."""
        return next((self.fields[key] for key in keys if self.fields.get(key) not in (None, "")), "")

    @property
    def added(self) -> object:
        return self.get("added", *(() if self._removes else _VALUE_KEYS))

    @property
    def removed(self) -> object:
        return self.get("removed", *(_VALUE_KEYS if self._removes else ()))

    @property
    def reasoning(self) -> object:
        return self.get("reasoning", "reason")

    @property
    def _removes(self) -> bool:
        return str(self.get("action")).startswith(("remove", "delete"))


def load_record(source: str) -> object:
    """What is not JSON stays a text."""
    try:
        return json.loads(source)
    except (ValueError, RecursionError):
        return source


def updates_in(record: object) -> list[LoggedUpdate]:
    if not isinstance(record, dict):
        return []
    if isinstance(listed := record.get("updates"), list):
        return [LoggedUpdate(record | (each if isinstance(each, dict) else {"value": each})) for each in listed]
    # A flat record is its own update, and may keep the tool's arguments in an object.
    objects = [inner for key, inner in record.items() if isinstance(inner, dict) and key not in _TEXT_KEYS]
    fields = record | {key: value for inner in objects for key, value in inner.items()}
    return [LoggedUpdate(fields)] if fields.keys() & _TEXT_KEYS else []


def log_number(path: str) -> int:
    """1 for a learning log, 2 and up for those that continue it, and 0 for any other name."""
    named = _LOG_NAMES.fullmatch(name_of(path))
    return int(named[1] or 1) if named else 0


def log_names() -> Iterator[str]:
    yield LOG_NAME
    yield from (f"learning_log_{number}.json" for number in count(2))


def is_full_log(data: bytes) -> bool:
    """Commas stand in for values, since a log past a limit cannot be parsed."""
    return len(data) >= FULL_LOG_BYTES or data.count(b",") >= _FULL_LOG_VALUES
