"""A document being changed: its entries as tiles between gaps, so that every untouched byte stays as it is."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from studio.errors import StudioError
from studio.knowledge.change import Change, Conflict, TargetGone, TouchUp
from studio.knowledge.document import Document, parse
from studio.knowledge.entry import Entry, Locator, digest_of
from studio.knowledge.entry_matching import match_entries
from studio.text.encoding import usual_line_end, with_lf

_MOST_REREAD = 2_000_000  # JSON values, or text that takes as long to read.


@dataclass(eq=False)
class Tile:
    locator: Locator  # As it was found or added; an edit does not alter it.
    group: str
    text: str
    literal: bool
    source: str
    is_field: bool
    changed: bool = False


class Tiling(ABC):
    """`gaps[n]` stands before `tiles[n]`, and one more gap ends the text."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.line_end = usual_line_end(document.text)
        self.gaps = document.gaps()
        self.tiles = [
            Tile(e.locator, e.group, e.text, e.literal, document.text[e.start : e.end], e.kind == "field")
            for e in document.entries
        ]
        self._by_digest: dict[str, list[Tile]] = defaultdict(list)
        for tile in self.tiles:
            self._by_digest[tile.locator.digest].append(tile)
        self._removed: set[Tile] = set()
        self._habits: dict[str | None, str | None] = {}
        self._regrouped = False
        self._sizes = Counter(tile.group for tile in self.tiles)
        self._occurrences = Counter((tile.group, tile.locator.digest) for tile in self.tiles)
        self._reread = 0
        self._last_found = 0

    @abstractmethod
    def _source(self, change: Change, index: int, old: str) -> str:
        """How the change's text is written in the tile at `index`."""

    @abstractmethod
    def _separator(self, group: str) -> str:
        """What this file usually puts between two entries of the group."""

    @abstractmethod
    def _open(self, change: Change, anchor: Tile | None) -> int:
        """Makes room for a group's first entry, and gives the index that it gets."""

    @abstractmethod
    def _close(self, index: int) -> str:
        """The one gap that is left when the tile at `index` goes."""

    @abstractmethod
    def substance(self, gap: str) -> tuple[str, str, str]:
        """A gap as leading spacing, what it says, and trailing spacing."""

    def says_the_same(self, gap: str, other: str) -> bool:
        return with_lf(self.substance(gap)[1]) == with_lf(self.substance(other)[1])

    def render(self) -> str:
        return "".join(gap + tile.source for gap, tile in zip(self.gaps, self.tiles, strict=False)) + self.gaps[-1]

    def result(self) -> Document | None:
        """The new document, or None unless it reads back as exactly the intended entries."""
        new = parse(self.document.path, self.document.encoding.encode(self.render()), self.document.split)
        intended = [(t.text, t.literal, self._regrouped or t.group) for t in self.tiles]
        found = [(e.text, e.literal, self._regrouped or e.group) for e in new.entries]
        return new if not new.problem and found == intended else None

    def edit(self, change: Change) -> None:
        tile = self._target(change)
        self._write(self._index(tile), change)

    def remove(self, change: Change) -> None:
        tile = self._target(change)
        index = self._index(tile)
        self.gaps[index : index + 2] = [self._close(index)]
        del self.tiles[index]
        self._sizes[tile.group] -= 1
        self._removed.add(tile)

    def _make_room(self, change: Change) -> int:
        """Adds the gap that a new entry needs, and gives the index that the entry gets."""
        anchor = self._find(change.anchor)
        last = next(self._places(change.group), None)
        if last is None:
            index = self._open(change, anchor)
        elif change.kind == "field" or self.tiles[last].is_field:
            message = f"“{change.group}” in {change.path} already has a single value."
            raise Conflict(change, message, self.tiles[last].text)
        else:
            index = self._index(anchor) if anchor and anchor.group == change.group else last + 1
            has_sibling_before = index > 0 and self.tiles[index - 1].group == change.group
            follows = has_sibling_before and not (change.leads and index <= last)
            self.gaps.insert(index if follows else index + 1, self._separator(change.group))
        return index

    def add(self, change: Change) -> None:
        index = self._make_room(change)
        digest = digest_of(change.after or "")
        occurrence = self._occurrences[change.group, digest]
        self._occurrences[change.group, digest] += 1
        locator = Locator(self.document.path, change.group, digest, occurrence, occurrence + 1)
        tile = Tile(locator, change.group, "", change.literal, "", change.kind == "field")
        self.tiles.insert(index, tile)
        self._sizes[tile.group] += 1
        self._by_digest[digest].append(tile)
        self._write(index, change)
        tile.changed = False

    def edit_gap(self, change: Change) -> None:
        before, after = change.before or "", (change.after or "").replace("\n", self.line_end)
        fitting = [at for at, gap in enumerate(self.gaps) if with_lf(self.substance(gap)[1]) == before]
        index = self._gap_before(change.anchor)
        if index not in fitting:
            if len(fitting) != 1 or not before:
                message = f"The text around the entries of {change.path} is no longer as this change expects."
                raise TargetGone(change, message)
            index = fitting[0]
        self.gaps[index] = self._with_substance(index, after)
        self._regrouped = True

    def touch_up(self, touch_up: TouchUp) -> None:
        index = self._gap_before(touch_up.entry)
        if index is None:
            return
        if touch_up.part == "gap" and self.gaps[index] == touch_up.old:
            if self.says_the_same(touch_up.old, touch_up.new):
                self.gaps[index] = touch_up.new
        elif touch_up.part == "entry" and touch_up.entry and self.tiles[index].source == touch_up.old:
            self.tiles[index].source = touch_up.new

    def _index(self, tile: Tile) -> int:
        """Changes mostly come in the document's order, so the search goes on from the last one."""
        try:
            self._last_found = self.tiles.index(tile, self._last_found)
        except ValueError:
            self._last_found = self.tiles.index(tile)
        return self._last_found

    def _places(self, group: str) -> Iterator[int]:
        """The indexes of a group's tiles, from the last, because that is where documents grow."""
        places = (at for at in reversed(range(len(self.tiles))) if self.tiles[at].group == group)
        return islice(places, self._sizes[group])

    def may_reread(self, cost: int) -> bool:
        return self._reread + cost <= _MOST_REREAD

    def _allow_rereading(self, cost: int) -> None:
        """Placing a new group takes a fresh reading of the whole text, so thousands in a long one would take hours."""
        if not self.may_reread(0):
            raise StudioError(
                f"{self.document.path} is too long to gain so many new fields or headings at once. "
                "Add them in smaller batches."
            )
        self._reread += cost

    def _with_substance(self, index: int, substance: str) -> str:
        lead, _, trail = self.substance(self.gaps[index])
        return lead + substance + trail

    def _usual_gap(self, group: str | None) -> str | None:
        """The commonest gap between neighbours, in one group or in any."""
        if not self._habits.get(group):
            between = Counter(
                with_lf(self.gaps[at]).replace("\n", self.line_end)
                for at in (range(len(self.tiles)) if group is None else sorted(self._places(group)))
                if at and self.tiles[at - 1].group == self.tiles[at].group
            )
            plain = (gap for gap, _ in between.most_common() if self.substance(gap)[1] in ("", ","))
            self._habits[group] = next(plain, None)
        return self._habits[group]

    def _write(self, index: int, change: Change) -> None:
        tile = self.tiles[index]
        tile.text, tile.literal, tile.changed = change.after or "", change.literal, True
        tile.source = self._source(change, index, tile.source)

    def _split_gap(self, start: int, stop: int, lead: str, trail: str) -> int:
        """Replaces a stretch of the text with what goes before and after a new entry."""
        offset = 0
        for index, gap in enumerate(self.gaps):
            if offset <= start and stop <= offset + len(gap):
                self.gaps[index : index + 1] = [gap[: start - offset] + lead, trail + gap[stop - offset :]]
                return index
            offset += len(gap) + (len(self.tiles[index].source) if index < len(self.tiles) else 0)
        raise StudioError(f"{self.document.path} has no place for this entry.")

    def _gap_before(self, locator: Locator | None) -> int | None:
        if locator is None:
            return len(self.tiles)
        tile = self._find(locator)
        return self._index(tile) if tile else None

    def _twins(self, locator: Locator) -> list[Tile]:
        anywhere = self._by_digest.get(locator.digest, [])
        here = [tile for tile in anywhere if tile.locator.group == locator.group]
        # Follow an entry whose heading was renamed, but never mistake another group's twin for it.
        regrouped = len(anywhere) == 1 and not anywhere[0].is_field
        return here or (anywhere if regrouped and all(g.name != locator.group for g in self.document.groups) else [])

    def _find(self, locator: Locator | None) -> Tile | None:
        twins = self._twins(locator) if locator else []
        tile = twins[min(locator.occurrence, len(twins) - 1)] if locator and twins else None
        return None if tile in self._removed else tile

    def _target(self, change: Change) -> Tile:
        tile = self._find(change.target)
        if tile is None or change.target is None or change.target.digest != digest_of(change.before or ""):
            current = self._successor(change)
            kind, what = (Conflict, "was changed") if current else (TargetGone, "is no longer there")
            raise kind(change, f"This entry {what} in {change.path} since the change was written.", current)
        if tile.changed:
            raise Conflict(change, f"Another approved change rewrites the same entry in {change.path}.", tile.text)
        if change.action == "remove" and len(self._twins(change.target)) < change.target.twins:
            raise Conflict(change, f"One copy of this entry has already gone from {change.path}.", tile.text)
        return tile

    def _successor(self, change: Change) -> Entry | None:
        entries = self.document.entries
        if not entries or change.target is None or change.kind in ("gap", "spacing"):
            return None
        text = change.before or ""
        lost = Entry(self.document.path, change.target.group, change.kind, self._title(text), text)
        index = match_entries([lost], entries).get(0)
        return None if index is None else entries[index]

    def _title(self, text: str) -> str:
        return text
