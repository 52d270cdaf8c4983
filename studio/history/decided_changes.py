"""Finds, among the changes that a commit's decision records approve, the one that made a difference."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from studio.history.events import Difference
from studio.knowledge.change import Change
from studio.knowledge.layouts.expert import iteration_path
from studio.workspace.records import DecidedChange, DecidedProposal, Decision

MADE_IT, ON_ITS_FILE, COPIED_IT = 3, 2, 1


class Approval(NamedTuple):
    decision: Decision
    part: DecidedProposal
    decided: DecidedChange


class Approvals:
    """Filed by path and by text, as one commit may hold thousands. The latest decision comes first."""

    def __init__(self, decisions: list[Decision]) -> None:
        self._all = [
            Approval(decision, part, each)
            for decision in reversed(decisions)
            for part in decision.proposals
            for each in part.changes
            if each.verdict != "rejected"
        ]
        self._places: dict[Hashable, list[int]] = defaultdict(list)
        for place, approval in enumerate(self._all):
            for key in _keys(approval.decided.change):
                self._places[key].append(place)

    def behind(self, difference: Difference) -> tuple[int, Approval | None]:
        """The first that fits best, and how well it fits."""
        best, found = 0, None
        for place in self._candidates(difference):
            if (fit := _fit(self._all[place].decided.change, difference)) > best:
                best, found = fit, self._all[place]
            if best == MADE_IT:
                break
        return best, found

    def _candidates(self, difference: Difference) -> Iterator[int]:
        def filed(*what: str) -> Iterable[int]:
            paths = {difference.path, difference.source}
            return sorted(place for path in paths for place in self._places.get((path, *what), ()))

        if difference.part == "entry":
            yield from filed("after", difference.after) if difference.new else filed("before", difference.before)
            yield from filed("adds or replaces")
        else:
            yield from filed()
        if copy := iteration_path(difference.path):
            yield from self._places.get((copy.root, copy.number), [])[:1]


def _keys(change: Change) -> Iterator[Hashable]:
    for path in change.paths:
        yield from ((path,), (path, "after", change.after), (path, "before", change.before))
        if change.on_file or change.action == "add":
            yield path, "adds or replaces"
    if aim := iteration_path(change.destination):
        yield aim.root, aim.number


def _fit(change: Change, difference: Difference) -> int:
    """A developer's commit may hold unreviewed edits beside reviewed ones, so sharing a file is not enough."""
    if {difference.path, difference.source} & set(change.paths):
        if change.on_file:
            return ON_ITS_FILE
        if difference.part != "entry":
            made = change.kind in ("gap", "spacing") or (difference.part == "file" and change.action == "move")
        elif change.action == "add" and difference.old and difference.new:  # It lengthened an entry.
            made = bool(change.after) and str(change.after) in difference.after
        else:
            made = change.after == difference.after if difference.new else change.before == difference.before
        if made and not difference.only_went_along:
            return MADE_IT
    copy, aim = iteration_path(difference.path), iteration_path(change.destination)
    same_iteration = copy and aim and (copy.root, copy.number) == (aim.root, aim.number)
    return COPIED_IT if difference.only_went_along and same_iteration else 0
