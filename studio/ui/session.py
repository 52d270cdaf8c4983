"""The open workspace and its latest snapshot. Everything that the window knows of them comes through here."""

from __future__ import annotations

import gc
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from studio.errors import StudioError
from studio.jobs import Control, Lane, Status
from studio.ui.runner import Runner, Work
from studio.ui.workspace_state import Stamp, WorkspaceState, current_stamp, read_workspace
from studio.workspace import Snapshot, Workspace, presence

if TYPE_CHECKING:
    from studio.checks.report import Report
    from studio.history import History

T = TypeVar("T")

_SECONDS_BETWEEN_LOOKS = 1.0
_SECONDS_WHEN_AWAY = 3.0
_MILLISECONDS_TO_SETTLE = 1000


@dataclass(frozen=True)
class Changed:
    paths: frozenset[str] = frozenset()
    """Knowledge files, and records under .studio, that appeared, changed or went."""
    head: bool = False
    """There is another commit or branch."""


class Session(Runner):
    opened = Signal()
    settled = Signal()
    """For what the first screen can do without: when the work of opening is over, or a second after `opened`."""
    open_failed = Signal(object, object)
    """The folder and the StudioError."""
    closing = Signal()
    """The last moment to queue a write for this workspace."""
    closed = Signal()
    changed = Signal(object)
    """A Changed, after every write or job and whenever something changes outside the studio."""
    findings_changed = Signal()
    trial_saved = Signal()

    workspace: Workspace
    snapshot: Snapshot
    """Its agents and their lists of documents are loaded. Anything else reads files, so it belongs on a worker."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.is_open = False
        self.folder = Path()
        self.branch = ""
        self.is_detached = False
        self.findings: Report | None = None
        self.browsed_agent = ""
        """The agent last seen in Knowledge, with which dialogs start."""
        self._kept: dict[type, Any] = {}
        self._watch = QTimer(self, singleShot=True)
        self._watch.timeout.connect(self.look_outside)
        self._settling = QTimer(self, singleShot=True, interval=_MILLISECONDS_TO_SETTLE)
        self._settling.timeout.connect(self.settled)
        self.settled.connect(self._remember)
        if isinstance(app := QGuiApplication.instance(), QGuiApplication):
            app.applicationStateChanged.connect(self.look_outside)

    def keep(self, kind: type[T], *arguments: object) -> T:
        """The one object of this class for as long as this workspace is open, made on first use."""
        if kind not in self._kept:
            self._kept[kind] = kind(*arguments)
        kept: T = self._kept[kind]
        return kept

    @property
    def history(self) -> History:
        """Making it reads nothing; use it on a worker."""
        from studio.history import History

        return self.keep(History, self.workspace)

    def open(self, folder: Path) -> None:
        """The open workspace stays until the new one has been read."""

        def load(_: Control) -> WorkspaceState:
            return read_workspace(Workspace(folder, via=presence.WINDOW))

        self.read("open", load, self._adopt, partial(self.open_failed.emit, folder), title="Opening")
        self.jobs.release()  # At a start there is nothing to paint yet.

    def close(self) -> None:
        if not self.is_open:
            return
        self._settle()
        self.closing.emit()
        self.is_open = False
        self.branch = ""
        self._watch.stop()
        self.abandon()
        self.findings, self.browsed_agent = None, ""
        self._kept.clear()
        self.closed.emit()
        workspace = self.workspace
        del self.workspace, self.snapshot, self._state
        # The collection comes a turn later, when the write has let go of the workspace too.
        self.write(
            "Closing the workspace", lambda _: workspace.close(), lambda _: self.later(gc.collect), refresh=False
        )

    def when_core_is_loaded(self, key: str, then: Callable[[], object]) -> None:
        """Screens are imported on the UI thread. The core under them is slow to import, so a worker does that first."""
        self.read(("core", key), lambda _: None, lambda _: then())

    def refresh(self) -> None:
        """Read the workspace again, and then emit `changed`."""
        if not self.is_open:
            return
        workspace, earlier = self.workspace, self._state

        def load(_: Control) -> tuple[WorkspaceState, Changed]:
            state = read_workspace(workspace)
            moved = (state.stamp.commit, state.stamp.branch) != (earlier.stamp.commit, earlier.stamp.branch)
            return state, Changed(state.paths_changed_since(earlier), moved)

        self.read("refresh", load, self._refreshed)

    def look_outside(self) -> None:
        """Refresh if an editor, an agent, git or a command has changed anything."""
        if not self.is_open:
            return
        workspace, started = self.workspace, time.monotonic()

        def compare(stamp: Stamp | StudioError) -> None:
            # A failure passes in silence, as during a checkout. One that lasts is met by the next real read.
            busy = self.jobs.active(Lane.WRITE) or any(job.key == "refresh" for job in self.jobs.active())
            if not isinstance(stamp, StudioError) and stamp != self._state.stamp and not busy:
                self.refresh()
            self._look_again(time.monotonic() - started)

        self.read("look", lambda _: current_stamp(workspace), compare, compare)

    def _look_again(self, cost: float) -> None:
        here = QGuiApplication.applicationState() == Qt.ApplicationState.ApplicationActive
        # However large the repository, looking takes at most a twentieth of the time.
        pause = max(_SECONDS_BETWEEN_LOOKS if here else _SECONDS_WHEN_AWAY, min(20 * cost, 30))
        self._watch.start(round(pause * 1000))

    def _hold(self, state: WorkspaceState) -> None:
        self._state = state
        self.workspace, self.snapshot = state.workspace, state.snapshot
        self.folder, self.branch = state.workspace.folder, state.stamp.branch
        self.is_detached = state.stamp.is_detached

    def _adopt(self, state: WorkspaceState) -> None:
        self.close()
        self._hold(state)
        self.is_open = True
        self._settling.start()
        self.opened.emit()
        self._look_again(0)

    def _receive(self, message: Status[Any] | Callable[[], object]) -> None:
        super()._receive(message)
        if not self._tasks:
            self._settle()

    def _settle(self) -> None:
        if self._settling.isActive():
            self._settling.stop()
            self.settled.emit()

    def _remember(self) -> None:
        self.write("Remembering the workspace", partial(self._apply_settings, self.folder), refresh=False)

    def _apply_settings(self, folder: Path, _: Control) -> None:
        from studio.settings import Settings, remember_workspace

        self.jobs.set_concurrency(Settings.load().concurrency)
        remember_workspace(folder)

    def _prepared(self, work: Work[T]) -> Work[T]:
        def with_the_core(control: Control) -> T:
            # Several features want parts of it as a workspace opens. Threads that import one package from different
            # ends can deadlock, so they all queue here.
            import rapidfuzz  # noqa: F401

            import studio.review  # noqa: F401

            return work(control)

        return with_the_core if self.is_open else work

    def _refreshed(self, result: tuple[WorkspaceState, Changed]) -> None:
        self._settle()  # So that nobody hears of a change first.
        self._hold(result[0])
        self.changed.emit(result[1])
