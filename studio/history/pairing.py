"""Pairs the files and entries of two versions of a workspace, and says what became of each."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from studio.history.events import Difference, Kind
from studio.history.versions import Versions
from studio.knowledge.document import LINK, Document, parse
from studio.knowledge.entry import Entry, Split
from studio.knowledge.entry_matching import match_entries
from studio.knowledge.layouts import has_known_ending
from studio.knowledge.log_format import log_number
from studio.knowledge.markdown_spans import is_spacing
from studio.repository.log import Touch
from studio.text.encoding import with_lf

SplitOf = Callable[[str], Split | None]


class VersionPair(NamedTuple):
    """Two versions of one document. Their paths differ for a rename, or for the same file of two iterations."""

    old: Document | None
    new: Document | None
    copied: bool = False  # The old one still exists.
    relatives: tuple[Document, ...] = ()  # The same file in earlier iterations.

    @property
    def readable(self) -> bool:
        return not any(side and side.problem for side in (self.old, self.new))


class Placed(NamedTuple):
    document: Document
    entry: Entry


class Pair(NamedTuple):
    old: Placed | None
    new: Placed | None
    with_file: bool = False

    def difference(self) -> Difference | None:
        """None for an entry that nothing happened to."""
        old, new = (side.entry if side else None for side in (self.old, self.new))
        first, last = old or new, new or old
        assert first and last
        before, after = old.text if old else "", new.text if new else ""
        kind: Kind = "added" if not old else "removed" if not new else "moved"
        found = Difference(kind, "entry", last.path, first.path, before, after, old, new, self.with_file)
        if kind != "moved" or (first.path != last.path and not found.carried):
            return found
        if before != after and (found.carried or not self._regrouped()):
            return replace(found, kind="edited")
        return found if found.carried or self._regrouped() else None

    def _regrouped(self) -> bool:
        """A heading that was renamed around an entry has not moved it."""
        if not self.old or not self.new or (was := self.old.entry.group) == (now := self.new.entry.group):
            return False
        old_names, new_names = ({group.name for group in side.document.groups} for side in (self.old, self.new))
        return was in new_names or now in old_names or self.new.entry.kind == "field"


def holds_entries(touch: Touch) -> bool:
    path = touch.path.lower()
    ordinary = touch.mode != LINK and touch.mode.startswith("10") and not path.startswith(".studio/")
    return ordinary and has_known_ending(path) and not log_number(path)


def version_pairs(versions: Versions, revision: str, touches: Iterable[Touch], split_of: SplitOf) -> list[VersionPair]:
    """`revision` is the newer side, where a new iteration's files are compared with those of earlier ones."""
    steps, gone, come = [], [], []
    for _, path, old_blob, new_blob, _ in touches:
        old, new = (versions.document(path, blob, split_of(path)) if blob else None for blob in (old_blob, new_blob))
        if old and new:
            steps.append(VersionPair(old, new))
        elif old:
            gone.append(old)
        elif new:
            come.append(new)
    steps += _with_renames(gone, come)
    return [aligned(_with_relatives(versions, revision, step, split_of)) for step in steps]


def aligned(step: VersionPair) -> VersionPair:
    """A file's own growth can change how it splits, which would make every entry look new."""
    old, new = step.old, step.new
    if not old or not new or old.split == new.split or not step.readable or not new.entries:
        return step
    again = parse(old.path, old.data, new.split)
    better = "whole" in (old.split, new.split) or _shared(again, new) > _shared(old, new)
    return step._replace(old=again) if better and "json" not in (old.split, new.split) else step


def pairs_of(steps: Sequence[VersionPair]) -> list[Pair]:
    """Every entry of either side, with its counterpart: in its own file if possible, else in another."""
    kept: list[Pair] = []
    lost: list[Placed] = []
    for step in steps:
        if step.readable:
            old, new = _placed(step.old), _placed(step.new)
            matches = match_entries([each.entry for each in old], [each.entry for each in new])
            origins = {new_at: old[at] for at, new_at in matches.items()}
            moved = bool(step.old and step.new and step.old.path != step.new.path)
            kept += [Pair(origins.get(at), each, moved and at in origins) for at, each in enumerate(new)]
            lost += [each for at, each in enumerate(old) if at not in matches]
    arrivals = [(at, pair.new) for at, pair in enumerate(kept) if pair.new and not pair.old]
    moves = _match_across([each.entry for each in lost], [placed.entry for _, placed in arrivals])
    for at, arrival in moves.items():
        kept[arrivals[arrival][0]] = Pair(lost[at], arrivals[arrival][1])
    relatives = {_path_of(step): step.relatives for step in steps}
    for at, placed in arrivals:
        if not kept[at].old:
            kept[at] = Pair(_among(relatives.get(placed.entry.path, ()), placed.entry), placed)
    # The entries that a discarded draft only copied are not lost with it.
    discarded = {step.old.path: step.relatives for step in steps if step.old and not step.new}
    gone = [each for at, each in enumerate(lost) if at not in moves]
    return kept + [Pair(each, None) for each in gone if not _among(discarded.get(each.entry.path, ()), each.entry)]


def differences_of(steps: Sequence[VersionPair]) -> list[Difference]:
    """By file. Entries that only went along with their file are told by that file's one difference."""
    by_path: dict[str, list[Difference]] = {}
    homes = {step.old.path: step.new.path for step in steps if step.old and step.new}
    for pair in pairs_of(steps):
        found = pair.difference()
        if found and not (found.with_file and found.before == found.after):
            home = homes.get(found.path, found.path) if found.kind == "removed" else found.path
            # What a new iteration left out was removed from it, and not from the sealed one.
            found = replace(found, path=home)
            by_path.setdefault(home, []).append(found)
    givers = {found.source for entries in by_path.values() for found in entries}
    listed = []
    for step in sorted(steps, key=_path_of):
        entries = by_path.pop(_path_of(step), [])
        listed += [*_of_file(step, bool(entries) or _path_of(step) in givers), *entries]
    return listed


def same_lesson(one: Entry, other: Entry) -> bool:
    """Strict enough to use between versions that are far apart, where mere likeness would mislead."""
    if "field" in (one.kind, other.kind):
        return (one.group, one.text) == (other.group, other.text)
    return one.text == other.text or (one.kind == other.kind == "section" and one.title == other.title)


def _path_of(step: VersionPair) -> str:
    document = step.new or step.old
    return document.path if document else ""


def _of_file(step: VersionPair, entries_differ: bool) -> Iterator[Difference]:
    old, new, path = step.old, step.new, _path_of(step)
    source = old.path if old else path
    texts = [with_lf(side.text) if side else "" for side in (old, new)]
    if source != path:
        yield Difference("moved", "file", path, source, with_file=True)
    if not old or not new:
        if not entries_differ and not step.relatives:
            yield Difference("added" if new else "removed", "file", path, source, texts[0], texts[1])
    elif not step.readable:
        if texts[0] != texts[1]:
            yield Difference("edited", "file", path, source, texts[0], texts[1])
    elif new.split != "json" and (before := _around_entries(old)) != (after := _around_entries(new)):
        yield Difference("edited", "text", path, source, before, after)
    elif not entries_differ and source == path:  # Only the order or the spacing changed.
        yield Difference("edited", "file", path, source, texts[0], texts[1])


def _around_entries(document: Document) -> str:
    return "\n".join(line for gap in document.gaps() for line in with_lf(gap).split("\n") if not is_spacing(line))


def _placed(document: Document | None) -> list[Placed]:
    return [Placed(document, entry) for entry in document.entries] if document else []


def _shared(old: Document, new: Document) -> int:
    return len({entry.text for entry in old.entries} & {entry.text for entry in new.entries})


def _among(documents: Iterable[Document], entry: Entry) -> Placed | None:
    return next((Placed(d, other) for d in documents for other in d.entries if same_lesson(entry, other)), None)


def _match_across(old: Sequence[Entry], new: Sequence[Entry]) -> dict[int, int]:
    """Two files that are each one entry are not the same lesson just because both are called SKILL.md."""
    if not old or not new:
        return {}
    old, new = ([replace(e, kind="item") if e.kind == "file" else e for e in side] for side in (old, new))
    return match_entries(old, new)


def _with_renames(gone: list[Document], come: list[Document]) -> list[VersionPair]:
    old, new = {each.path: each for each in gone}, {each.path: each for each in come}
    steps = []

    def tail(document: Document) -> Hashable:
        return tuple(document.path.split("/")[-2:])

    identities: tuple[Callable[[Document], Hashable], ...] = (lambda d: (d.data, tail(d)), tail, lambda d: d.data)
    for identity in identities if old and new else ():
        waiting = {identity(document): document for document in new.values()}
        for document in list(old.values()):
            if successor := waiting.pop(identity(document), None):
                steps.append(VersionPair(old.pop(document.path), new.pop(successor.path)))
    before, after = ([entry for each in side.values() for entry in each.entries] for side in (old, new))
    votes = Counter((before[at].path, after[to].path) for at, to in _match_across(before, after).items())
    for (path, to), kept in votes.most_common():
        if path in old and to in new and 2 * kept >= max(len(old[path].entries), len(new[to].entries)):
            steps.append(VersionPair(old.pop(path), new.pop(to)))
    steps += [VersionPair(each, None) for each in old.values()]
    return steps + [VersionPair(None, each) for each in new.values()]


def _with_relatives(versions: Versions, revision: str, step: VersionPair, split_of: SplitOf) -> VersionPair:
    """A file that is new in an iteration continues the earlier iteration's that it has most in common with."""
    path, new = _path_of(step), step.new
    found = (versions.at(revision, each, split_of(path)) for each in versions.in_earlier_iterations(revision, path))
    relatives = tuple(document for document in found if document and not document.problem)
    if step.old or not new or not relatives:
        return step._replace(relatives=relatives)
    source = max(relatives, key=lambda document: (document.data == new.data, _shared(document, new)))
    return VersionPair(source, new, True, relatives)
