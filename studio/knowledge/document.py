"""One file, held as its original bytes and tiled by entries and the gaps between them."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, NamedTuple, Protocol

from studio.errors import StudioError
from studio.knowledge import json_spans, markdown_spans, section_spans
from studio.knowledge.entry import MAX_LINES, Entry, Group, Locator, Span, Split, Unreadable, digest_of, too_many
from studio.text.encoding import (
    UNKNOWN,
    UNKNOWN_CAUSE,
    UTF8,
    Encoding,
    decode,
    keep_line_ends,
    read_text,
    usual_line_end,
    with_lf,
)

MAX_DOCUMENT_BYTES = 8 * 1024 * 1024
REGULAR, EXECUTABLE, LINK = "100644", "100755", "120000"
_MERGE_START = re.compile(r"^<{7} ", re.M)
_MERGE_END = re.compile(r"^>{7} ", re.M)
_FENCE = re.compile(r"^(?:```|~~~)", re.M)


class File(NamedTuple):
    """What git stores for a path. A link's data is its target."""

    data: bytes
    mode: str = REGULAR


Files = dict[str, File | None]


@dataclass(frozen=True)
class Problem:
    """Why a document has no entries to show."""

    cause: str
    line: int = 1


@dataclass(frozen=True)
class Document:
    path: str
    data: bytes
    text: str
    encoding: Encoding
    split: Split
    entries: tuple[Entry, ...] = ()
    groups: tuple[Group, ...] = ()
    problem: Problem | None = None

    @property
    def too_large(self) -> bool:
        return len(self.data) > MAX_DOCUMENT_BYTES

    @property
    def line_count(self) -> int:
        return self.text.count("\n") + (1 if self.text and not self.text.endswith("\n") else 0)

    @property
    def complaint(self) -> str:
        """The problem as a sentence, or nothing."""
        if not self.problem:
            return ""
        return f"{self.path} cannot be read: {self.problem.cause} (line {self.problem.line})."

    def readable(self) -> "Document":
        if self.problem:
            raise StudioError(f"{self.complaint} Mend it as text first.")
        return self

    def gaps(self) -> list[str]:
        """The text before each entry and after the last, exactly as written."""
        starts = [0, *(entry.end for entry in self.entries)]
        stops = [*(entry.start for entry in self.entries), len(self.text)]
        return [self.text[start:stop] for start, stop in zip(starts, stops, strict=True)]

    def find(self, locator: Locator) -> Entry | None:
        twins = [e for e in self.entries if e.group == locator.group and digest_of(e.text) == locator.digest]
        return twins[min(locator.occurrence, len(twins) - 1)] if twins else None

    def retyped(self, text: str) -> bytes:
        """The bytes for an edited copy of the whole text, in this file's encoding and with its line ends."""
        self.encoding.refuse_garbling(self.data, text)
        return self.encoding.encode(keep_line_ends(self.text, with_lf(text), usual_line_end(self.text)))


class Source(Protocol):
    """Where changes find the files that they are applied to."""

    def file(self, path: str) -> File | None: ...

    def parse(self, path: str, data: bytes, split: Split | None = None) -> Document: ...


@dataclass(frozen=True)
class InMemory:
    files: Files

    def file(self, path: str) -> File | None:
        return self.files.get(path)

    def parse(self, path: str, data: bytes, split: Split | None = None) -> Document:
        return parse(path, data, split)


def is_json(path: str) -> bool:
    return path.lower().endswith(".json")


def parse(path: str, data: bytes, split: Split | None = None) -> Document:
    """Never fails: a file that cannot be read has a `problem` and no entries."""
    fallback: Split = "json" if is_json(path) else split if split and split not in ("json", "uniform") else "whole"
    if len(data) > MAX_DOCUMENT_BYTES:
        return Document(path, data, "", UTF8, fallback, problem=Problem("it is larger than the limit of 8 MB"))
    text, encoding = decode(data)
    try:
        if encoding is UNKNOWN:
            raise Unreadable(UNKNOWN_CAUSE, 0)
        _refuse_merge_markers(text)
        if is_json(path):
            spans, groups, _ = json_spans.read(text)
            split = "json"
        else:
            split, spans, groups = _read_markdown(text, path, "whole" if split == "json" else split)
    except Unreadable as error:
        problem = Problem(error.cause, text.count("\n", 0, error.offset) + 1)
        return Document(path, data, text, encoding, fallback, problem=problem)
    return Document(path, data, text, encoding, split, _entries(path, text, spans), tuple(groups))


def load_json(name: str, data: bytes) -> Any:
    """The value in a JSON file that a user brought, in any encoding, or an error with the cause and line."""
    text = read_text(name, data)
    try:
        return json_spans.load(text)
    except Unreadable as error:
        line = text.count("\n", 0, error.offset) + 1
        raise StudioError(f"{name} cannot be read: {error.cause} (line {line}).") from None


def _read_markdown(text: str, path: str, split: Split | None) -> markdown_spans.MarkdownSpans:
    if text.count("\n") > MAX_LINES:
        raise too_many(MAX_LINES, "lines", 0)
    split = split or section_spans.natural_split(text, path)
    if split == "sections":
        return section_spans.read_sections(text)
    if split == "divided":
        return section_spans.read_divided(text)
    return markdown_spans.read(text, PurePosixPath(path).name, None if split == "uniform" else split)


def _refuse_merge_markers(text: str) -> None:
    start = _MERGE_START.search(text) if "<<<<<<< " in text else None
    end = start and _MERGE_END.search(text, start.end())
    # Inside a code fence they are an example in a lesson about merging.
    if start and end and len(_FENCE.findall(text, 0, start.start())) % 2 == 0:
        raise Unreadable("it holds the markers of an unfinished merge", start.start())


def _entries(path: str, text: str, spans: list[Span]) -> tuple[Entry, ...]:
    totals = Counter((span.group, span.text) for span in spans)
    seen: dict[tuple[str, str], int] = {}
    entries, line, counted = [], 1, 0
    for span in spans:
        line += text.count("\n", counted, span.start)
        counted = span.start
        key = (span.group, span.text)
        seen[key] = seen.get(key, -1) + 1
        entries.append(Entry(path, *span, line, seen[key], totals[key]))
    return tuple(entries)
