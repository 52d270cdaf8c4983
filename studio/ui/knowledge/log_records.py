"""A learning log's record, of any shape, in words."""

import json
from dataclasses import dataclass
from typing import Any

from studio.knowledge.log_format import LoggedUpdate, load_record, updates_in
from studio.knowledge.paths import in_words, label_of
from studio.text.times import read_date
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
class UpdateInWords:
    action: str
    where: tuple[str, ...]
    removed: str
    added: str
    why: str


@dataclass(frozen=True)
class LogRecord:
    sentence: str
    facts: tuple[tuple[str, str], ...] = ()
    updates: tuple[UpdateInWords, ...] = ()


def read_record(source: str) -> LogRecord:
    fields = load_record(source)
    if not isinstance(fields, dict):
        return LogRecord(_in_words(fields))
    updates = tuple(map(_update, updates_in(fields)))
    told = ("updates",) if isinstance(fields.get("updates"), list) else _OF_AN_UPDATE if updates else ()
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


def _sentence(fields: dict[str, Any], updates: tuple[UpdateInWords, ...]) -> str:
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


def _update(update: LoggedUpdate) -> UpdateInWords:
    verb, file, field = (_in_words(update.get(key)) for key in ("action", "file", "field"))
    removed, added = _in_words(update.removed), _in_words(update.added)
    implied = verb.removeprefix("append_to_") if verb.startswith("append_to_") and verb != "append_to_list" else ""
    where = (label_of(file), in_words(field or implied))
    action = "edit" if (added and removed) or verb == "set_field" else "remove" if removed else "add"
    return UpdateInWords(action, tuple(filter(None, where)), removed, added, _in_words(update.reasoning))


def _in_words(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{in_words(key)}: {_in_words(inner)}" for key, inner in value.items())
    if isinstance(value, list):
        return ", ".join(map(_in_words, value))
    return "" if value is None else str(value)
