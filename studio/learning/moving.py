"""Moves a lesson within its file or to another, in the form that it needs there."""

from dataclasses import replace

from studio.errors import StudioError
from studio.knowledge.change import Change, add_entry, move_entry
from studio.knowledge.document import Document
from studio.knowledge.entry import Entry, Landing
from studio.knowledge.lesson import read_lesson, rewrite_lesson
from studio.knowledge.markdown_spans import BULLET
from studio.learning.lesson_changes import habits_of
from studio.review.intake import with_scaffold
from studio.workspace import Snapshot

_FOR_LESSONS = ("learned", "project_specific", "principles")


def lists_of(document: Document) -> list[str]:
    """The groups that can take an entry."""
    named = [group.name for group in document.groups if not group.holds_fields]
    return list(dict.fromkeys([*(entry.group for entry in document.entries if entry.kind == "bullet"), *named]))


def lesson_group(document: Document) -> str:
    lists = lists_of(document)
    filled = [entry.group for entry in document.entries if entry.group in lists]
    return next((name for name in _FOR_LESSONS if name in lists), (filled or lists or [""])[-1])


def move_lesson(snapshot: Snapshot, document: Document, entry: Entry, landing: Landing) -> Change:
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
