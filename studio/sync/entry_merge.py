"""Merges documents entry by entry: both sides' changes since their common version are applied to it together."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

from studio.knowledge.applying import attempt
from studio.knowledge.change import Change, add_entry, edit_entry, file_change
from studio.knowledge.document import File, Files, is_json
from studio.knowledge.entry import Locator
from studio.knowledge.file_diff import compare
from studio.knowledge.paths import label_of
from studio.review.preview import where_of
from studio.sync.choices import Choice, Chooser, Version
from studio.text.encoding import decode
from studio.workspace import Snapshot


@dataclass(frozen=True)
class MergeSides:
    base: Snapshot
    mine: Snapshot
    theirs: Snapshot

    def with_files(self, base: Files, mine: Files, theirs: Files) -> "MergeSides":
        return MergeSides(self.base.with_files(base), self.mine.with_files(mine), self.theirs.with_files(theirs))

    def is_contested(self, path: str) -> bool:
        pairs = combinations((self.base, self.mine, self.theirs), 2)
        return not any(same(one, other, path) for one, other in pairs)

    def changed_side(self, path: str) -> Snapshot:
        return self.theirs if same(self.base, self.mine, path) else self.mine


def same(one: Snapshot, other: Snapshot, path: str) -> bool:
    left, right = one.listing.get(path), other.listing.get(path)
    return left == right if not (left and right) or (left.id and right.id) else one.file(path) == other.file(path)


def merge_entries(sides: MergeSides, paths: Collection[str], reviewed: Collection[Change], choose: Chooser) -> Files:
    """The contested files among `paths`, and those tied to them by a move. `reviewed` is what decisions recorded."""
    merged: Files = {}
    paths = {path for path in paths if not same(sides.mine, sides.theirs, path)}
    while contested := set(filter(sides.is_contested, paths)):
        mine, theirs = (compare(sides.base, side, paths) for side in (sides.mine, sides.theirs))
        involved = _linked(contested, [*mine, *theirs])
        mine, theirs = ([c for c in changes if c.path in involved] for changes in (mine, theirs))
        combination = _Combination(sides, reviewed, choose)
        files, conflicts = attempt(combination.of(mine, theirs), sides.base)
        stuck = combination.stuck or {path for conflict in conflicts for path in conflict.change.paths}
        if not stuck:
            return merged | {path: files.get(path, sides.base.file(path)) for path in involved}
        renames = [change for change in (*mine, *theirs) if change.action == "rename"]
        together = _linked({min(stuck & contested or stuck)}, renames)
        merged |= _whole_files(sides, sorted(together), choose)
        paths -= together
    return merged


def _linked(paths: set[str], changes: list[Change]) -> set[str]:
    links = [set(change.paths) for change in changes if change.to]
    while more := {path for link in links if link & paths for path in link} - paths:
        paths = paths | more
    return paths


def _whole_files(sides: MergeSides, paths: list[str], choose: Chooser) -> Files:
    if not any(map(sides.is_contested, paths)):
        return {path: sides.changed_side(path).file(path) for path in paths}

    def version(side: Snapshot) -> Version:
        files = {path: file for path in paths if (file := side.file(path))}
        what = "Deleted the file" if not files else f"Has it as {', '.join(files)}" if paths[1:] else "Wrote the file"
        return Version(what, "\n".join(map(_shown, files.values())))

    where = (label_of(paths[0]), "Whole file")
    side = choose(Choice("file", paths[0], where, version(sides.mine), version(sides.theirs)))
    return {path: (sides.mine if side == "mine" else sides.theirs).file(path) for path in paths}


def _shown(file: File) -> str:
    text = decode(file.data)[0]
    return f"(A file of {len(file.data):,} bytes that is not text.)" if "\0" in text else text


def _subject(change: Change) -> Hashable | None:
    """What a change lays claim to. Two changes with one subject must become one."""
    if change.on_file:
        return change.action, change.path
    if change.kind == "gap":
        return "gap", change.path, change.anchor, change.before
    if change.target:
        return change.path, change.target.group, change.target.digest, change.target.occurrence
    return ("field", change.path, change.group) if change.kind == "field" else None


def _place(change: Change) -> tuple[str, str] | None:
    """Where an entry was taken, if that is more than a new order."""
    left = change.action == "move" and change.target and (change.to or change.group != change.target.group)
    return (change.destination, change.group) if left else None


def _what(change: Change) -> str:
    if place := _place(change):
        return f"Moved it to {' › '.join(filter(None, (label_of(place[0]), place[1])))}"
    return {"remove": "Removed it", "rename": "Renamed the file", "add": "Added it"}.get(change.action, "Reworded it")


class _Combination:
    def __init__(self, sides: MergeSides, reviewed: Collection[Change], choose: Chooser) -> None:
        self._sides, self._choose = sides, choose
        self._rewrites = {(c.before, c.after) for c in reviewed if c.action in ("edit", "move")}
        self._additions = {c.after for c in reviewed if c.action == "add"}
        self._filled: set[str] = set()
        self.stuck: set[str] = set()  # Files that entries cannot reconcile.

    def of(self, mine: list[Change], theirs: list[Change]) -> list[Change]:
        """Theirs come first, so that what the team has published keeps its place in a list or a log."""
        for path in filter(is_json, sorted(_created(mine) & _created(theirs))):
            mine, theirs = self._started_twice(path, mine, theirs)
        shared = ({_subject(c) for c in mine} & {_subject(c) for c in theirs}) - {None}
        mine, theirs = self._with_rewrites(mine, shared), self._with_rewrites(theirs, shared)
        self._filled = _gaining(mine) & _gaining(theirs)
        rivals = {_subject(change): change for change in mine if _subject(change) in shared}
        combined = []
        for change in theirs:
            rival = rivals.get(_subject(change))
            combined += self._settled(rival, change) if rival else [change]
        arrived = Counter((c.destination, c.group, c.after) for c in theirs if c.action == "add")
        for change in mine:
            if change.action == "add" and arrived[key := (change.path, change.group, change.after)] > 0:
                arrived[key] -= 1
            elif _subject(change) not in shared:
                combined.append(change)
        return combined

    def _started_twice(self, path: str, mine: list[Change], theirs: list[Change]) -> tuple[list[Change], list[Change]]:
        """With no common version, their file is the start, and each entry of mine makes the list that it needs."""
        own, other = self._sides.mine.document(path), self._sides.theirs.document(path)
        if own.problem or other.problem or any(path in c.paths and c.to for c in (*mine, *theirs)):
            return mine, theirs
        steps, present = [], {(entry.group, entry.text) for entry in other.entries}
        fields = {entry.group: entry for entry in other.entries if entry.kind == "field"}
        for entry in (entry for entry in own.entries if (entry.group, entry.text) not in present):
            step = add_entry(other, entry.text, group=entry.group, field=entry.kind == "field", literal=entry.literal)
            if entry.kind != "field" or entry.group not in fields:
                steps.append(step)
            elif self._chosen(step, replace(step, after=fields[entry.group].text)) == [step]:
                steps.append(replace(edit_entry(other, fields[entry.group], entry.text), literal=entry.literal))
        start = file_change(path, None, self._sides.theirs.file(path))
        return [*(c for c in mine if c.path != path), *steps], [*(c for c in theirs if c.path != path), start]

    def _with_rewrites(self, changes: list[Change], shared: set[Hashable | None]) -> list[Change]:
        """An entry rewritten past recognition looks like a removal and an addition. It is still the same entry."""
        for removal in [c for c in changes if c.action == "remove" and c.kind != "field" and _subject(c) in shared]:
            added = [c for c in changes if c.action == "add" and (c.path, c.group) == (removal.path, removal.group)]
            found = [c for c in added if (removal.before, c.after) in self._rewrites]
            if not found:
                following = self._following(removal)
                found = [c for c in added if c.anchor == following and c.after not in self._additions]
            if len(found) == 1:
                edit = replace(removal, action="edit", after=found[0].after, literal=found[0].literal, touch_ups=())
                changes = [edit if c is removal else c for c in changes if c is not found[0]]
        return changes

    def _following(self, change: Change) -> Locator | None:
        base = self._sides.base
        locators = [e.locator for e in base.parse(change.path, base.read(change.path) or b"", change.split).entries]
        return dict(pairwise(locators)).get(change.target) if change.target else None

    def _settled(self, mine: Change, theirs: Change) -> list[Change]:
        my_result, their_result = ((c.after, c.literal, c.mode, _place(c)) for c in (mine, theirs))
        if my_result == their_result:
            return [mine if mine.action == "move" else theirs]
        if mine.action == "replace":
            return [theirs, mine]  # Applying the second merges it, or fails.
        if mine.on_file and mine.action != "rename" and mine.path not in self._filled:
            self.stuck.add(mine.path)
            return []
        for moved, other in ((mine, theirs), (theirs, mine)):
            if moved.action == "move" and moved.after == moved.before:
                if other.action == "edit" or (other.action == "move" and _place(other) in (None, _place(moved))):
                    return [replace(moved, after=other.after, literal=other.literal)]
                if not _place(moved):
                    return [other]
        return self._chosen(mine, theirs)

    def _chosen(self, mine: Change, theirs: Change) -> list[Change]:
        both = mine.kind in ("item", "section", "bullet", "paragraph") and None not in (mine.after, theirs.after)
        both = both and mine.after != theirs.after
        own, other = (Version(_what(change), change.after or "") for change in (mine, theirs))
        owner = self._sides.mine.owner(mine.path)
        where = (*([owner.name] if owner else []), *where_of(self._sides.mine, replace(mine, to=None)))
        side = self._choose(Choice("entry", mine.path, where, own, other, before=mine.before or "", can_keep_both=both))
        if side == "both":
            extra = replace(mine, action="add", path=mine.destination, to=None, before=None, target=None, touch_ups=())
            return [theirs, replace(extra, anchor=mine.anchor if mine.action == "move" else self._following(mine))]
        return [mine if side == "mine" else theirs]


def _created(changes: Iterable[Change]) -> set[str]:
    return {change.path for change in changes if change.action == "create"}


def _gaining(changes: Iterable[Change]) -> set[str]:
    return {change.destination for change in changes if change.action in ("add", "move")}
