"""Tells a formatter's work from another writer's, in a file that changed just after the studio wrote it."""

import json
import re
from dataclasses import replace
from difflib import SequenceMatcher

from studio.knowledge.change import Change
from studio.knowledge.document import File, parse
from studio.knowledge.entry_diff import diff, emptied
from studio.knowledge.splicing import splice

_WORD = re.compile(r"[^\W_]+")


def same_json(one: File | None, other: File | None) -> bool:
    try:
        return bool(one and other and json.loads(one.data) == json.loads(other.data))
    except (ValueError, RecursionError):
        return False


def rewrites(path: str, old: File | None, ours: File, now: File) -> list[Change]:
    """The steps from `ours` to `now` that a formatter or a spelling fixer could have made."""
    was = _entries(path, old)
    # Nobody else has had the time to reword an entry that was only just written.
    return [
        step
        for step in diff(parse(path, ours.data), parse(path, now.data))
        if _keeps_the_words(step) or (_is_new(step, was) and len(_words(step.before)) == len(_words(step.after)))
    ]


def reformats_what_is_new(path: str, old: File | None, ours: File, now: File) -> bool:
    was = _entries(path, old)
    return any(_keeps_the_words(step) and _is_new(step, was) for step in rewrites(path, old, ours, now))


def with_whole_lines(step: Change, ours: File) -> Change:
    """A change of spacing holds only what stands between the entries, which says little to a reader."""
    if step.kind != "spacing":
        return step
    document = parse(step.path, ours.data, step.split)
    before, after = document.text.splitlines(), splice(document, [step])[0].text.splitlines()
    runs = [run for run in SequenceMatcher(None, before, after).get_opcodes() if run[0] != "equal"]
    old = [line for _, start, end, _, _ in runs for line in before[start:end]]
    new = [line for _, _, _, start, end in runs for line in after[start:end]]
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


def _entries(path: str, file: File | None) -> set[str]:
    return {entry.text for entry in parse(path, file.data).entries} if file else set()


def _words(text: str | None) -> list[str]:
    return _WORD.findall((text or "").casefold())


def _keeps_the_words(step: Change) -> bool:
    return step.action in ("edit", "replace") and _words(step.before) == _words(step.after)


def _is_new(step: Change, old_entries: set[str]) -> bool:
    return step.action == "edit" and step.target is not None and step.before not in old_entries
