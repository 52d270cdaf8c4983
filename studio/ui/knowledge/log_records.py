"""A learning log's record, of any shape, in words."""

import json
from dataclasses import dataclass
from typing import Any

from studio.knowledge.lesson import read_date
from studio.knowledge.paths import in_words, label_of
from studio.ui.wording import day_in_words

_TRIGGERS = {
    "explicit_feedback": "after feedback",
    "benchmark_gap": "after a benchmark gap",
    "self_correction": "as a self-correction",
    "new_pattern": "on noticing a pattern",
    "edits": "by hand",
    "outside": "outside the studio",
}
_OF_AN_UPDATE = ("file", "field", "action", "value", "added", "removed", "reasoning")


@dataclass(frozen=True)
class LoggedUpdate:
    action: str
    where: tuple[str, ...]
    removed: str
    added: str
    why: str


@dataclass(frozen=True)
class LogRecord:
    sentence: str
    facts: tuple[tuple[str, str], ...] = ()
    updates: tuple[LoggedUpdate, ...] = ()


def read_record(source: str) -> LogRecord:
    try:
        fields = json.loads(source)
    except (ValueError, RecursionError):
        fields = source
    if not isinstance(fields, dict):
        return LogRecord(_in_words(fields))
    listed = fields.get("updates")
    if isinstance(listed, list):
        parts, told = [part if isinstance(part, dict) else {"value": part} for part in listed], {"updates"}
    elif fields.keys() & {"value", "added", "removed"}:
        parts, told = [fields], set(_OF_AN_UPDATE)
    else:
        parts, told = [], set()
    updates = tuple(map(_update, parts))
    facts = [(in_words(key), _in_words(value)) for key, value in fields.items() if key not in told]
    return LogRecord(_sentence(fields, updates), tuple(fact for fact in facts if fact[1]), updates)


def spelled_out(source: str) -> str:
    """For review, a line for each field. Nothing is left out, not even a key that is there twice."""

    def lines(value: object, keys: tuple[str, ...]) -> list[str]:
        if isinstance(value, tuple) and value:
            return [line for key, inner in value for line in lines(inner, (*keys, key))]
        if isinstance(value, list) and value:
            return [line for inner in value for line in lines(inner, keys)]
        return [f"{' › '.join(keys)}: {value if isinstance(value, str) else json.dumps(value)}".removeprefix(": ")]

    try:
        return "\n".join(lines(json.loads(source, object_pairs_hook=tuple, parse_int=str, parse_float=str), ()))
    except (ValueError, RecursionError):  # Several records, or one with comments.
        return source


def _sentence(fields: dict[str, Any], updates: tuple[LoggedUpdate, ...]) -> str:
    day = read_date(_in_words(fields.get("timestamp")))
    trigger = _in_words(fields.get("trigger"))
    cause = _TRIGGERS.get(trigger, f"({in_words(trigger).lower()})" if trigger else "")
    if len(updates) == 1:
        verb = {"add": "added to", "remove": "removed from", "edit": "changed"}[updates[0].action]
        what = f"{verb} {updates[0].where[0] if updates[0].where else 'its knowledge'}"
    else:
        what = f"made {len(updates)} changes" if updates else "changed nothing"
    said = f"{what} {cause}".strip()
    return f"{day_in_words(day)}: {said}" if day else said[:1].upper() + said[1:]


def _update(fields: dict[str, Any]) -> LoggedUpdate:
    verb, value = _in_words(fields.get("action")), _in_words(fields.get("value"))
    removed = _in_words(fields.get("removed")) or (value if verb.startswith(("remove", "delete")) else "")
    added = _in_words(fields.get("added")) or (value if value != removed else "")
    implied = verb.removeprefix("append_to_") if verb.startswith("append_to_") and verb != "append_to_list" else ""
    where = (label_of(_in_words(fields.get("file"))), in_words(_in_words(fields.get("field")) or implied))
    action = "edit" if (added and removed) or verb == "set_field" else "remove" if removed else "add"
    return LoggedUpdate(action, tuple(filter(None, where)), removed, added, _in_words(fields.get("reasoning")))


def _in_words(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{in_words(key)}: {_in_words(inner)}" for key, inner in value.items())
    if isinstance(value, list):
        return ", ".join(map(_in_words, value))
    return "" if value is None else str(value)
