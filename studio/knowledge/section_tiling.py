"""Splices entries into a file that is split section by section, or at its dividers."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.knowledge.document import Document, parse
from studio.knowledge.entry import Group
from studio.knowledge.entry_form import spills
from studio.knowledge.markdown_spans import BULLET, MarkdownOutline, is_spacing, level_of
from studio.knowledge.markdown_tiling import VALUES_A_LINE, MarkdownTiling
from studio.knowledge.section_spans import DIVIDER, UNDER, group_name, read_sections
from studio.knowledge.tiling import Tile
from studio.text.encoding import with_lf
from studio.text.front_matter import front_matter


class DividedTiling(MarkdownTiling):
    def _only_separates(self, line: str) -> bool:
        return line.strip() in ("", DIVIDER)

    def _separator(self, group: str) -> str:
        return self._usual_gap(group) or self.line_end + DIVIDER + self.line_end

    def _refuse_spilling(self, text: str, old: str) -> None:
        """A divider ends an entry even inside a fence."""

    def _open(self, change: Change, anchor: Tile | None) -> int:
        end = len(self.gaps[0])
        return self._split_gap(end, end, "" if self.gaps[0][-1:] in ("", "\n") else self.line_end, "")


class SectionTiling(MarkdownTiling):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        # A group inside a section that is changed whole is not there to add to.
        wholes = [entry for entry in document.entries if entry.kind == "section"]
        starts = [entry.start for entry in wholes]
        self._levels = {
            group.name: group.level
            for group in document.groups
            if not (at := bisect_right(starts, group.start)) or wholes[at - 1].end <= group.start
        }

    def result(self) -> Document | None:
        """A section may come back in other pieces, as when prose gains a list, but none may take another's text."""
        new = parse(self.document.path, self.document.encoding.encode(self.render()), "sections")
        if new.problem:
            return None
        if [(e.text, e.group) for e in new.entries] == [(tile.text, tile.group) for tile in self.tiles]:
            return new
        whole = {(e.start, e.end) for e in new.entries} | {(group.start, group.end) for group in new.groups}
        placed = zip(self.tiles, self._starts(), strict=True)
        sections = {start: start + len(tile.source) for tile, start in placed if level_of(tile.text)}
        merged = [entry for entry in new.entries if entry.kind == "section" and entry.start not in sections]
        for start, end in sections.items():
            if (start, end) not in whole and not any(entry.start < start and end <= entry.end for entry in merged):
                return None
        known = {entry.text for entry in new.entries}
        return new if all(tile.text in known for tile in self.tiles) or not spills(new.text) else None

    def edit(self, change: Change) -> None:
        if change.touch_ups is None and change.kind != "section":
            blocks = MarkdownOutline(change.after or "", with_lists=True).blocks
            is_one_item = len(blocks) == 1 and blocks[0].is_item
            if any(b.kind == "heading_open" for b in blocks) or (change.kind == "bullet" and not is_one_item):
                form = "one list item" if change.kind == "bullet" else "text without a heading"
                raise StudioError(f"This entry must stay {form}. The text would split or swallow other entries.")
        super().edit(change)

    def _hosts(self, change: Change) -> list[Tile]:
        if level_of(change.after or "") or self._sizes[change.group]:
            return []
        return [
            tile for tile in self.tiles if level_of(tile.text) and group_name(tile.group, tile.text) == change.group
        ]

    def _make_room(self, change: Change) -> int:
        text, anchor = change.after or "", self._find(change.anchor)
        level = level_of(text)
        # A group's sections follow its own text, and may have other groups between them.
        alike = (at for at in self._places(change.group) if bool(level_of(self.tiles[at].text)) == bool(level))
        if anchor and anchor.group == change.group and bool(level_of(anchor.text)) == bool(level):
            index = self._index(anchor)
        elif (last := next(alike, None)) is not None and (not level or last == len(self.tiles) - 1):
            index = last + 1
            if level and self.substance(self.gaps[index])[1]:
                return self._open(change, anchor)
        else:
            return self._open(change, anchor)
        previous = self.tiles[index - 1] if index else None
        before_anchor = index < len(self.tiles) and self.tiles[index] is anchor and anchor.group == change.group
        if previous and previous.group == change.group and not (change.leads and before_anchor):
            self.gaps.insert(index, self._between(previous.text, text, change.group))
            if before_anchor and not self.substance(self.gaps[index + 1])[1]:
                self.gaps[index + 1] = self._between(text, self.tiles[index].text, change.group, self.gaps[index + 1])
        else:
            self.gaps.insert(index + 1, self._between(text, self.tiles[index].text, change.group))
        return index

    def _between(self, upper: str, lower: str, group: str, present: str = "") -> str:
        """The gap that the file has between such entries. Only items of one list may touch."""
        form, blank = _form(lower), self.line_end * 2
        if form != _form(upper):
            return present if present.count("\n") > 1 else blank
        usual = present or next(self._gaps_between(form, group), "")
        if form == "bullet":
            return usual or self.line_end
        return usual if usual.count("\n") > 1 or (usual and form == "section") else self._ruled(form)

    def _gaps_between(self, form: str, group: str) -> Iterator[str]:
        for at in self._places(group):
            alike = at and _form(self.tiles[at].text) == _form(self.tiles[at - 1].text) == form
            if alike and self.tiles[at - 1].group == group and not self.substance(self.gaps[at])[1]:
                yield with_lf(self.gaps[at]).replace("\n", self.line_end)

    def _ruled(self, form: str) -> str:
        first_is_section = bool(self.tiles) and bool(level_of(self.tiles[0].text))
        return self._after_the_title() if form == "section" and first_is_section else self.line_end * 2

    def _close(self, index: int) -> str:
        gap = super()._close(index)
        if not 0 < index < len(self.tiles) - 1 or any(self.substance(g)[1] for g in self.gaps[index : index + 2]):
            return gap
        upper, gone, lower = (_form(tile.text) for tile in self.tiles[index - 1 : index + 2])
        gap = gap if gone == lower else self.gaps[index + 1]
        return self.line_end * 2 if gap.count("\n") < 2 and lower == "paragraph" != upper else gap

    def _open(self, change: Change, anchor: Tile | None) -> int:
        level, blank = level_of(change.after or ""), self.line_end * 2
        parent, missing = change.group, list[str]()
        while parent and parent not in self._levels:
            parent, _, title = parent.rpartition(UNDER)
            missing.insert(0, title)
        lead, name = blank, parent
        for title in missing:
            depth, name = min(self._levels.get(name, 1) + 1, 6), name + UNDER + title if name else title
            self._levels[name] = depth
            lead += f"{'#' * depth} {title}{blank}"
        if (level or missing) and not anchor and self._ends_under(parent):  # Spares reading the text again.
            index = len(self.tiles)
            self.gaps.insert(index, lead)
        else:
            text = self.render()
            if not (at := self._place_in(text, change, anchor, parent, has_heading=bool(level or missing))):
                trail = blank if text.strip() else "" if text else self.line_end
                return self._split_gap(0, 0, lead.removeprefix(blank), trail)
            index = self._split_gap(at, at, lead, "")
        if level and index and level_of(self.tiles[index - 1].text) and self.gaps[index] == blank:
            self.gaps[index] = self._between(self.tiles[index - 1].text, change.after or "", change.group)
        return index

    def _ends_under(self, group: str) -> bool:
        if not self.tiles or self.substance(self.gaps[-1])[1]:
            return False
        if group:
            return (self.tiles[-1].group + UNDER).startswith(group + UNDER)
        return not any(level == 1 for name, level in self._levels.items() if name)

    def _place_in(self, text: str, change: Change, anchor: Tile | None, parent: str, *, has_heading: bool) -> int:
        self._allow_rereading(VALUES_A_LINE * text.count("\n"))
        groups = read_sections(text).groups
        home = next((group for group in groups if group.name == parent), None)
        if has_heading:
            return self._place_for_heading(text, change, anchor, home, groups)
        if home:
            return home.inside
        if parent:
            raise StudioError(f"“{parent}” in {change.path} is no longer a list. Make this change on its own.")
        return _end_of_text(text, min([len(text), *(group.start for group in groups), *self._section_starts()]))

    def _place_for_heading(
        self, text: str, change: Change, anchor: Tile | None, home: Group | None, groups: list[Group]
    ) -> int:
        """Before the subsection that holds the anchor, or else after all that is under `home`."""
        start, end = (home.start + 1, home.end) if home else (0, len(text))
        if not self.tiles and not change.group:  # A rule under the title stays there.
            return len(text.rstrip("\r\n"))
        if anchor:
            starts, index = self._starts(), self._index(anchor)
            above = starts[index] - len(self.gaps[index])
            opening = [group.start for group in groups if max(above, start) <= group.start < starts[index]]
            opening += [starts[index]] if level_of(anchor.text) else []
            if opening and start <= opening[0] and (opening[0] < end or not home or not home.name):
                return _end_of_text(text, opening[0])
        return _end_of_text(text, end if home and (home.name or level_of(change.after or "")) else len(text))

    def _starts(self) -> list[int]:
        sizes = (len(gap) + len(tile.source) for gap, tile in zip(self.gaps, self.tiles, strict=False))
        return [end - len(tile.source) for end, tile in zip(accumulate(sizes), self.tiles, strict=True)]

    def _section_starts(self) -> list[int]:
        return [start for start, tile in zip(self._starts(), self.tiles, strict=True) if level_of(tile.text)]


def _form(text: str) -> str:
    return "section" if level_of(text) else "bullet" if BULLET.match(text.partition("\n")[0]) else "paragraph"


def _end_of_text(text: str, stop: int) -> int:
    """Where the last line that says something ends, before `stop`. The fence of front matter says something."""
    least = len(front_matter(text).rstrip("\r\n"))
    while stop > least and is_spacing(text[(start := text.rfind("\n", 0, stop) + 1) : stop]):
        stop = max(start - 1, 0)
    return stop - (text[stop - 1 : stop] == "\r")
