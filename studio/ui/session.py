"""The open workspace and its latest snapshot. Everything that the window knows of them comes through here."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Signal

from studio.ui.runner import Runner

if TYPE_CHECKING:
    from studio.workspace import Snapshot, Workspace

T = TypeVar("T")


@dataclass(frozen=True)
class Changed:
    paths: frozenset[str] = frozenset()
    """Knowledge files that appeared, changed or went."""
    head: bool = False
    """There is another commit or branch."""


class Session(Runner):
    opened = Signal()
    closing = Signal()
    """The last moment to queue a write for this workspace."""
    closed = Signal()
    changed = Signal(object)
    """A Changed, after every write or job and whenever something changes outside the studio."""
    shared_changed = Signal(str)

    workspace: Workspace
    snapshot: Snapshot

    def __init__(self, parent: QObject, concurrency: int) -> None:
        super().__init__(parent, concurrency)
        self.is_open = False
        self.folder = Path()
        self.branch = ""
        self.shared: dict[str, Any] = {}

    def share(self, name: str, value: object) -> None:
        """Leave a value for other features. It is forgotten with the workspace."""
        self.shared[name] = value
        self.shared_changed.emit(name)

    def keep(self, name: str, create: Callable[[], T]) -> T:
        """One object for as long as this workspace is open, made on first use."""
        if name not in self.shared:
            self.shared[name] = create()
        kept: T = self.shared[name]
        return kept

    def open(self, folder: Path) -> None:
        raise NotImplementedError

    def close(self) -> None:
        if self.is_open:
            self.closing.emit()
            self.is_open = False
            self.abandon()
            self.shared.clear()
            self.closed.emit()
