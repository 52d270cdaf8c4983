"""Editing by hand: the changes that remove, reorder, move and copy an entry, and pinning one."""

from dataclasses import replace

from studio.errors import StudioError
from studio.knowledge.change import Change, add_entry, file_change, move_entry, remove_entry
from studio.knowledge.document import Document
from studio.knowledge.entry import Entry, Landing, Locator
from studio.knowledge.lesson import read_lesson, rewrite_lesson
from studio.knowledge.markdown_spans import BULLET
from studio.learning.lesson_changes import habits_of
from studio.review.intake import with_scaffold
from studio.review.writing import commit_records
from studio.text.secrets import redact
from studio.workspace import Snapshot, Workspace
from studio.workspace.marks import Mark, marks_in

_FOR_LESSONS = ("learned", "project_specific", "principles")


def find_entry(snapshot: Snapshot, path: str, locator: Locator) -> tuple[Document, Entry]:
    """The entry in the document that changes are written against, which for an expert is the draft's."""
    document = snapshot.target(snapshot.proposal_path(path))
    if (entry := document.find(locator)) is None:
        raise StudioError(f"That entry has just changed in {path}. Look at it again, then repeat this.")
    return document, entry


def lists_of(document: Document) -> list[str]:
    """The groups that can take an entry."""
    named = [group.name for group in document.groups if not group.holds_fields]
    return list(dict.fromkeys([*(entry.group for entry in document.entries if entry.kind == "bullet"), *named]))


def lesson_group(document: Document) -> str:
    lists = lists_of(document)
    filled = [entry.group for entry in document.entries if entry.group in lists]
    return next((name for name in _FOR_LESSONS if name in lists), (filled or lists or [""])[-1])


def removal(snapshot: Snapshot, path: str, locator: Locator) -> Change:
    return remove_entry(*find_entry(snapshot, path, locator))


def deletion(snapshot: Snapshot, path: str) -> Change:
    if (file := snapshot.file(path)) is None:
        raise StudioError(f"{path} is no longer there.")
    return file_change(snapshot.proposal_path(path), file, None)


def shift(snapshot: Snapshot, path: str, locator: Locator, direction: int) -> Change | None:
    """One place up or down its list. None at the end."""
    document, entry = find_entry(snapshot, path, locator)
    siblings = [each for each in document.entries if each.group == entry.group]
    place = siblings.index(entry) + direction
    if not 0 <= place < len(siblings):
        return None
    return move(snapshot, path, locator, Landing(path, entry.group, siblings[place], below=direction > 0))


def move(snapshot: Snapshot, path: str, locator: Locator, landing: Landing) -> Change:
    document, entry = find_entry(snapshot, path, locator)
    destination = snapshot.target(snapshot.proposal_path(landing.path))
    lists, group = lists_of(destination), landing.group
    if group is None:
        group = entry.group if entry.group in lists else lesson_group(destination)
    if destination.split == "json" and group not in lists:
        raise StudioError(f"{landing.path} has no list that could take this entry.")
    if entry.literal and destination.split != "json":
        raise StudioError("This entry is JSON data rather than text, so it can only go to another JSON list.")
    before = destination.find(landing.beside.locator) if landing.beside else None
    if before and landing.below:
        later = (e for e in destination.entries if e.group == group and e.start > before.start and e != entry)
        before = next(later, None)
    change = move_entry(document, entry, destination, group=group, before=before)
    if destination.path != document.path:
        arrival = add_entry(destination, _refitted_text(snapshot, entry, destination), group=group, before=before)
        change = replace(change, after=arrival.after)
    return with_scaffold(snapshot, change)


def _refitted_text(snapshot: Snapshot, entry: Entry, destination: Document) -> str:
    """A Gotcha that moves to the patterns becomes a Pattern, and JSON gets no heading or bullet."""
    if entry.kind == "bullet" and destination.split == "json" and (bullet := BULLET.match(entry.text)):
        return entry.text[bullet.end() :]
    if entry.kind != "section":
        return entry.text
    lesson = read_lesson(entry.text)
    if destination.split == "json":
        return entry.text.lstrip("# ")
    prefix = habits_of(snapshot, destination).prefix
    return rewrite_lesson(entry.text, replace(lesson, prefix=prefix)) if prefix and lesson.prefix else entry.text


def copy_to_draft(snapshot: Snapshot, entry: Entry) -> Change:
    named = snapshot.proposal_path(entry.path)
    if entry.kind == "file":
        return file_change(named, snapshot.file(snapshot.locate(named)), snapshot.file(entry.path))
    document = snapshot.target(named)
    if any(known.text == entry.text for known in document.entries):
        raise StudioError("The draft has this entry already, or will have when it is started.")
    return with_scaffold(snapshot, add_entry(document, entry.text, group=entry.group))


def toggle_pin(workspace: Workspace, path: str, locator: Locator, label: str) -> bool:
    """Commits the pin, or its removal. Returns whether the entry is pinned now."""
    snapshot = workspace.snapshot()
    path = snapshot.locate(snapshot.proposal_path(path))  # An expert's draft may exist only among the pending edits.
    if (entry := snapshot.document(path).find(locator)) is None:
        raise StudioError("Commit your edit of this entry first, then pin or unpin it.")
    title = redact(label)
    if pins := [mark for mark in marks_in(snapshot, path).get(entry, []) if mark.kind == "pinned"]:
        commit_records(workspace, dict.fromkeys(pin.file for pin in pins), f"Unpin “{title}”", f"In {path}.")
        return False
    pin = Mark(kind="pinned", path="", by=workspace.repository.identity()[0])
    pin = pin.on(snapshot, replace(entry, title=redact(entry.title), text=redact(entry.text)))
    commit_records(workspace, {pin.file: pin.dump()}, f"Pin “{title}”", f"No model may change or remove it in {path}.")
    return True
