"""Finds where each list item and scalar field stands in a JSON text."""

import json
import re
from typing import Any, NamedTuple

from studio.knowledge.entry import MAX_DEPTH, MAX_PARTS, EntryKind, Group, Span, Unreadable, too_deep, too_many
from studio.text.encoding import encodable, pasting_slip, with_lf

STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_TOKEN = re.compile(rf'{STRING}|[\[\]{{}}]|[^\s,:"\[\]{{}}]+')
_STRING_OR_COMMENT = re.compile(rf"({STRING})|//[^\r\n]*|/\*.*?\*/", re.S)


class Member(NamedTuple):
    """A key with its value."""

    name: str
    parent: str
    start: int
    end: int


class JsonSpans(NamedTuple):
    spans: list[Span]
    groups: list[Group]
    members: list[Member]


def blank_comments(text: str) -> str:
    """Some tools allow them in their settings. Spaces take their place, so that every position stays the same."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)


def load(text: str) -> Any:
    """The value of a JSON text, held to the same rules as a document."""
    read(text, listed=False)
    try:
        return json.loads(text)
    except ValueError:
        raise Unreadable("a number is too long", 0) from None


def read(text: str, *, listed: bool = True) -> JsonSpans:
    try:
        json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        raise Unreadable(cause_of(text, error), error.pos) from None
    except RecursionError:
        raise too_deep(0) from None
    reader = _Reader(text)
    reader.value(next(reader.tokens), "", 0, None, listed=listed)
    return reader.found


def indent_at(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def cause_of(text: str, error: json.JSONDecodeError) -> str:
    before, rest = text[: error.pos].rstrip(), text[error.pos :].strip()
    if not text.strip():
        return "it is empty"
    if not rest or error.msg.startswith("Unterminated"):
        return "it is cut short"
    if "trailing comma" in error.msg or (before.endswith(",") and rest[0] in "]}"):
        return "a comma stands before a closing bracket"
    if rest.startswith(("//", "/*", "#")):
        return "JSON does not allow comments"
    if rest[0] == "'":
        return 'JSON needs straight double quotes (")'
    return pasting_slip(text[error.pos :]) or f"it is not valid JSON: {error.msg.removesuffix(' at').lower()}"


def _string(source: str) -> str:
    return encodable(json.loads(source)) if "\\" in source else source[1:-1]


class _Reader:
    """Walks text that is known to be valid. Whatever lies inside a list item is checked but not listed."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = _TOKEN.finditer(text)
        self.found = JsonSpans([], [], [])

    def value(self, token: re.Match[str], name: str, depth: int, key_at: int | None, *, listed: bool) -> int:
        opener = token[0]
        if opener not in ("[", "{"):
            if listed:
                self._span(name, "field", token.start(), token.end())
            return token.end()
        if depth >= MAX_DEPTH:
            raise too_deep(token.start())
        if listed:
            self._make_room(token.start())
            start = token.start() if key_at is None else key_at
            self.found.groups.append(Group(name, start, token.end(), holds_fields=opener == "{"))
        return (self._object if opener == "{" else self._list)(name, depth + 1, listed)

    def _list(self, name: str, depth: int, listed: bool) -> int:
        while (token := next(self.tokens))[0] != "]":
            end = self.value(token, name, depth, None, listed=False)
            if listed:
                self._span(name, "item", token.start(), end)
        return token.end()

    def _object(self, name: str, depth: int, listed: bool) -> int:
        keys = set()
        while (token := next(self.tokens))[0] != "}":
            key = _string(token[0])
            if key in keys:
                raise Unreadable(f"the key “{key}” is repeated", token.start())
            keys.add(key)
            child = f"{name}.{key}" if name else key
            end = self.value(next(self.tokens), child, depth, token.start(), listed=listed)
            if listed:
                self.found.members.append(Member(child, name, token.start(), end))
        return token.end()

    def _make_room(self, offset: int) -> None:
        if len(self.found.spans) + len(self.found.groups) >= MAX_PARTS:
            raise too_many(MAX_PARTS, "values", offset)

    def _span(self, group: str, kind: EntryKind, start: int, end: int) -> None:
        self._make_room(start)
        source = self.text[start:end]
        literal = not source.startswith('"')
        if not literal:
            text = _string(source)
        elif "\n" in source:
            text = with_lf(source).replace("\n" + indent_at(self.text, start), "\n")
        else:
            text = source
        title = " ".join(text.split())[:200] if literal else text.partition("\n")[0]
        self.found.spans.append(Span(group, kind, title, text, literal, start, end))
