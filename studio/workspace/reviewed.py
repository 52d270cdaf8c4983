"""Who reviewed each lesson, and when. It goes by the text alone, so it survives a squash, a rebase and a move."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from pydantic import AwareDatetime, Field

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.knowledge.document import parse
from studio.knowledge.entry import digest_of
from studio.workspace.overruled import still_standing
from studio.workspace.records import DecidedChange, decisions
from studio.workspace.snapshot import Snapshot
from studio.workspace.stored import Stored, new_id, now

STARTING_POINTS = ".studio/starting-points"
_MARKER = re.compile(r"\A\s*(?:#{1,6}|[-*+]|\d+[.)])\s+")


class StartingPoint(Stored):
    """The lessons that a team accepted as they stood, without reading each."""

    id: str = Field(default_factory=new_id)
    accepted: AwareDatetime = Field(default_factory=now)
    by: str = ""
    lessons: tuple[str, ...] = ()

    @property
    def path(self) -> str:
        return f"{STARTING_POINTS}/{self.accepted:%Y%m%d-%H%M%S}-{self.id}.json"


@dataclass(frozen=True)
class Approval:
    by: str
    when: datetime
    via: str = ""
    is_starting_point: bool = False  # Accepted with all the rest, which is not a review.


def lesson_key(text: str) -> str:
    """The same under another bullet or heading level, and however its lines are wrapped."""
    return digest_of(" ".join(_MARKER.sub("", text).split()))


def keys_in(path: str, text: str | None) -> set[str]:
    """Those of the entries that a file, or a part of one, holds."""
    return {lesson_key(entry.text) for entry in parse(path, text.encode(errors="replace")).entries} if text else set()


class Approvals:
    """As the records in one snapshot tell it."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._by_key: dict[str, Approval] = {}
        self._given: dict[str, list[tuple[str, str]]] = {}  # By a decision's path, each file and key that it approves.
        for path in snapshot.under(STARTING_POINTS):
            with suppress(StudioError):  # Its lessons then count as not reviewed.
                point = StartingPoint.load(path, snapshot.read(path) or b"")
                self._by_key |= dict.fromkeys(point.lessons, Approval(point.by, point.accepted, is_starting_point=True))
        for decision in still_standing(decisions(snapshot).values()):
            approval = Approval(decision.reviewer, decision.decided, decision.via)
            given = self._given[decision.path] = []
            for part in decision.proposals:
                for each in part.changes:
                    keys = _approved_by(each, is_committed=part.proposal.kind.committed)
                    self._by_key |= dict.fromkeys(keys, approval)
                    given += [(each.change.destination, key) for key in keys]

    def of_text(self, text: str) -> Approval | None:
        return self._by_key.get(lesson_key(text))

    def of_change(self, change: Change) -> Approval | None:
        found = self._by_key.get(change.id) or self._by_key.get(_key(change))
        if not found and change.action == "remove":  # It may have gone with its file, whose text no record keeps.
            return self._by_key.get(_deletion_key(change.path))
        if found or change.action not in ("create", "replace"):
            return found
        approvals = [self._by_key.get(key) for key in new_lessons(change)]
        return approvals[0] if approvals and all(approvals) else None

    def on_a_branch(self, changes: Iterable[Change], fork: Snapshot) -> dict[str, Approval]:
        """By change id. Words that were approved for another place, or before the branch began, are still news."""
        left = Counter(each for record, given in self._given.items() if record not in fork.listing for each in given)
        found = {}
        # One approval covers one copy of the words, and first of all the copy that it was given for.
        for change in sorted(changes, key=lambda change: not left[change.destination, change.id]):
            keys = (change.id, _key(change), *new_lessons(change))
            if any(left[change.destination, key] > 0 for key in keys) and (approval := self.of_change(change)):
                found[change.id] = approval
                left[change.destination, _key(change)] -= 1
        return found


def new_lessons(change: Change) -> tuple[str, ...]:
    """For a change to a whole file, whose text a decision's record leaves out."""
    if change.action not in ("create", "replace"):
        return ()
    return tuple(sorted(keys_in(change.path, change.after) - keys_in(change.path, change.before)))


def _approved_by(decided: DecidedChange, *, is_committed: bool) -> set[str]:
    change = decided.change
    if decided.verdict != "rejected":
        # A section that was approved whole may be split into several entries today.
        parts = keys_in(change.path, change.after) if change.kind == "section" else ()
        return {change.id, _key(change), *decided.lessons, *parts}
    # To reject what is committed already is to approve taking it out.
    if is_committed and change.action == "add":
        return {_key(Change("remove", change.path, change.after))}
    return {_deletion_key(change.path)} if is_committed and change.action == "create" else set()


def _deletion_key(path: str) -> str:
    return _key(Change("delete", path))


def _key(change: Change) -> str:
    if change.on_file:
        return f"{change.action} {change.path} {change.to}" if change.action in ("rename", "delete") else change.id
    return lesson_key(change.after) if change.after else f"removed {lesson_key(change.before or '')}"
