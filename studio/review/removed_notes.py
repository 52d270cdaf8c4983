"""A memory note goes as a whole: its file, and its line in the index."""

from collections.abc import Sequence
from dataclasses import replace

from studio.knowledge.change import Change, file_change, remove_entry
from studio.knowledge.document import Document
from studio.knowledge.memory_index import NOTE_TIE, is_index, note_behind
from studio.knowledge.paths import folder_of
from studio.workspace import Snapshot


def without_index_lines(snapshot: Snapshot, changes: Sequence[Change]) -> tuple[Change, ...]:
    """The changes, with the removal of each line that leads only to a note that they remove."""
    completed, touched = [], {(change.path, change.before) for change in changes}
    for change in changes:
        goes = change.kind == "file" and change.action in ("remove", "delete")
        lines = [
            remove_entry(index, line, reasoning="The note that it leads to is removed.")
            for index in (_indexes_beside(snapshot, change.path) if goes else ())
            for line in index.entries
            if note_behind(index.path, line.text) == change.path and (index.path, line.text) not in touched
        ]
        if not lines:
            completed.append(change)
            continue
        deletion = file_change(change.path, snapshot.file(change.path), None, reasoning=change.reasoning)
        parts = (replace(deletion, id=change.id, number=change.number), *lines)
        completed += [replace(each, tie=change.tie or NOTE_TIE + change.path) for each in parts]
    return tuple(completed)


def _indexes_beside(snapshot: Snapshot, note: str) -> list[Document]:
    indexes = filter(is_index, snapshot.catalogue.documents)
    return [snapshot.document(path) for path in indexes if folder_of(path) == folder_of(note)]
