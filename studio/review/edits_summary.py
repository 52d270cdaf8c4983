"""Says in one line what a person's edits do, for the subject of their commit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from studio.knowledge.change import Action, Change
from studio.knowledge.memory_index import NOTE_TIE, follows_its_note
from studio.wording import counted, listed
from studio.workspace.pending_marks import is_marking

MERGE_TIE = "merge-"
"""How the tie starts that holds the changes of one merge together."""
SIGNPOST_TIE = "signpost-"
"""With a path after it, the tie of what tells an agent where lessons have moved to."""
_ROOM = 72
_VERBS: dict[Action, str] = {"remove": "remove", "add": "add", "edit": "reword", "move": "move"}


def is_merge(change: Change) -> bool:
    return change.tie.startswith(MERGE_TIE)


def removes_a_lesson(change: Change) -> bool:
    """A note that goes with its index line, or into a merge, is a lesson rather than a file."""
    return change.action == "remove" or (change.action == "delete" and change.tie.startswith((NOTE_TIE, MERGE_TIE)))


def summary_of(changes: Sequence[Change], agents: Sequence[str]) -> str:
    """Such as "Remove 9, merge 4 into 2 and confirm 12 lessons in billing"."""
    changes = [change for change in changes if not change.tie.startswith(SIGNPOST_TIE)] or changes
    changes = [change for change in changes if not follows_its_note(change)] or changes
    changes = [replace(change, action="remove") if removes_a_lesson(change) else change for change in changes]
    merging = [change for change in changes if is_merge(change)]
    others = [change for change in changes if not is_merge(change) and not is_marking(change)]
    on_lessons = Counter(c.action for c in others if not c.on_file and c.kind not in ("gap", "spacing"))
    counts = [(verb, on_lessons[action]) for action, verb in _VERBS.items()]
    merges = len({change.tie for change in merging})
    counts.insert(1, (f"merge {merges + sum(change.action == 'remove' for change in merging):,} into", merges))
    counts.append(("confirm", sum(is_marking(change) and not is_merge(change) for change in changes)))
    counts = [(verb, number) for verb, number in counts if number]
    bare = [f"{verb} {number:,}" for verb, number in counts]
    deleted = {change.path for change in others if change.action == "delete"}
    changed = {c.path for c in others if c.on_file or not (counts or on_lessons)} - deleted
    tail = [
        f"{verb} {counted(len(files), 'file')}" for verb, files in (("delete", deleted), ("change", changed)) if files
    ]
    whole = [*bare[:-1], *(f"{verb} {counted(number, 'lesson')}" for verb, number in counts[-1:]), *tail]
    whose = f" in {listed(list(agents), 1)}" if agents else ""
    wordings = [listed(whole, len(whole)) + whose, ", ".join(bare + tail) + whose, ", ".join(bare + tail)]
    subject = next((each for each in wordings if len(each) <= _ROOM), wordings[-1])
    return subject[:1].upper() + subject[1:]
