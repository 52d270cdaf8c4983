"""Reads the outline of Markdown, and splits a file by one rule: sections, top-level list items, or the whole."""

import re
from collections import Counter
from contextlib import suppress
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from studio.knowledge.entry import MAX_DEPTH, MAX_PARTS, Group, Span, Split, too_deep, too_many
from studio.text.encoding import encodable, with_lf
from studio.text.front_matter import front_matter, read_front_matter

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# A no-break space, which pasting leaves, counts as a space after a marker: it looks like one to people and agents.
HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t\xa0]+(.*))?$")
BULLET = re.compile(r" {0,3}([-*+]|\d{1,9}[.)])(?:[ \t\xa0]+|$)")
RULE = re.compile(r" {0,3}(?:(?:-[ \t]*){3,}|(?:\*[ \t]*){3,}|(?:_[ \t]*){3,})$")
_NAMING_KEYS = ("name", "title", "description")
COLLECTION = re.compile(r"\b(learning|lesson|gotcha|pitfall|decision|insight|mistake)s\b|\blearned\b", re.I)
_LABELLED = re.compile(r"\d{4}[-/]\d\d[-/]\d\d|\b[A-Z]{1,12}-\d+|#\d+|^\w+[:：]")
_BLOCK_START = re.compile(r"([ \t]*)(#|<|`{3,}|~{3,})(.*)")
_TOO_MANY_BULLETS = re.compile(r"^(?:[-*+][ \t]+){1000}[-*+ \t]*+[^\n]", re.M)
_NO_BREAK_MARKER = re.compile(r"^( {0,3}(?:#{1,6}|[-*+]|\d{1,9}[.)]))\xa0", re.M)
_LIST_SHARE = 0.7


class Heading(NamedTuple):
    level: int
    title: str
    line: int


class Block(NamedTuple):
    """The lines of a top-level list item, or of anything else at the top level."""

    kind: str  # The parser's name for it.
    start: int
    stop: int

    @property
    def is_item(self) -> bool:
        return self.kind == "list_item_open"


class MarkdownSpans(NamedTuple):
    split: Split
    spans: list[Span]
    groups: list[Group]


def is_spacing(line: str) -> bool:
    """Whether a line only separates: it is blank or a rule."""
    return not line.strip(" \t\r\n") or RULE.match(line.rstrip("\r\n")) is not None


def title_of(text: str) -> str:
    """An entry's heading, or its first line without the bullet."""
    line = text.lstrip("\n").partition("\n")[0]
    if heading := HEADING.match(line):
        title = (heading[2] or "").strip(" \t")
        bare = title.rstrip("#")
        return bare.rstrip(" \t") if bare[-1:] in ("", " ", "\t") else title
    return line[bullet.end() :] if (bullet := BULLET.match(line)) else line


def level_of(text: str) -> int:
    """Of the heading that a text starts with, or 0."""
    return len(heading[1]) if "#" in text[:4] and (heading := HEADING.match(text.partition("\n")[0])) else 0


def headings(text: str) -> list[Heading]:
    return MarkdownOutline(text, with_lists=False).headings


def read(text: str, file_name: str, split: Split | None) -> MarkdownSpans:
    values = read_front_matter(text).values
    names = {key.lower(): encodable(" ".join(values[key].split())) for key in values if key.lower() in _NAMING_KEYS}
    outline = MarkdownOutline(text, with_lists=split == "list" or (split is None and not names))
    split = split or ("whole" if names else outline.uniform_split())
    if split == "whole":
        first_heading = outline.headings[0].title if outline.headings else ""
        title = names.get("title") or names.get("name") or first_heading or file_name
        return MarkdownSpans(split, outline.whole(title), [])
    if split == "list":
        return MarkdownSpans(split, *outline.bullets())
    return MarkdownSpans(split, *outline.sections(3 if split == "h3" else 2))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # At its own limit the parser skips the rest of the text in silence, so ours comes first. A list level counts twice.
    return MarkdownIt("commonmark", {"maxNesting": 2 * MAX_DEPTH + 1}).disable(["lheading", "reference"])


class _TopTokens(list["Token"]):
    """Takes the parser's tokens as they come, and keeps only top-level blocks and list items."""

    class Full(Exception):
        pass

    blocks = depth = 0
    first_too_deep: "Token | None" = None

    def append(self, token: "Token") -> None:
        if token.tag in ("li", "blockquote"):
            self.depth += token.nesting
            if self.depth > MAX_DEPTH and not self.first_too_deep:
                self.first_too_deep = token
        if token.nesting >= 0 and token.type != "inline":
            self.blocks += 1
            if self.blocks > MAX_PARTS:
                raise self.Full
            if (token.type, token.level) == ("list_item_open", 1) or not (token.level or token.tag in ("ul", "ol")):
                super().append(token)


class MarkdownOutline:
    """The top-level headings of a text by line, and `with_lists` its other blocks too."""

    def __init__(self, text: str, *, with_lists: bool) -> None:
        self.text = text
        self.offsets = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self.lines = with_lf(text).split("\n")
        header = front_matter(text)
        self.first = header.count("\n") + (1 if header and not header.endswith("\n") else 0)
        self.blocks: list[Block] = []
        starts = None if with_lists else self._scan()
        if starts is None:
            starts = self._parse("\n".join(self.lines[self.first :]))
        elif len(starts) > MAX_PARTS:
            raise too_many(MAX_PARTS, "blocks", 0)
        found = ((at, HEADING.match(self.lines[at])) for at in starts)
        self.headings = [Heading(len(match[1]), title_of(match[0]), at) for at, match in found if match]

    def _scan(self) -> list[int] | None:
        """Twenty times faster than parsing. It gives up at HTML, and where an indent might mean a list."""
        starts, fence = [], ""
        for at, found in enumerate(map(_BLOCK_START.match, self.lines)):
            if not found or at < self.first:
                continue
            indent, marker, rest = found.groups()
            if fence:
                if marker.startswith(fence) and len(indent.expandtabs(4)) < 4 and not rest.strip(" \t"):
                    fence = ""
            elif indent or marker == "<":
                return None
            elif marker == "#":
                starts.append(at)
            elif marker[0] == "~" or "`" not in rest:
                fence = marker
        return starts

    def _parse(self, body: str) -> list[int]:
        if run := _TOO_MANY_BULLETS.search(body):  # The parser would read this line again for each level.
            raise too_deep(self.offsets[self.first + body.count("\n", 0, run.start())])
        tokens = _TopTokens()
        with suppress(_TopTokens.Full):
            _parser().block.parse(_NO_BREAK_MARKER.sub(r"\1 ", body) + "\n", _parser(), {}, tokens)
        if tokens.first_too_deep and tokens.first_too_deep.map:
            raise too_deep(self.offsets[self.first + tokens.first_too_deep.map[0]])
        if tokens.blocks > MAX_PARTS:
            raise too_many(MAX_PARTS, "blocks", 0)
        for token in tokens:
            if token.map:
                start, stop = (min(self.first + at, len(self.lines)) for at in token.map)
                self.blocks.append(Block(token.type, start, stop))
        return [block.start for block in self.blocks if block.kind == "heading_open"]

    @property
    def items(self) -> list[tuple[int, int]]:
        return [(block.start, block.stop) for block in self.blocks if block.is_item]

    def uniform_split(self) -> Split:
        in_collection = False
        for heading in self.headings:
            if heading.level <= 2:
                in_collection = heading.level == 2 and bool(COLLECTION.search(heading.title))
            elif heading.level == 3 and in_collection:
                return "h3"
        sections = [heading for heading in self.headings if heading.level == 2]
        if sections and 2 * sum(bool(_LABELLED.search(section.title)) for section in sections) >= len(sections):
            return "h2"
        heading_lines = {heading.line for heading in self.headings}
        weights = [0 if at in heading_lines or is_spacing(line) else len(line) for at, line in enumerate(self.lines)]
        body = sum(weights[self.first :])
        listed = sum(sum(weights[start:stop]) for start, stop in self.items)
        if self.items and listed >= _LIST_SHARE * body and all(heading.level != 3 for heading in self.headings):
            return "list"
        return "h2" if sections or not body else "whole"

    def whole(self, title: str) -> list[Span]:
        first = next((at for at in range(self.first, len(self.lines)) if not is_spacing(self.lines[at])), None)
        if first is None:
            return []
        return [Span("", "file", title, *self.extent(first, len(self.lines)))]

    def sections(self, level: int) -> tuple[list[Span], list[Group]]:
        bounds = [heading for heading in self.headings if heading.level <= level]
        groups = self._groups([heading for heading in bounds if heading.level < level]) if level == 3 else {}
        spans, group = [], ""
        for heading, stop in zip(bounds, self._stops(bounds), strict=True):
            if heading.level == level:
                spans.append(Span(group, "section", heading.title, *self.extent(heading.line, stop)))
            elif groups:
                group = groups[heading.line].name
        return spans, list(groups.values())

    def bullets(self) -> tuple[list[Span], list[Group]]:
        groups = self._groups(self.headings)
        waiting = sorted(groups, reverse=True)
        spans, group = [], ""
        for start, stop in self.items:
            while waiting and waiting[-1] < start:
                group = groups[waiting.pop()].name
            spans.append(Span(group, "bullet", title_of(self.lines[start]), *self.extent(start, stop)))
        return spans, list(groups.values())

    def _groups(self, bounds: list[Heading]) -> dict[int, Group]:
        seen: Counter[str] = Counter()
        groups = {}
        for heading, stop in zip(bounds, self._stops(bounds), strict=True):
            name = "" if heading is bounds[0] and heading.level == 1 else heading.title
            seen[name] += 1
            unique = name if seen[name] == 1 else f"{name} ({seen[name]})"
            groups[heading.line] = Group(unique, self.offsets[heading.line], self.extent(heading.line, stop)[3])
        return groups

    def _stops(self, bounds: list[Heading]) -> list[int]:
        return [heading.line for heading in bounds[1:]] + [len(self.lines)] if bounds else []

    def extent(self, first: int, stop: int) -> tuple[str, bool, int, int]:
        stop = self._before_spacing(first, stop)
        return "\n".join(self.lines[first:stop]), False, self.offsets[first], self.end_of(first, stop)

    def end_of(self, first: int, stop: int) -> int:
        last = self._before_spacing(first, stop) - 1
        return self.offsets[last] + len(self.lines[last])

    def _before_spacing(self, first: int, stop: int) -> int:
        while stop - 1 > first and is_spacing(self.lines[stop - 1]):
            stop -= 1
        return stop
