"""Editing by hand: the changes that remove, reorder, move and copy an entry, and pinning one."""

from studio.errors import StudioError
from studio.knowledge.change import Change, add_entry, file_change, remove_entry
from studio.knowledge.document import Document
from studio.knowledge.entry import Entry, Landing, Locator
from studio.learning.moving import move_lesson
from studio.review.intake import with_scaffold
from studio.review.writing import commit_records
from studio.text.secrets import redact
from studio.workspace import Snapshot, Workspace
from studio.workspace.marks import Mark, marks_in


def find_entry(snapshot: Snapshot, path: str, locator: Locator) -> tuple[Document, Entry]:
    """The entry in the document that changes are written against, which for an expert is the draft's."""
    document = snapshot.target(snapshot.proposal_path(path))
    if (entry := document.find(locator)) is None:
        raise StudioError(f"That entry has just changed in {path}. Look at it again, then repeat this.")
    return document, entry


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
    return move_lesson(snapshot, *find_entry(snapshot, path, locator), landing)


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
    pin = pin.on(snapshot, entry)
    commit_records(workspace, {pin.file: pin.dump()}, f"Pin “{title}”", f"No model may change or remove it in {path}.")
    return True
