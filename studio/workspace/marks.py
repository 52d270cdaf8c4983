"""A person's notes on entries: pinned, or still true. They follow an entry that is reworded or moved."""

from contextlib import suppress
from typing import Literal, Self
from weakref import WeakKeyDictionary

from pydantic import AwareDatetime, Field

from studio.errors import StudioError
from studio.knowledge.entry import Entry, EntryKind, Split
from studio.knowledge.entry_matching import match_entries
from studio.knowledge.markdown_spans import level_of
from studio.knowledge.whole_sections import whole_sections
from studio.text.secrets import redact
from studio.workspace.records import ID_PATTERN
from studio.workspace.snapshot import Snapshot
from studio.workspace.stored import Stored, new_id, now

MARKS = ".studio/marks"
_SPLIT_THAT_HAS: dict[str, Split] = {"file": "whole", "h2": "h2", "h3": "h3", "bullet": "list"}


class Mark(Stored):
    id: str = Field(default_factory=new_id, pattern=ID_PATTERN)
    kind: Literal["pinned", "still_true"]
    path: str  # As a proposal names it, so that a mark carries over to the next iteration.
    group: str = ""
    entry_kind: EntryKind = "file"
    title: str = ""
    text: str = ""  # Empty for a mark on a whole document.
    rule: str = ""
    evidence: str = ""  # For "still true": what the finding rested on when it was silenced.
    more_evidence: tuple[str, ...] = ()  # The same, for the other findings that it answered.
    by: str = ""
    created: AwareDatetime = Field(default_factory=now)

    @property
    def file(self) -> str:
        return f"{MARKS}/{self.id}.json"

    def on(self, snapshot: Snapshot, entry: Entry) -> Self:
        where = {"path": snapshot.proposal_path(entry.path), "group": entry.group, "entry_kind": entry.kind}
        return self.model_copy(update=where | {"title": redact(entry.title), "text": redact(entry.text)})


_by_snapshot: WeakKeyDictionary[Snapshot, tuple[Mark, ...]] = WeakKeyDictionary()


def all_marks(snapshot: Snapshot) -> tuple[Mark, ...]:
    if snapshot not in _by_snapshot:
        marks = []
        for path in snapshot.listing:
            if path.startswith(MARKS + "/"):
                with suppress(StudioError):  # `unreadable_marks` reports these.
                    marks.append(Mark.load(path, snapshot.read(path) or b""))
        _by_snapshot[snapshot] = tuple(marks)
    return _by_snapshot[snapshot]


def with_marks_of(head: Snapshot, snapshot: Snapshot) -> Snapshot:
    """A pin is lifted by a commit, not by deleting its file from the work tree."""
    touched = [path for path in snapshot.status if path.startswith(MARKS + "/") and path in head.listing]
    return snapshot.with_files({path: head.file(path) for path in touched}) if touched else snapshot


def unreadable_marks(snapshot: Snapshot) -> list[str]:
    problems = []
    for path in snapshot.under(MARKS):
        try:
            Mark.load(path, snapshot.read(path) or b"")
        except StudioError as error:
            problems.append(error.message)
    return problems


def marks_in(snapshot: Snapshot, path: str) -> dict[Entry, list[Mark]]:
    """The marked entries of one document. Compare `mark.text` with the entry's to see if it was reworded since."""
    marks = [mark for mark in all_marks(snapshot) if mark.text]
    entries = snapshot.document(path).entries if marks else ()
    named, texts = snapshot.proposal_path(path), {entry.text for entry in entries}
    found: dict[Entry, list[Mark]] = {}
    for mark in marks:
        if mark.path == named or (mark.text in texts and not _at_home(snapshot, mark)):
            marked = marked_text(snapshot, path, mark)
            for entry in entries:
                if marked and entry.start < marked.end and marked.start < entry.end:
                    found.setdefault(entry, []).append(mark)
    return found


def marked_text(snapshot: Snapshot, path: str, mark: Mark) -> Entry | None:
    """What the mark is on today. That may be several of the document's entries, or a part of one."""
    document = snapshot.document(path)
    as_marked = Entry(path, mark.group, mark.entry_kind, mark.title, mark.text)
    readings = [[*document.entries, *whole_sections(document)]]
    if document.split in ("sections", "divided") and all(entry.text != mark.text for entry in readings[0]):
        kind = f"h{level_of(mark.text)}" if mark.entry_kind == "section" else mark.entry_kind
        if split := _SPLIT_THAT_HAS.get(kind):
            readings.insert(0, list(snapshot.parse(path, document.data, split).entries))
    for entries in readings:
        if (index := match_entries([as_marked], entries).get(0)) is not None:
            return entries[index]
    return None


def pinned_in(snapshot: Snapshot, path: str) -> set[Entry]:
    return {entry for entry, marks in marks_in(snapshot, path).items() if any(m.kind == "pinned" for m in marks)}


def pinned_texts(snapshot: Snapshot, path: str) -> list[Entry]:
    """As they were pinned, which may be as a whole section or file."""
    pins = {mark for marks in marks_in(snapshot, path).values() for mark in marks if mark.kind == "pinned"}
    return [text for mark in pins if (text := marked_text(snapshot, path, mark))]


def _at_home(snapshot: Snapshot, mark: Mark) -> bool:
    return any(entry.text == mark.text for entry in snapshot.document(snapshot.locate(mark.path)).entries)
