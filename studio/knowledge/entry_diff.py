"""The entry-by-entry changes that turn one document into another, byte for byte."""

from dataclasses import replace

from studio.knowledge.change import Change, TouchUp, file_change, remove_entry
from studio.knowledge.document import Document, File, parse
from studio.knowledge.entry import Entry, digest_of
from studio.knowledge.entry_matching import match_entries
from studio.knowledge.markdown_tiling import VALUES_A_LINE
from studio.knowledge.splicing import lay, splice, tiling_of
from studio.knowledge.tiling import Tiling
from studio.knowledge.whole_sections import cuts_to_compare
from studio.text.encoding import with_lf


def diff(old: Document, new: Document) -> list[Change]:
    """Where entries cannot express the difference, as with a broken file, the result is one `replace`."""
    if old.data == new.data:
        return []
    if old.split != new.split and not old.problem and not new.problem:
        if old.entries and old.split != "whole" and new.split != "divided":
            new = parse(new.path, new.data, old.split)
        else:
            old = parse(old.path, old.data, new.split)
    if not old.problem and not new.problem and old.encoding == new.encoding:
        for sides in cuts_to_compare(old, new):
            changes = _with_gaps(*sides, _entry_changes(*sides))
            if changes and splice(old, changes)[0].data == new.data:
                return changes
    return [replace(file_change(old.path, File(old.data), File(new.data)), mode=None)]


def emptied(document: Document) -> tuple[list[Change], Document]:
    """The removal of every entry, and the bare file that it leaves."""
    removals = [replace(remove_entry(document, entry), touch_ups=()) for entry in document.entries]
    return removals, splice(document, removals)[0]


def _renamed_groups(old: Document, new: Document, pairs: dict[int, int]) -> dict[str, str]:
    """New name to old, for groups whose heading or key changed around their entries."""
    old_names, new_names = ({group.name for group in side.groups} | {""} for side in (old, new))
    renamed: dict[str, str] = {}
    for at, new_at in sorted(pairs.items()):
        was, now = old.entries[at].group, new.entries[new_at].group
        if was not in new_names and now not in old_names and now not in renamed and was not in renamed.values():
            renamed[now] = was
    return renamed


def _staying(pairs: dict[int, int]) -> dict[int, int]:
    """The largest set of pairs that keep their order, as new index to old."""
    from rapidfuzz.distance import Indel

    before = [pairs[at] for at in sorted(pairs)]
    origins = {new_at: at for at, new_at in pairs.items()}
    blocks = Indel.opcodes(before, sorted(before)).as_matching_blocks()
    return {new_at: origins[new_at] for block in blocks for new_at in before[block.a : block.a + block.size]}


def _entry_changes(old: Document, new: Document) -> list[Change]:
    pairs = match_entries(old.entries, new.entries)
    pairs = {at: new_at for at, new_at in pairs.items() if old.entries[at].kind == new.entries[new_at].kind}
    renamed = _renamed_groups(old, new, pairs)
    groups = [renamed.get(entry.group, entry.group) for entry in new.entries]
    staying = _staying({at: new_at for at, new_at in pairs.items() if old.entries[at].group == groups[new_at]})
    origins = {new_at: old.entries[at] for at, new_at in pairs.items()}
    anchors: list[Entry | None] = [None] * (len(new.entries) + 1)
    for at in reversed(range(len(new.entries))):
        anchors[at] = origins[at] if at in staying else anchors[at + 1]

    gone = [at for at in reversed(range(len(old.entries))) if at not in pairs]
    tiling, gaps = tiling_of(new), new.gaps()
    changes, after_prose = [], False
    for at, entry in enumerate(new.entries):
        while gone and at in staying and gone[-1] < staying[at]:
            changes.append(remove_entry(old, old.entries[gone.pop()]))
        origin, anchor = origins.get(at), anchors[at]
        step = Change("add", old.path, None, entry.text, "", entry.kind, groups[at], literal=entry.literal)
        step = replace(step, before=origin.text, target=origin.locator) if origin else step
        if at in staying:
            after_prose = False
            if origin and (origin.text, origin.literal) != (entry.text, entry.literal):
                changes.append(replace(step, action="edit"))
            continue
        within_group = at > 0 and groups[at - 1] == groups[at]
        after_prose = within_group and (after_prose or tiling.substance(gaps[at])[1] not in ("", ","))
        placed = replace(step, anchor=anchor.locator if anchor else None, leads=after_prose)
        changes.append(replace(placed, action="move" if origin else "add"))
    changes += [remove_entry(old, old.entries[at]) for at in reversed(gone)]
    return [replace(change, split=old.split, touch_ups=()) for change in changes]


def _with_gaps(old: Document, new: Document, changes: list[Change]) -> list[Change]:
    """Adds what the entry changes leave over: edits to the text between entries, then exact spacing."""
    tiling = tiling_of(old)
    if _opens_too_many(tiling, new, changes):
        return []
    if lay(tiling, changes) or [tile.text for tile in tiling.tiles] != [entry.text for entry in new.entries]:
        return []
    gap_edits = []
    for at, (gap, wanted) in enumerate(zip(tiling.gaps, new.gaps(), strict=True)):
        if gap != wanted and not tiling.says_the_same(gap, wanted):
            before, after = (with_lf(tiling.substance(text)[1]) for text in (gap, wanted))
            anchor = tiling.tiles[at].locator if at < len(tiling.tiles) else None
            gap_edits.append(Change("edit", old.path, before, after, "", "gap", anchor=anchor, split=old.split))
    if lay(tiling, gap_edits):
        return []
    leading = [edit for edit in gap_edits[:1] if tiling.tiles and edit.anchor == tiling.tiles[0].locator]
    return _with_touch_ups(tiling, new, [*leading, *changes, *gap_edits[len(leading) :]])


def _opens_too_many(tiling: Tiling, new: Document, changes: list[Change]) -> bool:
    """Spares the seconds that it takes to reach the limit. Each new heading reads about half of the text, or more."""
    opened = {change.group for change in changes if change.anchor} - {group.name for group in tiling.document.groups}
    return new.split != "json" and not tiling.may_reread(len(opened) * VALUES_A_LINE * new.text.count("\n") // 2)


def _with_touch_ups(tiling: Tiling, new: Document, changes: list[Change]) -> list[Change]:
    """Gives each touch-up to the change beside it, so that a reviewer is not asked about blank lines."""
    old = tiling.document
    locators = [*(tile.locator for tile in tiling.tiles), None]
    writers = {(c.group, digest_of(c.after)): at for at, c in enumerate(changes) if c.after and c.kind != "gap"}
    owners = [writers.get((tile.group, digest_of(tile.text))) for tile in tiling.tiles] + [None]
    gap_owners = {change.anchor: at for at, change in enumerate(changes) if change.kind == "gap"}
    following = dict(zip((e.locator for e in old.entries), [*(e.locator for e in old.entries[1:]), None], strict=False))
    removers = {following[c.target]: at for at, c in enumerate(changes) if c.target and c.action != "edit"}

    owned: dict[int | None, list[TouchUp]] = {}
    for at, (gap, wanted) in enumerate(zip(tiling.gaps, new.gaps(), strict=True)):
        if gap != wanted:
            nearby = (gap_owners.get(locators[at]), owners[at], owners[at - 1], removers.get(locators[at]))
            owner = next((candidate for candidate in nearby if candidate is not None), None)
            owned.setdefault(owner, []).append(TouchUp(old.path, locators[at], "gap", gap, wanted))
    for at, (tile, entry) in enumerate(zip(tiling.tiles, new.entries, strict=True)):
        if tile.source != (wanted := new.text[entry.start : entry.end]):
            owned.setdefault(owners[at], []).append(TouchUp(old.path, tile.locator, "entry", tile.source, wanted))

    finished = [replace(change, touch_ups=tuple(owned.get(at, ()))) for at, change in enumerate(changes)]
    if rest := owned.get(None):
        before, after = "".join(t.old for t in rest), "".join(t.new for t in rest)
        finished.append(Change("edit", old.path, before, after, "", "spacing", split=old.split, touch_ups=tuple(rest)))
    return finished
