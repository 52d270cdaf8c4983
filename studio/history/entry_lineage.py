"""Follows one entry back through the commits that shaped its file, and from there into the files it came from."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from studio.history.events import Difference
from studio.history.pairing import (
    Pair,
    Placed,
    SplitOf,
    VersionPair,
    holds_entries,
    pairs_of,
    same_lesson,
    version_pairs,
)
from studio.history.versions import Versions
from studio.knowledge.document import REGULAR, Document
from studio.knowledge.entry import Split
from studio.repository.log import Commit, Touch, in_date_order, read_log, real_parents, touches_between

Found = list[tuple[Commit, Difference]]


class _Node(NamedTuple):
    """A commit in the log of one file."""

    path: str
    log: dict[str, Commit]
    commit: Commit

    @property
    def touch(self) -> Touch:
        return self.commit.touch(self.path) or Touch(self.commit, self.path, "", "", REGULAR)

    def before(self, blob: str) -> "_Node | None":
        """The nearest earlier commit that left the file as `blob`."""
        earlier = (self._replace(commit=self.log[parent]) for parent in self.commit.parents if parent in self.log)
        return next((node for node in earlier if node.touch.new == blob), None)


class Lineage:
    """Asks git only about the files that the entry has been in, so it costs about as much as `git log -L`."""

    def __init__(self, versions: Versions) -> None:
        self._versions, self._repository = versions, versions.repository
        self._latest = lru_cache(maxsize=24)(self._read_latest)

    def trace(self, revision: str, placed: Placed, split_of: SplitOf) -> Found:
        """What happened to an entry that stands in `revision`, newest first."""
        found: Found = []
        seen = set()
        waiting = [(self._latest(revision, placed.entry.path), placed)]
        forked = False
        while waiting:
            node, placed = waiting.pop()
            if node is None or (key := (node.commit.id, node.path, placed.entry.text)) in seen:
                continue
            seen.add(key)
            events, earlier = self._step(node, placed, split_of)
            found += events
            waiting += earlier
            forked = forked or len(earlier) > 1
        if forked:
            order = in_date_order(self._repository, revision)
            found.sort(key=lambda each: order.index(each[0].id))
        return found

    def _read_latest(self, revision: str, path: str) -> _Node | None:
        log = read_log(self._repository, revision, path=path)
        return _Node(path, log, next(iter(log.values()))) if log else None

    def _step(self, node: _Node, placed: Placed, split_of: SplitOf) -> tuple[Found, list[tuple[_Node | None, Placed]]]:
        """The events of one commit, and where the entry stood before it."""
        readable, old = self._readable_before(node, placed.document.split)
        if old and (same := old.find(placed.entry.locator)) and same.twins == placed.entry.twins:
            return [], [(readable.before(readable.touch.old), Placed(old, same))]

        def splits(path: str) -> Split | None:
            return placed.document.split if path == node.path else split_of(path)

        parents = real_parents(self._repository, node.commit.id) or [""]
        pairs = {parent: self._pair(node, parent, parent == parents[0], old, placed, splits) for parent in parents}
        origins = {parent: pair for parent, pair in pairs.items() if pair.old}
        if not origins:
            return self._arrival(node, placed, splits)
        # A merge that took the entry as one side had it did nothing to it.
        untouched = {parent: pair for parent, pair in origins.items() if pair.difference() is None}
        merged = len(parents) > 1 and any(p.old and p.old.entry.text == placed.entry.text for p in origins.values())
        difference = None if untouched or merged else next(iter(origins.values())).difference()
        earlier = []
        for parent, pair in list(untouched.items())[:1] or origins.items():
            assert pair.old
            path, moved = pair.old.entry.path, pair.difference()
            if path != node.path:
                earlier.append((self._latest(node.commit.id if moved and moved.carried else parent, path), pair.old))
            elif parent == parents[0]:
                earlier.append((readable.before(readable.touch.old), pair.old))
            else:
                earlier.append((node.before(self._versions.blob(parent, path)), pair.old))
        return [(node.commit, difference)] if difference else [], earlier

    def _readable_before(self, node: _Node, split: Split) -> tuple[_Node, Document | None]:
        """A version that does not parse says nothing about its entries, so the one before it speaks."""
        while blob := node.touch.old:
            document = self._versions.document(node.path, blob, split)
            if not document.problem:
                return node, document
            if not (earlier := node.before(blob)):
                break
            node = earlier
        return node, None

    def _pair(
        self, node: _Node, parent: str, first: bool, old: Document | None, placed: Placed, splits: SplitOf
    ) -> Pair:
        def own(pairs: list[Pair]) -> Pair:
            mine = (pair for pair in pairs if pair.new and pair.new.entry.locator == placed.entry.locator)
            return next(mine, Pair(None, placed))

        old = old if first else self._versions.at(parent, node.path, placed.document.split)
        if old and (pair := own(pairs_of([VersionPair(old, placed.document)]))).old:
            return pair
        touches = {}  # A first commit has nothing to take from, and may be huge.
        if parent:
            touches = node.commit.touches if first else touches_between(self._repository, parent, node.commit)
        return own(pairs_of(self._steps(node, touches, splits)))

    def _steps(self, node: _Node, touches: dict[str, Touch], splits: SplitOf) -> list[VersionPair]:
        """Only a file that existed before can have given something to this one."""
        givers = [touch for touch in touches.values() if touch.old and holds_entries(touch)]
        own = touches.get(node.path, node.touch)
        twins = [touch for touch in givers if touch.old == own.new and not touch.new] if not own.old else []
        others = [touch for touch in twins or givers if touch.path != node.path]
        return version_pairs(self._versions, node.commit.id, [own, *others], splits)

    def _arrival(self, node: _Node, placed: Placed, splits: SplitOf) -> tuple[Found, list[tuple[_Node | None, Placed]]]:
        """The entry is new here, unless its document once lost it."""
        entry = placed.entry
        for past, document in self._older(node, placed.document.split, splits):
            lost = next((other for other in document.entries if same_lesson(entry, other)), None)
            if lost and past is node:
                break  # It has a twin, which is not its earlier self.
            if lost:
                now = self._versions.document(past.path, past.touch.new, document.split) if past.touch.new else None
                pairs = pairs_of([VersionPair(document, now)])
                if any(pair.old and pair.old.entry == lost and pair.new for pair in pairs):
                    break  # That one was reworded and lived on.
                restored = Difference("restored", "entry", entry.path, entry.path, "", entry.text, None, entry)
                removed = Difference("removed", "entry", lost.path, lost.path, lost.text, "", lost, None)
                events = [(node.commit, restored), (past.commit, removed)]
                return events, [(past.before(past.touch.old), Placed(document, lost))]
        return [(node.commit, Difference("added", "entry", entry.path, entry.path, "", entry.text, None, entry))], []

    def _older(self, start: _Node, split: Split, splits: SplitOf) -> Iterator[tuple[_Node, Document]]:
        """Each commit of the document with the version that it replaced, across deletions and renames."""
        node: _Node | None = start
        while node:
            if blob := node.touch.old:
                yield node, self._versions.document(node.path, blob, split)
            following = node.before(blob)
            if not blob and not following and f"{'0' * 40} D\0" in node.commit.raw:
                steps = self._steps(node, node.commit.touches, splits)
                renamed = (s.old for s in steps if s.old and s.new and s.new.path == node.path and not s.copied)
                if former := next(renamed, None):
                    following = self._latest(f"{node.commit.id}^", former.path)
            node = following
