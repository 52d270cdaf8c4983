"""Splices values into JSON text in the style that the file already has."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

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
_CHARACTERS_A_VALUE = 200  # This much text takes about as long to read as one more value.


class _Level(NamedTuple):
    """An object that takes a new member."""

    name: str
    space: str  # Before each of its keys.
    trail: str = ""  # The new text that closes it and the objects around it.


class _NewMember(NamedTuple):
    name: str
    lead: str  # The keys and brackets before its first value.
    trail: str
    levels: list[_Level]  # The objects that it opens.


@dataclass
class _NewMembers:
    """New members in a row. Each goes after the last, which spares reading the text again."""

    anchor: Tile | None
    taken: set[str]  # The names of lists and objects.
    last: _NewMember
    levels: list[_Level]  # The objects around the last one, outermost first.

    def level_for(self, name: str, anchor: Tile | None) -> _Level | None:
        nearest = next((each for each in _with_parents(name) if each in self.taken), None)
        return next((level for level in self.levels if level.name == nearest != name and anchor is self.anchor), None)

    def note(self, member: _NewMember, level: _Level) -> None:
        self.last, self.levels = member, [*self.levels[: self.levels.index(level) + 1], *member.levels]
        self.taken.update(_with_parents(member.name))


def _with_parents(name: str) -> list[str]:
    """The name, then that of each object around it, out to the nameless top one."""
    keys = name.split(".")
    return [".".join(keys[:depth]) for depth in range(len(keys), -1, -1)]


class JsonTiling(Tiling):
    _run: _NewMembers | None = None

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
        space = self.substance(self.gaps[min(self._places(group))])[2]
        return "," + (space if "\n" in space else self._inline_space())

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

    def _open(self, change: Change, anchor: Tile | None) -> int:
        if (run := self._run) and (level := run.level_for(change.group, anchor)):
            return self._extend(run, level, change)
        self._run, text = None, self.render()
        self._allow_rereading(text.count(",") + len(text) // _CHARACTERS_A_VALUE)
        try:
            found = json_spans.read(text)
        except Unreadable as error:
            raise StudioError(f"{change.path} would no longer be valid: {error.cause}.") from None
        groups = {group.name: group for group in found.groups}
        if group := groups.get(change.group):
            if group.holds_fields or change.kind == "field":
                wanted = "a single value" if change.kind == "field" else "a list"
                raise StudioError(f"“{change.group or change.path}” is not {wanted}. Name the field to change.")
            return self._split_gap(*self._fill(text, group, "", ""))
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

    def _new_member(self, text: str, found: JsonSpans, parent: Group, change: Change, anchor: Tile | None) -> int:
        members = [member for member in found.members if member.parent == parent.name]
        if not members:
            space = self.line_end + indent_at(text, parent.inside) + self.indent
            new = self._member(change, _Level(parent.name, space))
            return self._split_gap(*self._fill(text, parent, new.lead, new.trail))
        head = text[: members[-1].start]
        level = _Level(parent.name, head[len(head.rstrip(_SPACE)) :] or self._inline_space())
        new = self._member(change, level)
        self._run = _NewMembers(anchor, {group.name for group in found.groups}, new, [level])
        self._run.note(new, level)
        for member in members if anchor else []:
            if anchor and (anchor.group + ".").startswith(member.name + "."):
                return self._split_gap(member.start, member.start, new.lead, f"{new.trail},{level.space}")
        return self._split_gap(members[-1].end, members[-1].end, f",{level.space}{new.lead}", new.trail)

    def _extend(self, run: _NewMembers, level: _Level, change: Change) -> int:
        index, new = next(self._places(run.last.name)) + 1, self._member(change, level)
        closed, rest = run.last.trail.removesuffix(level.trail), self.gaps[index].removeprefix(run.last.trail)
        self.gaps[index : index + 1] = [f"{closed},{level.space}{new.lead}", new.trail + rest]
        run.note(new, level)
        return index

    def _member(self, change: Change, level: _Level) -> _NewMember:
        step = self.indent if "\n" in level.space else ""
        inner = level.space if step else ""
        name, lead, trail, levels = level.name, "", level.trail, []
        keys = change.group[len(name) :].removeprefix("." if name else "").split(".")
        for depth, key in enumerate(keys, start=1):
            name = f"{name}.{key}" if name else key
            lead += json.dumps(key, ensure_ascii=self.escapes) + self._colon()
            if depth < len(keys) or change.kind != "field":
                opener, closer = "{}" if depth < len(keys) else "[]"
                lead, trail, inner = lead + opener + inner + step, inner + closer + trail, inner + step
            if depth < len(keys):
                levels.append(_Level(name, inner or self._inline_space(), trail))
        return _NewMember(change.group, lead, trail, levels)

    def _inline_space(self) -> str:
        return " " if self._colon().endswith(" ") else ""

    def _colon(self) -> str:
        found = next(filter(None, map(_COLON.search, (gap + '"' for gap in self.gaps))), None)
        return found[1] if found else ": "
