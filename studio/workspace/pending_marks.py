"""Among hand edits, a "still true" mark is the creation of its file, so it is undone and committed with them."""

from contextlib import suppress

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.workspace.marks import MARKS, Mark


def is_marking(change: Change) -> bool:
    return change.action == "create" and change.path.startswith(MARKS + "/")


def pending_mark(change: Change) -> Mark | None:
    with suppress(StudioError):  # A reviewer can reword a pending change into anything.
        if is_marking(change):
            return Mark.load(change.path, change.file_after().data)
    return None
