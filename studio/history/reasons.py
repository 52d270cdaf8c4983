"""Finds out why a change was made, from the decision record in its commit or from the agent's learning log."""

import json
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache
from itertools import takewhile
from typing import NamedTuple

from studio.errors import StudioError
from studio.history.events import UNREVIEWED, Difference, Event, Reason
from studio.history.versions import Versions
from studio.knowledge.change import Change
from studio.knowledge.document import is_json
from studio.knowledge.layouts.expert import iteration_path
from studio.knowledge.log_format import LOG_NAME, load_record, log_names, log_number, updates_in
from studio.knowledge.paths import folder_of, join, name_of
from studio.repository.log import Commit
from studio.workspace.overruled import may_uphold, overrulings
from studio.workspace.records import DECISIONS, DecidedChange, DecidedProposal, Decision

_MADE_IT, _ON_ITS_FILE, _COPIED_IT = 3, 2, 1  # How well an approved change fits a difference.
_LONGEST_LOG_DELAY = timedelta(days=1)  # A later record of the same text tells of its move or its return.


@dataclass(frozen=True)
class _Logged:
    """One update of a learning log, whatever the shape of its record."""

    record: str
    when: datetime | None
    file: str
    added: str
    removed: str
    reason: Reason
    moves: bool = False  # Its record also removes the text that it adds.


_Log = dict[tuple[str, str], list[_Logged]]  # By "added" or "removed", and that text.


class Reasons:
    def __init__(self, versions: Versions) -> None:
        self._versions = versions
        self._decisions = lru_cache(maxsize=512)(self._read_decisions)
        self.origins = cache(self._origins)
        self.reviewers = cache(self._reviewers)
        self._logs_touched = lru_cache(maxsize=8)(lambda commit: list(filter(log_number, commit.touches)))
        self._logs_in = lru_cache(maxsize=64)(self._find_logs)
        self._approvals = lru_cache(maxsize=512)(lambda commit: _Approvals(self._decisions(commit)))
        self._upholdings = lru_cache(maxsize=2)(self._find_upholdings)
        self._overruled = lru_cache(maxsize=8)(
            lambda commit, head: overrulings([*self._decisions(commit), *self._upholdings(head)])
        )
        self._upholding = cache(self._read_upholding)
        self._log = lru_cache(maxsize=8)(self._read_log)

    def event(self, commit: Commit, difference: Difference, head: str, *, at_boundary: bool = False) -> Event:
        """At the start of a shallow clone every record seems new, so one speaks only for the very text it names."""
        decided = self._decided(commit, difference, head, exact=at_boundary)
        reason = decided or self._logged(commit, difference, head) or Reason()
        if difference.kind == "added" and reason.origin in ("restore", "undo"):
            difference = replace(difference, kind="restored")
        return Event(commit, difference, reason, at_boundary)

    def _origins(self, commit: Commit) -> tuple[str, ...]:
        """How the commit's changes came about, as keys of ORIGIN_LABELS."""
        parts = [part for decision in self._decisions(commit) for part in decision.proposals]
        origins = [part.proposal.origin for part in parts if any(_carried_out(part))]
        return tuple(dict.fromkeys(origins)) or ("log" if f"{LOG_NAME}\0" in commit.raw else UNREVIEWED,)

    def _reviewers(self, commit: Commit) -> set[str]:
        return {decision.reviewer for decision in self._decisions(commit) if decision.reviewer}

    def _read_decisions(self, commit: Commit) -> list[Decision]:
        if f"\0{DECISIONS}/" not in commit.raw:
            return []
        added = [t for t in commit.touches.values() if t.path.startswith(f"{DECISIONS}/") and t.new and not t.old]
        decisions = []
        for touch in added:
            with suppress(StudioError):  # A damaged record, or a newer one, must not hide the history that git has.
                decisions.append(Decision.load(touch.path, self._versions.data(touch.new)))
        return decisions

    def _decided(self, commit: Commit, difference: Difference, head: str, *, exact: bool) -> Reason | None:
        fit, approval = self._approvals(commit).behind(difference)
        if approval is None or (exact and fit < _MADE_IT):
            return None
        decision, about, each = approval.decision, approval.part.proposal, approval.decided
        reasoning = (each.change.reasoning or each.reason) if fit > _COPIED_IT else ""
        if lost := self._overruled(commit, head).get((decision.id, about.id, each.change.id)):
            reasoning = (
                f"This approval was overruled. {lost.reason} The reason for the change was: {reasoning or 'none'}"
            )
        return Reason(reasoning, about.origin, about.trigger, about.query, about.model, decision.reviewer, decision.via)

    def _find_upholdings(self, head: str) -> list[Decision]:
        records = self._versions.repository.tree(head, DECISIONS)
        return [found for path, blob in records.items() if (found := self._upholding(path, blob.id))]

    def _read_upholding(self, path: str, blob: str) -> Decision | None:
        with suppress(StudioError):
            return Decision.load(path, data) if may_uphold(data := self._versions.data(blob)) else None
        return None

    def _logged(self, commit: Commit, difference: Difference, head: str) -> Reason | None:
        text = difference.after if difference.new else difference.before
        if difference.part != "entry" or not is_json(difference.path) or not (difference.before or difference.after):
            return None
        key = ("added" if difference.new else "removed", text)
        folder = folder_of(difference.path)
        folders = (folder, folder_of(folder), join(folder, "experience"))
        today = [update for each in folders for log in self._logs_in(head, each) for update in log.get(key, ())]
        # Some harnesses commit their log apart from the lesson.
        latest = commit.date + _LONGEST_LOG_DELAY
        timely = [
            u for u in today if (u.when is None or u.when <= latest) and not u.moves and difference.kind != "moved"
        ]
        # Reading the log as it stood at every commit grows as the square, so it is done only where there is doubt.
        if not len(today) == len(timely) == 1:
            for touch in (commit.touches[path] for path in self._logs_touched(commit) if folder_of(path) in folders):
                earlier = {update.record for update in self._log(touch.old).get(key, ())}
                if new := [update for update in self._log(touch.new).get(key, ()) if update.record not in earlier]:
                    return _nearest(new, difference, commit.date)
        return _nearest(timely, difference, commit.date) if timely else None

    def _find_logs(self, head: str, folder: str) -> list[_Log]:
        blobs = (self._versions.blob(head, join(folder, name)) for name in log_names())
        return [self._log(blob) for blob in (next(blobs), *takewhile(bool, blobs))]

    def _read_log(self, blob: str) -> _Log:
        log: _Log = defaultdict(list)
        for entry in self._versions.document(LOG_NAME, blob, None).entries if blob else ():
            updates = list(_updates(entry.text)) if entry.literal else []
            removed = {update.removed for update in updates if update.removed}
            for update in (replace(each, moves=each.added in removed) for each in updates):
                log["added", update.added].append(update)
                log["removed", update.removed].append(update)
        return log


def _nearest(updates: list[_Logged], difference: Difference, moment: datetime) -> Reason:
    def distance(update: _Logged) -> tuple[bool, float]:
        seconds = abs((update.when - moment).total_seconds()) if update.when else float("inf")
        return name_of(update.file) != name_of(difference.path), seconds

    return min(updates, key=distance).reason


def _updates(source: str) -> Iterator[_Logged]:
    for update in updates_in(load_record(source)):
        when, file, query, model = (_text(update.get(key)) for key in ("timestamp", "file", "query", "model"))
        reason = Reason(_text(update.reasoning), "log", _text(update.get("trigger", "tool")), query, model)
        yield _Logged(source, _moment(when), file, _text(update.added), _text(update.removed), reason)


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _moment(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _carried_out(part: DecidedProposal) -> Iterator[DecidedChange]:
    """Rejecting what is committed already carries out its opposite."""
    for each in part.changes:
        if each.verdict != "rejected":
            yield each
        elif part.proposal.kind.committed:
            opposite = replace(each.change, before=each.change.after, after=each.change.before, reasoning="")
            yield each.model_copy(update={"change": opposite})


class _Approval(NamedTuple):
    decision: Decision
    part: DecidedProposal
    decided: DecidedChange


class _Approvals:
    """A commit's approved changes, latest first. They are filed by path and by text, as there may be thousands."""

    def __init__(self, decisions: list[Decision]) -> None:
        self._all = [
            _Approval(decision, part, each)
            for decision in reversed(decisions)
            for part in decision.proposals
            for each in _carried_out(part)
        ]
        self._places: dict[Hashable, list[int]] = defaultdict(list)
        for place, approval in enumerate(self._all):
            for key in _keys(approval.decided.change):
                self._places[key].append(place)

    def behind(self, difference: Difference) -> tuple[int, _Approval | None]:
        """The first that fits best, and how well it fits."""
        best, found = 0, None
        for place in self._candidates(difference):
            if (fit := _fit(self._all[place].decided.change, difference)) > best:
                best, found = fit, self._all[place]
            if best == _MADE_IT:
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
            return _ON_ITS_FILE
        if difference.part != "entry":
            made = change.kind in ("gap", "spacing") or (difference.part == "file" and change.action == "move")
        elif change.action == "add" and difference.old and difference.new:  # It lengthened an entry.
            made = bool(change.after) and str(change.after) in difference.after
        else:
            made = change.after == difference.after if difference.new else change.before == difference.before
        if made and not difference.only_went_along:
            return _MADE_IT
    copy, aim = iteration_path(difference.path), iteration_path(change.destination)
    same_iteration = copy and aim and (copy.root, copy.number) == (aim.root, aim.number)
    return _COPIED_IT if difference.only_went_along and same_iteration else 0
