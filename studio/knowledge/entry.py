"""One lesson, and the way to find it again after its file has changed."""

import hashlib
from dataclasses import dataclass
from typing import Literal, NamedTuple

from studio.errors import StudioError

MAX_DEPTH = 64
# Within 8 MB there is room for millions of tiny parts, which would take minutes and gigabytes.
MAX_PARTS, MAX_LINES = 1_000_000, 2_000_000
EntryKind = Literal["item", "field", "section", "bullet", "paragraph", "file"]
# "uniform" asks for whichever of whole, h2, h3 and list fits the file best, so no document has that split itself.
Split = Literal["json", "whole", "h2", "h3", "list", "uniform", "sections", "divided"]


def digest_of(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


@dataclass(frozen=True, slots=True)
class Locator:
    path: str
    group: str
    digest: str
    occurrence: int = 0
    twins: int = 1  # How many identical entries the group held, so that one removal cannot be applied twice.

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Quick to unpickle, as the findings that hold one are."""
        return Locator, (self.path, self.group, self.digest, self.occurrence, self.twins)


@dataclass(frozen=True, slots=True)
class Entry:
    """`text` has LF line ends. For JSON it is the string's value, or the value's source when `literal`."""

    path: str
    group: str
    kind: EntryKind
    title: str
    text: str
    literal: bool = False
    start: int = 0
    end: int = 0
    line: int = 1
    occurrence: int = 0
    twins: int = 1

    @property
    def locator(self) -> Locator:
        return Locator(self.path, self.group, digest_of(self.text), self.occurrence, self.twins)


class Span(NamedTuple):
    """What a reader finds: an entry before it has a path and a place among its twins."""

    group: str
    kind: EntryKind
    title: str
    text: str
    literal: bool
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Group:
    """A JSON list or object, or a Markdown heading above entries. It may be empty."""

    name: str
    start: int  # Where its key or heading begins.
    inside: int  # Just after its opening bracket, or where the text under its heading ends.
    holds_fields: bool = False
    # Only in a file that is split section by section:
    end: int = 0  # Where its last subsection ends.
    level: int = 0
    parent: str = ""


class Unreadable(StudioError):
    def __init__(self, cause: str, offset: int) -> None:
        super().__init__(f"The text cannot be read: {cause}.")
        self.cause = cause
        self.offset = offset


def too_many(limit: int, things: str, offset: int) -> Unreadable:
    return Unreadable(f"it has more than the limit of {limit:,} {things}", offset)


def too_deep(offset: int) -> Unreadable:
    return Unreadable(f"it is nested deeper than the limit of {MAX_DEPTH} levels", offset)


@dataclass(frozen=True)
class Landing:
    """Where an entry goes: beside another, or else at the end of the group or document."""

    path: str
    group: str | None = None
    beside: Entry | None = None
    below: bool = False
