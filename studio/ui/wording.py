"""Ages, days, long texts and changes in the window's words."""

import re
from datetime import UTC, date, datetime

from studio.knowledge.change import Change
from studio.wording import counted, day_and_year
from studio.workspace.pending_marks import is_marking, pending_mark

_UNITS = ((86400 * 365, "year"), (86400 * 30, "month"), (86400, "day"))


def age(moment: datetime) -> str:
    seconds = int((datetime.now(UTC) - moment.astimezone(UTC)).total_seconds())
    for length, unit in _UNITS:
        if seconds >= length:
            return counted(seconds // length, unit)
    return f"{seconds // 3600} h" if seconds >= 3600 else f"{seconds // 60} min" if seconds >= 60 else "just now"


def opening(text: str, characters: int, lines: int) -> str:
    """With an ellipsis if there is more."""
    start = "\n".join(text[:characters].split("\n")[:lines])
    return text if start == text else start.rstrip() + "…"


def day_in_words(day: date) -> str:
    """With its year only if that is not this one."""
    return day_and_year(day).removesuffix(f" {date.today().year}")


def day_and_time(moment: datetime) -> str:
    return f"{day_in_words(moment)} at {moment:%H:%M}"


_ACTIONS = {"create": "New file", "replace": "Rewrite file", "rename": "Rename file", "delete": "Delete file"}
_HEADING_OR_FIELD = re.compile(r"|#+ .*|\*\*(?:Added|Updated|Related files?)\b.*")


def action_name(change: Change) -> str:
    if is_marking(change):
        return "Still true"
    if change.action == "move" and not change.to and change.target:
        # Its card names one place, which would not say whether the entry comes, goes or stays.
        return "Reorder" if change.target.group == change.group else "Move to"
    return _ACTIONS.get(change.action, change.action)


def is_prose(path: str) -> bool:
    return path.lower().endswith((".md", ".mdc", ".txt"))


def is_code(change: Change) -> bool:
    return change.literal or (change.on_file and not is_prose(change.path) and not is_marking(change))


def texts_of(change: Change) -> tuple[str, str]:
    """What to show on each side. A change of spacing has no text of its own, so its spaces are drawn."""
    if mark := pending_mark(change):
        return mark.text, mark.text
    if change.kind != "spacing":
        return change.before or "", change.after or ""
    signs = str.maketrans({" ": "·", "\t": "→", "\n": "↵"})
    touch_ups = change.touch_ups or ()
    return "\n".join(t.old.translate(signs) for t in touch_ups), "\n".join(t.new.translate(signs) for t in touch_ups)


def without_the_known(before: str, after: str) -> tuple[str, str]:
    """Where an entry's title stands above its diff, a heading and fields that stayed the same only take room."""
    old, new = before.split("\n"), after.split("\n")
    same = 0
    while same < min(len(old), len(new)) - 1 and old[same] == new[same] and _HEADING_OR_FIELD.fullmatch(old[same]):
        same += 1
    return "\n".join(old[same:]), "\n".join(new[same:])
