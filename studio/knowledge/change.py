"""One reviewable step, on a span of a document or on a whole file."""

import re
import textwrap
from dataclasses import dataclass, replace
from typing import Literal

from studio.errors import StudioError
from studio.knowledge.document import REGULAR, Document, File
from studio.knowledge.entry import Entry, EntryKind, Locator, Split
from studio.knowledge.entry_form import fit, kind_of, trimmed
from studio.knowledge.markdown_spans import BULLET
from studio.text.encoding import ENCODINGS, UTF8, decode, with_lf

Action = Literal["add", "edit", "remove", "move", "create", "replace", "rename", "delete"]
FILE_ACTIONS = ("create", "replace", "rename", "delete")
_COMMENT_LINES = re.compile(r"^<!--(?:(?!<!--).)*?-->", re.M | re.S)


@dataclass(frozen=True)
class TouchUp:
    """Exact spacing, line ends or escapes. It never changes meaning, so it is skipped where it no longer fits."""

    path: str
    entry: Locator | None  # None is the end of the document.
    part: Literal["gap", "entry"]  # The gap is the one before the entry.
    old: str
    new: str


@dataclass(frozen=True)
class Change:
    """Build these with the functions below, or get them from `diff`.

    `before` and `after` are an entry's text, or a file's exact text. Two kinds of edit touch no entry: "gap" changes
    text outside the entries, and "spacing" only carries touch-ups.
    """

    action: Action
    path: str
    before: str | None = None
    after: str | None = None
    reasoning: str = ""
    kind: EntryKind | Literal["gap", "spacing"] = "file"
    group: str = ""  # For a move, the group that it goes to.
    target: Locator | None = None
    anchor: Locator | None = None  # The entry that it goes before. None, or a lost one, is the end of the group.
    leads: bool = False  # Where prose stands before the anchor, go after that prose.
    to: str | None = None
    literal: bool = False
    split: Split | None = None  # How the file split when this was written; its own growth can alter that.
    scaffold: str | None = None  # The empty file to start from, if there is none yet.
    mode: str | None = None
    encoding: str = UTF8.name
    touch_ups: tuple[TouchUp, ...] | None = None  # Set by `diff` alone, whose text is taken as it is.
    tie: str = ""  # Changes with the same tie land together.
    id: str = ""
    number: int = 0

    @property
    def on_file(self) -> bool:
        return self.action in FILE_ACTIONS

    @property
    def destination(self) -> str:
        return self.to or self.path

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.path, self.to) if self.to and self.to != self.path else (self.path,)

    def file_after(self, mode: str = REGULAR) -> File:
        return File(ENCODINGS[self.encoding].encode(self.after or ""), self.mode or mode)

    def reworded(self, text: str) -> "Change":
        """This change with a reviewer's wording in place of its own."""
        if text == self.after or self.after is None:
            return self
        if self.on_file:
            return replace(self, after=with_lf(text).replace("\n", "\r\n") if "\r\n" in self.after else text)
        if self.kind == "spacing":
            raise StudioError("A change of spacing has no wording to edit.")
        if self.kind not in ("item", "field"):
            text = with_lf(text).strip("\n") if self.kind == "gap" else trimmed(text)
        if self.kind == "bullet" and (marker := BULLET.match(text)):  # At the margin, a comment would end the list.
            text = _COMMENT_LINES.sub(lambda found: textwrap.indent(found[0], " " * len(marker[0])), text)
        return replace(self, after=text, touch_ups=None)

    def repathed(self, paths: dict[str, str]) -> "Change":
        """The same change on other files, such as an iteration's copies."""
        touch_ups = self.touch_ups and tuple(replace(t, path=paths.get(t.path, t.path)) for t in self.touch_ups)
        to = self.to and paths.get(self.to, self.to)
        return replace(self, path=paths.get(self.path, self.path), to=to, touch_ups=touch_ups)


class Conflict(StudioError):
    """A change that does not fit the file as it is. `current` is what stands in its entry's place now."""

    def __init__(self, change: Change, message: str, current: Entry | str | None = None) -> None:
        super().__init__(message)
        self.change = change
        self.entry = current if isinstance(current, Entry) else None
        self.current = current.text if isinstance(current, Entry) else current


class TargetGone(Conflict):
    """The entry, file or text that the change aims at is no longer there."""


def add_entry(
    document: Document,
    text: str,
    *,
    group: str = "",
    before: Entry | None = None,
    reasoning: str = "",
    field: bool = False,
    literal: bool = False,
) -> Change:
    """Add a list item, or with `field` a JSON field named `group`. Markdown gets the file's heading or bullet."""
    group = before.group if before and not field else group
    kind: EntryKind = "field" if field else "item"
    split = document.split
    if split != "json":
        text, group, split = fit(document, text, group)
        kind = kind_of(text, split)
    anchor = before.locator if before else None
    return Change("add", document.path, None, text, reasoning, kind, group, anchor=anchor, literal=literal, split=split)


def edit_entry(document: Document, entry: Entry, text: str, *, reasoning: str = "") -> Change:
    return replace(_on(document, entry, "edit", reasoning), after=entry.text).reworded(text)


def remove_entry(document: Document, entry: Entry, *, reasoning: str = "") -> Change:
    return _on(document, entry, "remove", reasoning)


def move_entry(
    document: Document,
    entry: Entry,
    destination: Document,
    *,
    group: str | None = None,
    before: Entry | None = None,
    reasoning: str = "",
) -> Change:
    """Reorder an entry, or move it to another group or file."""
    same_file = destination.path == document.path
    if group is None:
        group = entry.group if same_file or destination.split == "json" else ""
    field = entry.kind == "field" and group == entry.group
    arrival = add_entry(destination, entry.text, group=group, before=before, field=field, literal=entry.literal)
    if same_file and document.split == "sections" and group == entry.group == (before.group if before else group):
        arrival = replace(arrival, after=entry.text, kind=entry.kind, group=group)
    return replace(
        _on(document, entry, "move", reasoning),
        after=arrival.after,
        kind=arrival.kind,
        group=arrival.group,
        anchor=arrival.anchor,
        to=None if same_file else destination.path,
    )


def file_change(path: str, old: File | None, new: File | None, *, reasoning: str = "", tie: str = "") -> Change:
    """Create, replace or delete a whole file or link."""
    action: Action = "create" if old is None else "delete" if new is None else "replace"
    before = decode(old.data)[0] if old else None
    after, encoding = decode(new.data) if new else (None, UTF8)
    mode = new.mode if new else None
    return Change(action, path, before, after, reasoning, mode=mode, encoding=encoding.name, tie=tie)


def rename_file(path: str, to: str, *, reasoning: str = "") -> Change:
    return Change("rename", path, path, to, reasoning, to=to)


def _on(document: Document, entry: Entry, action: Action, reasoning: str) -> Change:
    return Change(
        action,
        document.path,
        entry.text,
        None,
        reasoning,
        entry.kind,
        entry.group,
        entry.locator,
        literal=entry.literal,
        split=document.split,
    )
