"""The one door to history. Keep a `History` for as long as its workspace is open: it remembers what it has read."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from studio.errors import StudioError
from studio.history.commit_index import EVERYTHING, CommitIndex, Filter
from studio.history.entry_lineage import Lineage
from studio.history.events import Difference, Event, Timeline
from studio.history.kept_wordings import KeptWordings
from studio.history.later_reviews import LaterReviews
from studio.history.pairing import Placed, differences_of, holds_entries, same_lesson, version_pairs
from studio.history.reasons import Reasons
from studio.history.sizes import Size, sizes_over_time
from studio.history.versions import Versions
from studio.knowledge.entry import Entry, Split
from studio.knowledge.entry_matching import follow
from studio.knowledge.layouts.base import Agent
from studio.knowledge.layouts.expert import iteration_path
from studio.repository.log import Commit, Touch, latest_commits, real_parents, shallow_commits, touches_between
from studio.text.encoding import decode
from studio.workspace import Snapshot, Workspace

Check = Callable[[], object]  # Called now and then during long work, which it may end by raising.
_HEADING_LINE = re.compile(rb"^#.*", re.M)


@dataclass(frozen=True)
class Deleted:
    agent: Agent  # It may have gone too.
    entry: Entry
    event: Event

    def __reduce__(self) -> tuple[type["Deleted"], tuple[Agent, Entry, Event]]:
        """For another process, without lists of files: a copy of them for each entry would grow as their square."""
        agent, commit = replace(self.agent, documents=(), fixtures=()), replace(self.event.commit, raw="")
        return Deleted, (agent, self.entry, replace(self.event, commit=commit))


class History:
    """Any thread may use it, but never the UI thread."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.versions = Versions(workspace.repository)
        self.reasons = Reasons(self.versions)
        self._lock = threading.Lock()
        self._wordings = KeptWordings(workspace.folder)
        self._later = lru_cache(maxsize=2)(lambda head: LaterReviews(workspace.at(head)))
        self._forget(frozenset())

    def _forget(self, boundary: frozenset[str]) -> None:
        self._boundary = boundary
        self._lineage = Lineage(self.versions)
        self._commit_index: CommitIndex | None = None
        self._traced = lru_cache(maxsize=256)(self._trace)
        self._events = lru_cache(maxsize=256)(self._read_events)
        self._removals: dict[str, list[Event]] = {}

    def _head(self) -> str | None:
        if (boundary := shallow_commits(self.workspace.repository)) != self._boundary:
            self._forget(boundary)
        return self.workspace.repository.commit_id()

    def commit_index(self) -> CommitIndex:
        with self._lock:
            head = self._head()
            if self._commit_index is None or self._commit_index.head != head:
                self._commit_index = CommitIndex(self.versions, head, self._commit_index)
            return self._commit_index

    def stops_at(self) -> Commit | None:
        """The oldest commit of a shallow clone."""
        commits = self.commit_index().commits
        return next((commit for commit in reversed(commits.values()) if commit.id in self._boundary), None)

    def of_entry(self, snapshot: Snapshot, entry: Entry) -> Timeline:
        """`entry` is one of the snapshot's. One that was never committed has no events."""
        head = self._head()
        if self.versions.filtered([entry.path]):
            return Timeline()
        shown = snapshot.document(entry.path)
        committed = self.versions.at(snapshot.revision, entry.path, shown.split) if snapshot.revision else None
        if not snapshot.revision or not committed or entry not in shown.entries:
            return Timeline()
        same = entry if committed.data == shown.data else follow(entry, shown.entries, committed.entries)
        return self._credited(self._traced(snapshot.revision, same, shown.split), head) if same else Timeline()

    def of_deleted(self, removal: Event) -> Timeline:
        """The life of an entry up to the event that removed it."""
        entry, commit = removal.difference.old, removal.commit
        revision = commit.id if removal.difference.carried else self.workspace.repository.commit_id(f"{commit.id}^")
        if entry is None or revision is None:
            return Timeline((removal,))
        earlier = self._traced(revision, entry, self.commit_index().known.split_of(entry.path))
        return self._credited(replace(earlier, events=(removal, *earlier.events)), self.commit_index().head)

    def _trace(self, revision: str, entry: Entry, split: Split | None) -> Timeline:
        document = self.versions.at(revision, entry.path, split)
        if document is None:
            return Timeline()
        found = self._lineage.trace(revision, Placed(document, entry), lambda path: self.workspace.at().split_of(path))
        events = tuple(self.reasons.event(c, done, revision, at_boundary=c.id in self._boundary) for c, done in found)
        return Timeline(events, next((event.commit for event in events if event.at_boundary), None))

    def later_reviews(self) -> LaterReviews:
        return self._later(self.commit_index().head)

    def _credited(self, timeline: Timeline, head: str | None) -> Timeline:
        return replace(timeline, events=tuple(map(self._later(head).credited, timeline.events)))

    def commits(self, only: Filter = EVERYTHING, check: Check = bool) -> list[tuple[Commit, frozenset[str] | None]]:
        """Those that changed knowledge, newest first, each with the paths that the filter asks about."""
        index = self.commit_index()
        paths = self._paths(index, only)
        found = []
        for commit_id, touches in index.touched.items():
            check()
            commit, wanted = index.commits[commit_id], paths
            if wanted is not None and not any(touch.path in wanted for touch in touches):
                continue
            if wanted and only.path in wanted and any(touch.path in wanted and not touch.old for touch in touches):
                moves = (event.difference for event in self.events(commit, wanted))
                paths = wanted | {move.source for move in moves if move.part == "file" and move.path in wanted}
            if self._passes(commit, wanted, only) and (len(commit.parents) < 2 or self.events(commit, wanted)):
                found.append((commit, wanted))
        self._wordings.save()
        return found

    def _paths(self, index: CommitIndex, only: Filter) -> frozenset[str] | None:
        paths = frozenset(index.paths_of(only.agent)) if only.agent else None
        if only.path:
            inside = frozenset((only.path, *index.known.under(only.path)))
            return inside if paths is None else inside & paths
        return paths

    def _passes(self, commit: Commit, paths: frozenset[str] | None, only: Filter) -> bool:
        day = commit.date.date()
        return (
            (only.since or day) <= day <= (only.until or day)
            and (not only.origin or only.origin in self.reasons.origins(commit))
            and (only.person in ("", commit.author) or self._was_reviewed_by(only.person, commit, paths))
            and (not only.unreviewed or self._awaits_review(commit, paths))
        )

    def _awaits_review(self, commit: Commit, paths: frozenset[str] | None) -> bool:
        index = self.commit_index()
        if paths is not None or self.reasons.reviewers(commit):
            return bool(self.events(commit, paths, unreviewed=True))
        touches = index.touched[commit.id]
        key = (commit.id, commit.parents, *((t.path, index.known.split_of(t.path)) for t in touches))
        differences = self._wordings.of(key, lambda: self._events(commit, touches))
        return any(map(self._later(index.head).stands_unapproved, differences))

    def _was_reviewed_by(self, person: str, commit: Commit, paths: frozenset[str] | None) -> bool:
        return person in self.reasons.reviewers(commit) or (
            person in self.later_reviews().reviewers
            and any(event.reason.reviewer == person for event in self.events(commit, paths))
        )

    def events(self, commit: Commit, paths: frozenset[str] | None = None, *, unreviewed: bool = False) -> list[Event]:
        """What one commit did, entry by entry: all of it, or what concerns `paths`."""
        index = self.commit_index()
        touches, later = index.touched.get(commit.id, ()), self._later(index.head)
        if paths is not None and all(not touch.old for touch in touches):
            touches = tuple(touch for touch in touches if touch.path in paths)  # A first commit may be huge.
        events = (event for event in self._events(commit, touches) if _concerns(event.difference, paths))
        return list(filter(later.awaits_review, events) if unreviewed else map(later.credited, events))

    def _read_events(self, commit: Commit, touches: tuple[Touch, ...]) -> list[Event]:
        repository = self.workspace.repository
        differences = self._differences(commit.id, touches)
        for parent in real_parents(repository, commit.id)[1:] if len(commit.parents) > 1 else ():
            # What a merge did itself is what neither side had done.
            theirs = touches_between(repository, parent, commit).values()
            outcomes = {_outcome(each) for each in self._differences(commit.id, theirs)}
            differences = [each for each in differences if _outcome(each) in outcomes and each.part != "file"]
        head, at_boundary = str(self.commit_index().head), commit.id in self._boundary
        return [self.reasons.event(commit, difference, head, at_boundary=at_boundary) for difference in differences]

    def _differences(self, revision: str, touches: Iterable[Touch]) -> list[Difference]:
        index = self.commit_index()
        touches = list(filter(index.is_knowledge, touches))
        links = []
        for _, path, old, new, _ in (touch for touch in touches if not holds_entries(touch)):
            before, after = (decode(self.versions.data(blob))[0].strip() if blob else "" for blob in (old, new))
            links.append(Difference("edited" if old else "added", "link", path, path, before, after))
        steps = version_pairs(self.versions, revision, filter(holds_entries, touches), index.known.split_of)
        return [*links, *differences_of(steps)]

    def timeline(self, only: Filter = EVERYTHING, *, most: int | None = None, check: Check = bool) -> Timeline:
        """Of the workspace, an agent or a document. With `most`, it ends with the commit that reaches that many."""
        events: list[Event] = []
        for commit, paths in self.commits(only, check):
            check()
            events += self.events(commit, paths, unreviewed=only.unreviewed)
            if most is not None and len(events) >= most:
                return Timeline(tuple(_with_restorations(events)))
        return Timeline(tuple(_with_restorations(events)), self.stops_at())

    def between(self, old: str, new: str, only: Filter = EVERYTHING) -> list[Difference]:
        """What differs from one revision to another, whichever is older."""
        repository, ids = self.workspace.repository, []
        for revision in (old, new):
            if not (commit := repository.commit_id(revision)):
                raise StudioError(f"“{revision}” is not a commit in this repository.")
            ids.append(commit)
        paths = None
        if only.agent or only.path:
            wanted = [each for _, each in self.commits(Filter(only.agent, only.path)) if each]
            paths = wanted[-1] if wanted else frozenset()
        touches = touches_between(repository, ids[0], latest_commits(repository, ids[1])[0]).values()
        return self._differences(ids[1], (touch for touch in touches if paths is None or touch.path in paths))

    def explain(self, differences: Sequence[Difference], only: Filter, check: Check = bool) -> list[Event | None]:
        """For each difference, the latest event among those filtered that brought it about.

        Going back to an earlier iteration loses entries that nobody removed. Those get the event that wrote them.
        """
        causes: dict[tuple[str, str], Event] = {}
        wanted = {_outcome(difference) for difference in differences}
        lost = {("entry", difference.before) for difference in differences if difference.kind == "removed"}
        paths = {path for difference in differences for path in (difference.path, difference.source)}
        for commit, within in self.commits(only, check):
            if wanted <= causes.keys():
                break
            check()
            for event in self.events(commit, within) if within or not paths.isdisjoint(commit.touches) else ():
                done = event.difference
                # A rename says nothing about why an entry was written.
                asked = _outcome(done) in wanted or _outcome(done) in lost
                if asked and (event.reason.reasoning or done.kind != "moved"):
                    causes.setdefault(_outcome(done), event)
        written = {("gone", text): causes.get((part, text)) for part, text in lost}
        return [causes.get(_outcome(each)) or written.get(_outcome(each)) for each in differences]

    def deleted(self, snapshot: Snapshot, check: Check = bool) -> list[Deleted]:
        """The entries that were removed and that their agent still lacks in `snapshot`, latest first."""
        index = self.commit_index()
        found, seen = [], set()
        held: dict[str, set[str]] = {}
        for commit_id, touches in index.touched.items():
            if commit_id not in self._removals:
                check()
                commit = index.commits[commit_id]
                events = self.events(commit) if any(self._may_remove(index, touch) for touch in touches) else []
                self._removals[commit_id] = [e for e in events if e.difference.kind == "removed" and e.difference.old]
            for event in self._removals[commit_id]:
                entry, agent = event.difference.old, index.known.owner(event.difference.path)
                if entry and agent:
                    if agent.id not in held:
                        held[agent.id] = set(map(_identity, _live_entries(snapshot, index.paths_of(agent.id))))
                    if (name := _identity(entry)) not in held[agent.id] and (agent.id, name) not in seen:
                        seen.add((agent.id, name))
                        found.append(Deleted(agent, entry, event))
        return found

    def _may_remove(self, index: CommitIndex, touch: Touch) -> bool:
        """Sections with unchanged headings are all still there, which spares parsing most of a long history."""
        if not touch.old or not touch.new or index.known.split_of(touch.path) != "h2":
            return bool(touch.old or iteration_path(touch.path))
        old, new = (_HEADING_LINE.findall(self.versions.data(blob)) for blob in (touch.old, touch.new))
        return not old or bool(Counter(old) - Counter(new))

    def sizes(self, agent_id: str, check: Check = bool, only: Filter = EVERYTHING) -> list[Size]:
        """Within the filter's path and period. What only people write is left out, unless the agent has no more."""
        index = self.commit_index()
        paths = index.paths_of(agent_id)
        if only.path:
            paths &= {path for _, each in self.commits(Filter(path=only.path), check)[-1:] for path in each or ()}
        infos = [info for path in paths if (info := index.known.info(path))]
        learned = [info.path for info in infos if info.access != "people"] or [info.path for info in infos]
        return sizes_over_time(self.versions, index, learned, check, only)


def _concerns(difference: Difference, paths: frozenset[str] | None) -> bool:
    return paths is None or difference.path in paths or (difference.source in paths and not difference.carried)


def _outcome(difference: Difference) -> tuple[str, str]:
    if difference.kind == "removed":
        return "gone", difference.before
    return difference.part, difference.after or difference.path


def _identity(entry: Entry) -> str:
    return entry.title if entry.kind == "section" else entry.group if entry.kind == "field" else entry.text


def _live_entries(snapshot: Snapshot, paths: Iterable[str]) -> Iterator[Entry]:
    """For an expert, those that its next change would build on."""
    owners = {owner.id: owner for path in paths if (owner := snapshot.owner(path))}
    for info in (info for owner in owners.values() for info in owner.documents):
        if info.access != "log" and snapshot.locate(snapshot.proposal_path(info.path)) == info.path:
            yield from snapshot.document(info.path).entries


def _with_restorations(events: list[Event]) -> list[Event]:
    removed: dict[str, Entry] = {}
    marked = []
    for event in reversed(events):
        old, new, kind = event.difference.old, event.difference.new, event.difference.kind
        if kind == "removed" and old:
            removed[_identity(old)] = old
        elif kind == "added" and new and (was := removed.pop(_identity(new), None)) and same_lesson(was, new):
            event = replace(event, difference=replace(event.difference, kind="restored"))
        marked.append(event)
    return marked[::-1]
