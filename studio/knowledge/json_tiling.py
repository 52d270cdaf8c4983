"""Splices values into JSON text in the style that the file already has."""

import json
import re
from functools import cached_property

from studio.errors import StudioError
from studio.knowledge import json_spans
from studio.knowledge.change import Change
from studio.knowledge.entry import Group, Unreadable
from studio.knowledge.json_spans import STRING, JsonSpans, indent_at
from studio.knowledge.tiling import Tile, Tiling

_SPACE = " \t\r\n"
_TOKEN = re.compile(rf"{STRING}|\S")
_COLON = re.compile(r'"([ \t]*:[ \t]*)[\["{\w-]')
_FIRST_INDENT = re.compile(r"\n([ \t]+)\S")
_ESCAPED = re.compile(r"\\u(?!00[0-7])[0-9a-fA-F]{4}")


class JsonTiling(Tiling):
    def substance(self, gap: str) -> tuple[str, str, str]:
        core = gap.strip(_SPACE)
        lead = len(gap) - len(gap.lstrip(_SPACE))
        return gap[:lead], core, gap[lead + len(core) :]

    def says_the_same(self, gap: str, other: str) -> bool:
        return _TOKEN.findall(gap) == _TOKEN.findall(other)

    @cached_property
    def indent(self) -> str:
        found = _FIRST_INDENT.search(self.document.text)
        return found[1] if found else "  "

    @cached_property
    def escapes(self) -> bool:
        """Whether the file writes other scripts as escapes. Where its encoding is a guess, escapes cannot garble."""
        text = self.document.text
        return self.document.encoding.guessed or (text.isascii() and _ESCAPED.search(text) is not None)

    def _source(self, change: Change, index: int, old: str) -> str:
        text = change.after or ""
        if not change.literal:
            return json.dumps(text, ensure_ascii=self.escapes)
        line = next((self.gaps[at] for at in range(index, -1, -1) if "\n" in self.gaps[at]), "")
        return text.replace("\n", self.line_end + indent_at(line, len(line)))

    def _separator(self, group: str) -> str:
        if usual := self._usual_gap(group):
            return usual
        gap = next(gap for gap, tile in zip(self.gaps, self.tiles, strict=False) if tile.group == group)
        space = self.substance(gap)[2]
        return "," + (space if "\n" in space else " " if self._colon().endswith(" ") else "")

    def _close(self, index: int) -> str:
        left, right = self.gaps[index], self.gaps[index + 1]
        if self.tiles[index].is_field:
            keys = [token for token in _TOKEN.finditer(left) if len(token[0]) > 1]
            left = left[: keys[-1].start()] if keys else left
        if right.lstrip(_SPACE).startswith(","):
            return left + right.lstrip(_SPACE)[1:].lstrip(_SPACE)
        if left.rstrip(_SPACE).endswith(","):
            return left.rstrip(_SPACE)[:-1].rstrip(_SPACE) + right
        return left.rstrip(_SPACE) + right.lstrip(_SPACE)

    def _open(self, change: Change, anchor: Tile | None) -> tuple[int, int, str, str]:
        text = self.render()
        try:
            found = json_spans.read(text)
        except Unreadable as error:
            raise StudioError(f"{change.path} would no longer be valid: {error.cause}.") from None
        groups = {group.name: group for group in found.groups}
        if group := groups.get(change.group):
            if group.holds_fields or change.kind == "field":
                wanted = "a single value" if change.kind == "field" else "a list"
                raise StudioError(f"“{change.group or change.path}” is not {wanted}. Name the field to change.")
            return self._fill(text, group, "", "")
        parents = [g for g in found.groups if g.holds_fields and (not g.name or change.group.startswith(g.name + "."))]
        if not parents or not change.group:
            raise StudioError(f"{change.path} has no place for a field named “{change.group}”.")
        parent = max(parents, key=lambda candidate: len(candidate.name))
        return self._new_member(text, found, parent, change, anchor)

    def _fill(self, text: str, empty: Group, lead: str, trail: str) -> tuple[int, int, str, str]:
        stop = len(text) - len(text[empty.inside :].lstrip(_SPACE))
        if "\n" not in text.strip() and len(text.strip()) > len("[]"):
            return empty.inside, stop, lead, trail
        outer = self.line_end + indent_at(text, empty.inside)
        return empty.inside, stop, outer + self.indent + lead, trail + outer

    def _new_member(
        self, text: str, found: JsonSpans, parent: Group, change: Change, anchor: Tile | None
    ) -> tuple[int, int, str, str]:
        members = [member for member in found.members if member.parent == parent.name]
        if members:
            head = text[: members[-1].start]
            space = head[len(head.rstrip(_SPACE)) :] or (" " if self._colon().endswith(" ") else "")
        else:
            space = self.line_end + indent_at(text, parent.inside) + self.indent
        step = self.indent if "\n" in space else ""
        inner = space if step else ""
        lead, trail = "", ""
        keys = change.group[len(parent.name) :].removeprefix("." if parent.name else "").split(".")
        for depth, key in enumerate(keys, start=1):
            lead += json.dumps(key, ensure_ascii=self.escapes) + self._colon()
            if depth < len(keys) or change.kind != "field":
                opener, closer = "{}" if depth < len(keys) else "[]"
                lead, trail, inner = lead + opener + inner + step, inner + closer + trail, inner + step
        if not members:
            return self._fill(text, parent, lead, trail)
        for member in members if anchor else []:
            if anchor and (anchor.group + ".").startswith(member.name + "."):
                return member.start, member.start, lead, trail + "," + space
        return members[-1].end, members[-1].end, "," + space + lead, trail

    def _colon(self) -> str:
        found = next(filter(None, map(_COLON.search, (gap + '"' for gap in self.gaps))), None)
        return found[1] if found else ": "
