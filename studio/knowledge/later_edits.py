"""Tells a formatter's work from another writer's, in a file that changed just after the studio wrote it."""

import json
import re
from dataclasses import replace
from difflib import SequenceMatcher

from studio.knowledge.change import Change
from studio.knowledge.diffing import diff, emptied
from studio.knowledge.document import File, parse
from studio.knowledge.splicing import splice

_WORD = re.compile(r"[^\W_]+")


def same_json(one: File | None, other: File | None) -> bool:
    try:
        return bool(one and other and json.loads(one.data) == json.loads(other.data))
    except (ValueError, RecursionError):
        return False


def rewrites(path: str, old: File | None, ours: File, now: File) -> list[Change]:
    """The steps from `ours` to `now` that a formatter or a spelling fixer could have made."""
    was = {entry.text for entry in parse(path, old.data).entries} if old else set()
    return [step for step in diff(parse(path, ours.data), parse(path, now.data)) if _is_rewrite(step, was)]


def with_whole_lines(step: Change, ours: File) -> Change:
    """A change of spacing holds only what stands between the entries, which says little to a reader."""
    if step.kind != "spacing":
        return step
    document = parse(step.path, ours.data, step.split)
    before, after = document.text.splitlines(), splice(document, [step])[0].text.splitlines()
    runs = [run for run in SequenceMatcher(None, before, after).get_opcodes() if run[0] != "equal"]
    old, new = (
        [line for run in runs for line in side[run[at] : run[at + 1]]] for side, at in ((before, 1), (after, 3))
    )
    return replace(step, before="\n".join(old), after="\n".join(new)) if any((*old, *new)) else step


def taken_back(path: str, old: File | None, ours: File, now: File, *, with_rewrites: bool) -> File | None:
    """`now` without what turned `old` into `ours`. Where the two cannot be parted, it is `now` as it stands."""
    if now.data == ours.data or same_json(now, ours):
        return old
    written = parse(path, ours.data)
    undone = rewrites(path, old, ours, now) if with_rewrites else []
    theirs = [step for step in diff(written, parse(path, now.data)) if step not in undone]
    if not theirs:
        return old
    if any(step.on_file for step in theirs):
        return now
    start = parse(path, old.data, theirs[0].split) if old else emptied(written)[1]
    result, failures = (start, True) if start.problem else splice(start, theirs)
    return now if failures else File(result.data, now.mode)


def _is_rewrite(step: Change, old_entries: set[str]) -> bool:
    before, after = (_WORD.findall((text or "").casefold()) for text in (step.before, step.after))
    # Nobody else has had the time to reword an entry that was only just written.
    is_ours = step.kind in ("item", "field", "bullet", "section") and step.before not in old_entries
    return step.action in ("edit", "replace") and (before == after or (is_ours and len(before) == len(after)))
