"""Finds out why a change was made, from the decision record in its commit or from the agent's learning log."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache
from itertools import takewhile

from studio.errors import StudioError
from studio.history.decided_changes import COPIED_IT, MADE_IT, Approvals
from studio.history.events import UNREVIEWED, Difference, Event, Reason
from studio.history.versions import Versions
from studio.knowledge.document import is_json
from studio.knowledge.log_format import LOG_NAME, load_record, log_names, log_number, updates_in
from studio.knowledge.paths import folder_of, join, name_of
from studio.repository.log import Commit
from studio.workspace.records import DECISIONS, Decision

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
        self._logs_touched = lru_cache(maxsize=8)(_logs_touched)
        self._logs_in = lru_cache(maxsize=64)(self._find_logs)
        self._approvals = lru_cache(maxsize=512)(lambda commit: Approvals(self._decisions(commit)))
        self._log = lru_cache(maxsize=8)(self._read_log)

    def event(self, commit: Commit, difference: Difference, head: str, *, at_boundary: bool = False) -> Event:
        """At the start of a shallow clone every record seems new, so one speaks only for the very text it names."""
        decided = self._decided(commit, difference, exact=at_boundary)
        reason = decided or self._logged(commit, difference, head) or Reason()
        if difference.kind == "added" and reason.origin in ("restore", "undo"):
            difference = replace(difference, kind="restored")
        return Event(commit, difference, reason, at_boundary)

    def _origins(self, commit: Commit) -> tuple[str, ...]:
        """How the commit's changes came about, as keys of ORIGIN_LABELS."""
        parts = [part for decision in self._decisions(commit) for part in decision.proposals]
        origins = [part.proposal.origin for part in parts if any(each.verdict != "rejected" for each in part.changes)]
        return tuple(dict.fromkeys(origins)) or ("log" if f"{LOG_NAME}\0" in commit.raw else UNREVIEWED,)

    def _reviewers(self, commit: Commit) -> set[str]:
        return {_reviewer(decision) for decision in self._decisions(commit) if decision.reviewer}

    def _read_decisions(self, commit: Commit) -> list[Decision]:
        if f"\0{DECISIONS}/" not in commit.raw:
            return []
        added = [t for t in commit.touches.values() if t.path.startswith(f"{DECISIONS}/") and t.new and not t.old]
        return [decision for touch in added if (decision := self._read_decision(touch.new))]

    def _read_decision(self, blob: str) -> Decision | None:
        try:
            return Decision.load("A decision record", self._versions.data(blob))
        except StudioError:
            return None  # A damaged record, or a newer one, must not hide the history that git has.

    def _decided(self, commit: Commit, difference: Difference, *, exact: bool) -> Reason | None:
        fit, approval = self._approvals(commit).behind(difference)
        if approval is None or (exact and fit < MADE_IT):
            return None
        decision, about, each = approval.decision, approval.part.proposal, approval.decided
        reasoning = (each.change.reasoning or each.reason) if fit > COPIED_IT else ""
        return Reason(
            reasoning, about.origin, about.trigger, about.query, about.model, _reviewer(decision), decision.via
        )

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


def _logs_touched(commit: Commit) -> list[str]:
    return list(filter(log_number, commit.touches))


def _reviewer(decision: Decision) -> str:
    return decision.reviewer.partition(" <")[0]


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
