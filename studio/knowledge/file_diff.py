"""The changes between two sets of files, with renamed files and entries that moved between files."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from studio.knowledge.applying import attempt
from studio.knowledge.change import Change, file_change, rename_file
from studio.knowledge.document import LINK, Document, File, Source, is_json, parse
from studio.knowledge.entry_diff import diff, emptied
from studio.knowledge.layouts import has_known_ending
from studio.text.encoding import usual_line_end

_KEPT_IN_A_RENAME = 0.5


def compare(old: Source, new: Source, paths: Iterable[str]) -> list[Change]:
    """Changes that turn these paths of `old` into `new`'s. New and deleted documents are listed entry by entry."""
    sides = {path: (old.file(path), new.file(path)) for path in sorted(set(paths))}
    sides = {path: (before, after) for path, (before, after) in sides.items() if before != after}
    renames = _renames(old, new, sides)
    changes: list[Change] = []
    for path, (before, after) in sides.items():
        if path in renames:
            changes += [rename_file(path, renames[path]), *_of_file(old, new, path, before, sides[renames[path]][1])]
        elif path not in renames.values():
            changes += _of_file(old, new, path, before, after)
    joined = _join_moves(changes)
    if len(joined) == len(changes):
        return changes
    files, conflicts = attempt(joined, old)
    return joined if not conflicts and files == {path: after for path, (_, after) in sides.items()} else changes


def with_needs(chosen: Sequence[Change], among: Sequence[Change]) -> list[Change]:
    """The chosen changes and those they cannot land without, in the order of `among`.

    That is their ties, the creation of a file that they add to, and the removal of a deleted file's entries.
    """
    ids = {change.id for change in chosen}
    while True:
        taken = [change for change in among if change.id in ids]
        ties = {change.tie for change in taken if change.tie}
        filled = {change.destination for change in taken if not change.on_file}
        deleted = {change.path for change in taken if change.action == "delete"}
        needed = {
            change.id
            for change in among
            if change.tie in ties
            or (change.action == "create" and change.path in filled)
            or (not change.on_file and change.path in deleted)
        }
        if needed <= ids:
            return taken
        ids |= needed


def with_dependents(chosen: Collection[Change], among: Sequence[Change]) -> list[Change]:
    """The chosen changes and those that cannot land without them: the reverse of `with_needs`."""
    ids, ties = {change.id for change in chosen}, {change.tie for change in chosen if change.tie}
    unmade = {change.path for change in chosen if change.action == "create"}
    not_emptied = {change.path for change in chosen if not change.on_file}
    return [
        change
        for change in among
        if change.id in ids
        or change.tie in ties
        or change.destination in unmade
        or (change.action == "delete" and change.path in not_emptied)
    ]


def new_name(old: Source, new: Source, path: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `path` was renamed to, unless another is just as likely."""
    likely = _likely_renames(old, new, [path], candidates)
    best = [to for rank, _, to in likely if rank == likely[0][0]]
    return best[0] if len(best) == 1 else None


def _is_document(path: str, *files: File | None) -> bool:
    return has_known_ending(path) and all(file is None or file.mode != LINK for file in files)


def _has_entries(document: Document) -> bool:
    return bool(document.entries) and document.split != "whole"


def _opening(document: Document) -> Document:
    """What stands above the first entry, and above the heading of its group."""
    stop = min([document.entries[0].start, *(group.start for group in document.groups if group.name)])
    text = document.text[:stop].rstrip("\r\n")
    return parse(document.path, document.encoding.encode(text and text + usual_line_end(document.text)), "sections")


def _of_file(old: Source, new: Source, path: str, before: File | None, after: File | None) -> list[Change]:
    whole = [] if before == after else [file_change(path, before, after)]
    if not whole or not _is_document(path, before, after):
        return whole
    if before and after:
        was = old.parse(path, before.data)
        return diff(was, new.parse(path, after.data)) if before.mode == after.mode else whole
    if after and _has_entries(document := new.parse(path, after.data)):
        by_section = document.split == "sections"  # Each of its headings arrives with the first entry under it.
        bare = _opening(document) if by_section else emptied(document)[1]
        additions = diff(bare, document)
        if additions and all(change.action == "add" or (by_section and not change.on_file) for change in additions):
            return [file_change(path, None, File(bare.data, after.mode)), *additions]
    if before and _has_entries(document := old.parse(path, before.data)):
        removals, bare = emptied(document)
        if not bare.entries:
            return [*removals, file_change(path, File(bare.data, before.mode), None)]
    return whole


def _renames(old: Source, new: Source, sides: dict[str, tuple[File | None, File | None]]) -> dict[str, str]:
    gone = [path for path, (_, after) in sides.items() if not after]
    come = [path for path, (before, _) in sides.items() if gone and not before]
    renames: dict[str, str] = {}
    for _, path, to in _likely_renames(old, new, gone, come):
        if path not in renames and to not in renames.values():
            renames[path] = to
    return renames


def _likely_renames(
    old: Source, new: Source, gone: Iterable[str], come: Iterable[str]
) -> list[tuple[tuple[float, bool], str, str]]:
    """Rank, old path and new path, the likeliest first."""

    def contents(source: Source, paths: Iterable[str]) -> Iterator[tuple[str, set[str | bytes]]]:
        for path in paths:
            if file := source.file(path):
                entries = source.parse(path, file.data).entries if _is_document(path, file) else ()
                yield path, {entry.title if entry.kind == "section" else entry.text for entry in entries} or {file.data}

    return sorted(
        ((-len(was & now) / len(was | now), path.split("/")[-2:] != to.split("/")[-2:]), path, to)
        for (path, was), (to, now) in product(contents(old, gone), contents(new, come))
        if is_json(path) == is_json(to) and len(was & now) >= _KEPT_IN_A_RENAME * max(len(was), len(now))
    )


def _join_moves(changes: list[Change]) -> list[Change]:
    removals: dict[str | None, list[Change]] = defaultdict(list)
    for change in changes:
        if change.action == "remove" and change.kind != "field":
            removals[change.before].append(change)
    joined, moved = [], set()
    for change in changes:
        elsewhere = [r for r in removals.get(change.after, ()) if r.path != change.path and id(r) not in moved]
        if change.action == "add" and change.kind != "field" and elsewhere:
            removal = elsewhere[0]
            moved.add(id(removal))
            touch_ups = (*(removal.touch_ups or ()), *(change.touch_ups or ()))
            origin = replace(change, path=removal.path, before=removal.before, target=removal.target)
            change = replace(origin, action="move", to=change.path, split=removal.split, touch_ups=touch_ups)
        joined.append(change)
    return [change for change in joined if id(change) not in moved]
