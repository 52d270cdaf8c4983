"""Splits Markdown section by section, so that what one section holds never decides the entries of another."""

import re
from collections import Counter
from dataclasses import dataclass, field

from studio.knowledge.entry import Group, Span, Split
from studio.knowledge.markdown_spans import (
    COLLECTION,
    Block,
    Heading,
    MarkdownOutline,
    MarkdownSpans,
    level_of,
    title_of,
)
from studio.knowledge.paths import name_of
from studio.text.front_matter import read_front_matter

DIVIDER = "§"
UNDER = " › "  # Joins the headings in a group's name.
_DIVIDER_LINE = re.compile(rf"^{DIVIDER}[ \t\r]*$", re.M)
_HERMES = re.compile(r"(^|/)(?<!\.serena/)memories/(MEMORY|USER)\.md$")
_OUTLINED = re.compile(r"^(#+|[-*]) ", re.M)
_MANY_LESSONS = re.compile(r"^(agents|claude|gemini|memory)\b|\.mdc$|instructions\.md$", re.I)
_LABELLED = re.compile(
    r"\d{4}[-/]\d\d[-/]\d\d|^\W*[A-Z]{1,12}-\d+|#\d+"
    r"|^(?!(?i:important|critical|warning|mandatory|required|rules|always|never)\b)\w+[:：]"
)
_FIELD = re.compile(r"\*\*[^*\n]{1,30}(?::\*\*|\*\*:) *\S")
_LEAD_IN = re.compile(r"[:：][*_ ]*$")
_COMMENT = re.compile(r"\s*<!--(?:(?!-->).)*-->\s*", re.S)
_LONGEST_TITLE = 200


def natural_split(text: str, path: str) -> Split:
    """For a file whose layout and config do not say."""
    if DIVIDER in text and _DIVIDER_LINE.search(text):
        return "divided"
    if _HERMES.search(path) and not _OUTLINED.search(text):  # Its first memory needs no divider, but the second does.
        return "divided"
    file_name = name_of(path)
    is_named = any(key.lower() in ("name", "title") for key in read_front_matter(text).values)
    return (
        "whole" if is_named and not _MANY_LESSONS.search(file_name) and not COLLECTION.search(file_name) else "sections"
    )


def group_name(above: str, section: str) -> str:
    """What a section would be called if it were a group. `above` is the group that it is in."""
    return UNDER.join((above, title_of(section))) if above and level_of(section) > 2 else title_of(section)


def read_divided(text: str) -> MarkdownSpans:
    outline = MarkdownOutline(text, with_lists=False)
    lines = outline.lines
    dividers = [at for at in range(outline.first, len(lines)) if _DIVIDER_LINE.match(lines[at])]
    spans = []
    for before, stop in zip([outline.first - 1, *dividers], [*dividers, len(lines)], strict=True):
        if said := [at for at in range(before + 1, stop) if lines[at].strip()]:
            spans.append(_paragraph(outline, "", said[0], said[-1] + 1))
    return MarkdownSpans("divided", spans, [])


def read_sections(text: str) -> MarkdownSpans:
    reader = _SectionReader(MarkdownOutline(text, with_lists=True))
    return MarkdownSpans("sections", reader.spans, reader.groups)


@dataclass
class _Section:
    heading: Heading
    stop: int  # The line after its last subsection.
    body: list[Block] = field(default_factory=list)  # Up to its first subsection.
    children: list["_Section"] = field(default_factory=list)


class _SectionReader:
    def __init__(self, outline: MarkdownOutline) -> None:
        self.outline = outline
        self.spans: list[Span] = []
        self.groups: list[Group] = []
        self._seen: Counter[tuple[str, str]] = Counter()
        top = self._tree()
        self._title = next((section for section in top.children if section.heading.level == 1), None)
        self._blocks(top.body, "")
        for section in top.children:
            self._read(section, top, "")

    def _tree(self) -> _Section:
        end = len(self.outline.lines)
        headings = {heading.line: heading for heading in self.outline.headings}
        around = [_Section(Heading(0, "", 0), end)]
        for block in self.outline.blocks:
            if heading := headings.get(block.start):
                while around[-1].heading.level >= heading.level:
                    around.pop().stop = heading.line
                around[-1].children.append(section := _Section(heading, end))
                around.append(section)
            elif block.kind != "html_block" or not _COMMENT.fullmatch(self.outline.extent(block.start, block.stop)[0]):
                around[-1].body.append(block)
        return around[0]

    def _read(self, section: _Section, parent: _Section, above: str) -> None:
        heading, outline = section.heading, self.outline
        name = self._name(section, parent, above)
        if self._is_one_entry(section, parent):
            self.spans.append(Span(above, "section", heading.title, *outline.extent(heading.line, section.stop)))
            return
        body_stop = section.children[0].heading.line if section.children else section.stop
        inside, end = (outline.end_of(heading.line, stop) for stop in (body_stop, section.stop))
        self.groups.append(Group(name, outline.offsets[heading.line], inside, False, end, heading.level, above))
        self._blocks(section.body, name)
        for child in section.children:
            self._read(child, section, name)

    def _name(self, section: _Section, parent: _Section, above: str) -> str:
        """Every heading is counted, or a namesake's text would decide this one's number."""
        if section is self._title:
            return ""
        key = (above if parent.heading.level > 1 else "", section.heading.title or "Untitled")
        self._seen[key] += 1
        name = UNDER.join(filter(None, key))
        return name if self._seen[key] == 1 else f"{name} ({self._seen[key]})"

    def _is_one_entry(self, section: _Section, parent: _Section) -> bool:
        level, title, _ = section.heading
        collects = level == 2 and bool(COLLECTION.search(title))
        if level == 1 or (collects and section.children):
            return False
        if _LABELLED.search(title) or (parent.heading.level == 2 and COLLECTION.search(parent.heading.title)):
            return not any(_LABELLED.search(child.heading.title) for child in section.children)
        body = [block for block in section.body if block.kind != "hr"]
        if not body or collects:
            return False
        if _FIELD.match(self.outline.lines[body[0].start]) and not section.children:
            return True
        return not section.children and not self._is_a_list(body)

    def _is_a_list(self, body: list[Block]) -> bool:
        lines = self.outline.lines
        leads_in = body[0].kind == "paragraph_open" and _LEAD_IN.search(lines[body[0].stop - 1])
        if any(block.is_item for block in body[: 2 if leads_in else 1]):
            return True
        sizes = [(block.is_item, sum(map(len, lines[block.start : block.stop]))) for block in body]
        return 2 * sum(size for is_item, size in sizes if is_item) >= sum(size for _, size in sizes)

    def _blocks(self, body: list[Block], group: str) -> None:
        """Code, tables and quotes stay with the paragraph above them. Where rules divide the text, so do paragraphs."""
        ruled = any(block.kind == "hr" for block in body[1:-1])
        parts: list[Block] = []
        for block in body:
            last = parts[-1] if parts else None
            continues = ruled or block.kind != "paragraph_open" or self.outline.lines[block.start].startswith("|")
            if last and continues and not any(each.is_item or each.kind == "hr" for each in (last, block)):
                parts[-1] = last._replace(stop=block.stop)
            else:
                parts.append(block)
        for part in parts:
            if part.is_item:
                title = title_of(self.outline.lines[part.start])
                self.spans.append(Span(group, "bullet", title, *self.outline.extent(part.start, part.stop)))
            elif part.kind != "hr":
                self.spans.append(_paragraph(self.outline, group, part.start, part.stop))


def _paragraph(outline: MarkdownOutline, group: str, start: int, stop: int) -> Span:
    lines = (line for line in outline.lines[start:stop] if not line.lstrip().startswith(("```", "~~~")))
    title = next(filter(str.strip, lines), outline.lines[start]).strip().lstrip("> ")
    return Span(group, "paragraph", title[:_LONGEST_TITLE], *outline.extent(start, stop))
