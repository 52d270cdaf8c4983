"""Splices entries into Markdown with the spacing and rules that the file already has."""

from dataclasses import replace

from studio.errors import StudioError
from studio.knowledge import markdown_spans
from studio.knowledge.change import Change
from studio.knowledge.entry_form import spills
from studio.knowledge.markdown_spans import BULLET, RULE, is_spacing, level_of, title_of
from studio.knowledge.tiling import Tile, Tiling
from studio.text.encoding import keep_line_ends, with_lf
from studio.text.front_matter import front_matter

VALUES_A_LINE = 4  # A line takes about as long to read as this many JSON values.


class MarkdownTiling(Tiling):
    def substance(self, gap: str) -> tuple[str, str, str]:
        lines = gap.split("\n")
        said = [at for at, line in enumerate(lines) if not self._only_separates(line)]
        if not said:
            return gap, "", ""
        if header := front_matter(gap):  # Its fences look like rules, but they are not spacing.
            said = [0, max(said[-1], header.rstrip("\r\n").count("\n"))]
        start = sum(len(line) + 1 for line in lines[: said[0]])
        stop = sum(len(line) + 1 for line in lines[: said[-1]]) + len(lines[said[-1]].removesuffix("\r"))
        return gap[:start], gap[start:stop], gap[stop:]

    def add(self, change: Change) -> None:
        text, hosts = change.after or "", self._hosts(change)
        if not hosts:
            super().add(change)
            return
        host = hosts[0]
        one_list = BULLET.match(text) and BULLET.match(host.text.rpartition("\n")[2])
        changed = host.changed
        self._write(self.tiles.index(host), replace(change, after=host.text + ("\n" if one_list else "\n\n") + text))
        host.changed = changed

    def _hosts(self, change: Change) -> list[Tile]:
        """The entries that an addition would lengthen, where it makes none of its own."""
        if self.document.split == "h2" and change.group and not level_of(change.after or ""):
            return [tile for tile in self.tiles if title_of(tile.text) == change.group]
        return self.tiles if self.document.split == "whole" else []

    def _only_separates(self, line: str) -> bool:
        return is_spacing(line)

    def _refuse_spilling(self, text: str, old: str) -> None:
        if spills(text) and not (old and spills(with_lf(old))):
            raise StudioError("The text leaves a code fence or comment open, which would swallow the entries below.")

    def _source(self, change: Change, index: int, old: str) -> str:
        text = change.after or ""
        if change.touch_ups is None:
            self._refuse_spilling(text, old)
            self.document.encoding.refuse_garbling(self.document.data, text)
        return keep_line_ends(old, text, self.line_end)

    def _separator(self, group: str) -> str:
        if usual := self._usual_gap(group) or self._usual_gap(None):
            return usual
        return self.line_end if self.document.split == "list" else self._after_the_title()

    def _after_the_title(self) -> str:
        """A blank line, with the rule that stands above the first entry."""
        rules = [line for line in with_lf(self.substance(self.gaps[0])[2]).split("\n") if RULE.match(line)]
        return (self.line_end * 2).join(["", *rules[-1:], ""])

    def _close(self, index: int) -> str:
        left, right = self.gaps[index], self.gaps[index + 1]
        has_next = index + 1 < len(self.tiles)
        if has_next and not self.substance(right)[1]:
            return left
        if index and not self.substance(left)[1]:
            return right
        lead, said, _ = self.substance(left)
        if not self.substance(right)[1] and any(RULE.match(line) for line in with_lf(left[len(lead + said) :]).split()):
            return left.rstrip("\r\n") + self.line_end
        return lead + said + right if said else right.lstrip("\r\n")

    def _open(self, change: Change, anchor: Tile | None) -> int:
        text = self.render()
        self._allow_rereading(VALUES_A_LINE * text.count("\n"))
        return self._split_gap(*self._place(text, change, anchor))

    def _place(self, text: str, change: Change, anchor: Tile | None) -> tuple[int, int, str, str]:
        blank = self.line_end * 2
        groups = {group.name: group for group in markdown_spans.read(text, "", self.document.split).groups}
        if group := groups.get(change.group):
            return group.inside, group.inside, blank, ""
        heading = f"## {change.group}{blank}" if change.group else ""
        following = groups.get(anchor.group) if anchor and heading else None
        following = following or (None if heading else next(iter(groups.values()), None))
        if following and following.name:
            return following.start, following.start, heading, blank
        end = len(text.rstrip("\r\n"))
        return end, end, (blank if end else "") + heading, "" if text else self.line_end

    def _with_substance(self, index: int, substance: str) -> str:
        lead, said, trail = self.substance(self.gaps[index])
        blank = self.line_end * 2
        if said and substance:
            return lead + substance + trail
        if said:
            return lead if index < len(self.tiles) else trail
        return (blank if index else "") + substance + (blank if index < len(self.tiles) else self.line_end)

    def _title(self, text: str) -> str:
        return title_of(text)
