"""Dates a new lesson in the way that those beside it are dated."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date

from studio.knowledge.entry import Entry
from studio.knowledge.markdown_spans import BULLET, title_of

_DATE = r"\d{4}-\d\d-\d\d"
_LEADING = re.compile(rf"([*_\[(]*){_DATE}(?:[T ]\d\d[\d:.Z-]*(?<!:))?([*_\]):]*(?: [-–—|]+)? )")
_TRAILING = re.compile(rf"( [*_]*[(\[](?:\w+:? )?){_DATE}(?:T[\d:.Z-]+)?([)\]][*_]*)$")


def dated_like(siblings: Sequence[Entry], text: str) -> str:
    """`text` is a heading's title, or the whole of a lesson that has no heading."""
    habits = Counter(map(_habit, siblings))
    habit = next((each for each, _ in habits.most_common() if each), None)
    marker = bullet[0] if (bullet := BULLET.match(text)) else ""
    words = text[len(marker) :]
    if not habit or 2 * habits[None] > len(siblings) or _LEADING.match(words) or _TRAILING.search(words):
        return text
    leads, before, after = habit
    stamp = before + date.today().isoformat() + after
    if leads and stamp.count("**") % 2:  # The bold went on past the date.
        stamp = stamp.replace("**", "")
    return marker + stamp + words if leads else text + stamp


def _habit(entry: Entry) -> tuple[bool, str, str] | None:
    if found := _LEADING.match(title_of(entry.text)):
        return True, found[1], found[2]
    found = _TRAILING.search(entry.title if entry.kind == "section" else entry.text[-60:])
    return (False, found[1], found[2]) if found else None
