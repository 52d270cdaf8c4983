"""What the palette searches: read when it first opens, and afterwards only where something has changed."""

import pickle
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from studio.actions.listing import listing
from studio.actions.recalling import prepare
from studio.child_process import run_in_process
from studio.errors import StudioError
from studio.history import Deleted, History
from studio.jobs import Control
from studio.knowledge.markdown_spans import title_of
from studio.knowledge.search import Shelf, shelve
from studio.review import Inbox
from studio.ui.session import Changed, Session
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Proposal

# Parsing more than this on a thread would starve the window's own.
_MOST_READ_HERE = 120


@dataclass(frozen=True)
class Shelves:
    entries: Sequence[Shelf[str]] = ()  # By path.
    pending: Sequence[Shelf[Proposal]] = ()
    deleted: Sequence[Shelf[Deleted]] = ()
    ranked_in: Workspace | None = None  # Set once its committed lessons are indexed.


class SearchIndex(QObject):
    """It serves one workspace."""

    grown = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._by_path: dict[str, Shelf[str]] = {}
        self._stale: set[str] = set()
        self.shelves = Shelves()
        self.is_reading = False
        self.is_digging = False  # Through history, for deleted entries.
        self._dug = False
        self._ranked: str | None = None  # The commit whose lessons are indexed, or are being so.
        self.problem = ""
        session.changed.connect(self._note_change)

    def update(self) -> None:
        workspace, snapshot = self._session.workspace, self._session.snapshot
        self._session.read("search.pending", lambda _: _pending(workspace, snapshot), self._hold_pending, self._failed)
        if self.is_reading:
            return
        known, stale, self._stale = self._by_path, self._stale, set()

        def read(control: Control) -> dict[str, Shelf[str]]:
            paths = [path for _, listed in listing(snapshot) for path in listed]
            wanted = [path for path in paths if path in stale or path not in known]
            if len(wanted) <= _MOST_READ_HERE:
                fresh = [_shelf(snapshot, path) for path in wanted]
            else:
                fresh = _unpacked(partial(_packed, workspace.folder, wanted), control)
            shelves = known | {shelf.source: shelf for shelf in fresh}
            return {path: shelves[path] for path in paths}

        self.is_reading, self.problem = True, ""
        self._session.read("search.entries", read, self._hold_entries, self._failed)

    def update_deleted(self) -> None:
        if self._dug:
            return
        work = partial(_packed_deleted, self._session.folder)
        self._dug = self.is_digging = True
        self._session.read("search.deleted", partial(_unpacked, work), self._hold_deleted, self._failed_digging)

    def update_ranking(self) -> None:
        """Only a search that finds little needs it."""
        workspace, snapshot = self._session.workspace, self._session.snapshot
        if snapshot.revision == self._ranked:
            return
        self._ranked, work = snapshot.revision, partial(_index_lessons, workspace.folder)
        self.shelves = replace(self.shelves, ranked_in=None)

        def read(control: Control) -> None:
            is_small = len(snapshot.catalogue.documents) <= _MOST_READ_HERE
            return work(control) if is_small else run_in_process(control, work)

        def hold(_: None) -> None:
            self.shelves = replace(self.shelves, ranked_in=workspace)
            self.grown.emit()

        self._session.read("search.ranking", read, hold, self._failed_digging)

    def _note_change(self, changed: Changed) -> None:
        self._stale |= changed.paths
        self._dug = self._dug and not changed.paths

    def _hold_deleted(self, shelves: list[Shelf[Deleted]]) -> None:
        self.shelves, self.is_digging = replace(self.shelves, deleted=shelves), False
        self.grown.emit()

    def _failed_digging(self, error: StudioError) -> None:
        self._dug, self.is_digging, self.problem = False, False, error.message
        self.grown.emit()

    def _hold_entries(self, by_path: dict[str, Shelf[str]]) -> None:
        self._by_path, self.is_reading = by_path, False
        self.shelves = replace(self.shelves, entries=tuple(by_path.values()))
        if self._stale:
            self.update()
        self.grown.emit()

    def _hold_pending(self, shelves: list[Shelf[Proposal]]) -> None:
        self.shelves = replace(self.shelves, pending=shelves)
        self.grown.emit()

    def _failed(self, error: StudioError) -> None:
        self._by_path, self.is_reading, self.problem = {}, False, error.message
        self.grown.emit()


def _shelf(snapshot: Snapshot, path: str) -> Shelf[str]:
    return shelve(path, ((entry.title, entry.text) for entry in snapshot.document(path).entries))


def _unpacked(work: Callable[[Control], list[bytes]], control: Control) -> list[Any]:
    """Shelves come pickled one by one, so that the window can paint between one and the next."""
    return [pickle.loads(zlib.decompress(packed)) for packed in run_in_process(control, work)]


def _pack(shelf: Shelf[object]) -> bytes:
    return zlib.compress(pickle.dumps(shelf), 1)


def _packed_deleted(folder: Path, control: Control) -> list[bytes]:
    workspace = Workspace(folder)
    deleted = History(workspace).deleted(workspace.snapshot())
    return [_pack(shelve(each, [(each.entry.title, each.entry.text)])) for each in deleted]


def _packed(folder: Path, paths: list[str], control: Control) -> list[bytes]:
    snapshot = Workspace(folder).snapshot()
    return [_pack(_shelf(snapshot, path)) for path in paths]


def _index_lessons(folder: Path, control: Control) -> None:
    with closing(Workspace(folder)) as workspace:
        prepare(workspace, checking=False)


def _pending(workspace: Workspace, snapshot: Snapshot) -> list[Shelf[Proposal]]:
    def item(proposal: Proposal, text: str, reasoning: str) -> tuple[str, str]:
        return title_of(text) or proposal.title, f"{text}\n{reasoning}\n{proposal.title}"

    return [
        shelve(each, (item(each, change.after or change.before or "", change.reasoning) for change in each.changes))
        for each in Inbox(workspace).pending(snapshot).proposals
    ]
