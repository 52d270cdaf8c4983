"""The timeline that stands beside an entry, a document or an agent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QModelIndex, QTimer, Signal

from studio.errors import StudioError
from studio.history import Event, Filter, Timeline
from studio.jobs import Control
from studio.knowledge.entry import Entry
from studio.ui.history.event_text import how, when
from studio.ui.history.timeline_list import Dot, TimelineList
from studio.ui.screen import Place
from studio.ui.session import Changed
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import STRETCH, Pane, column, row

_WIDTH = 250
_NOTICED_MS = 120  # Words about a shorter wait would only flicker.
_MOST_EVENTS = 60  # Of a document or an agent; the History screen has the rest.


@dataclass(frozen=True)
class PendingMoment:
    """Something that is not history yet, shown above it."""

    title: str
    detail: str = ""
    on_click: Callable[[], object] | None = None


def _most_telling(events: Sequence[Event]) -> Event | None:
    """The latest real change says more than a file's move, or a copy into the next iteration."""
    return next((event for event in events if not event.difference.only_went_along), events[0] if events else None)


class TimelinePanel(Pane):
    chosen = Signal(object)
    """The Event that is selected, or None."""

    def __init__(self, shell: Shell) -> None:
        self._shell, self._session = shell, shell.session
        self._subject: Entry | Filter | None = None
        self._events: tuple[Event, ...] = ()
        self._remarks: tuple[PendingMoment, ...] = ()
        self._chosen: Event | None = None
        self._is_picked = False  # By the person, so that a newer event does not take its place.
        self.list = TimelineList()
        self._status, self._note = (Label(role="small", tone="muted", wrap=True) for _ in range(2))
        self._status.setContentsMargins(18, 8, 14, 4)
        self._note.setContentsMargins(18, 4, 14, 14)
        self._more = Button("All history", self._show_all, kind="link")
        title = row(Label("Timeline", "strong"), STRETCH, self._more, margins=(18, 18, 14, 6))
        layout = column(title, self._status, self.list, self._note, spacing=0, grow=self.list)
        super().__init__(layout, edge="left", width=_WIDTH)
        self._slow = QTimer(self, singleShot=True, interval=_NOTICED_MS)
        self._slow.timeout.connect(self._admit_to_reading)
        self.list.selectionModel().currentChanged.connect(self._moved)
        self.list.clicked.connect(self._act)
        self.list.activated.connect(self._act)
        self._session.changed.connect(self._changed)
        self._show(Timeline())

    def set_remarks(self, remarks: Sequence[PendingMoment]) -> None:
        self._remarks = tuple(remarks)
        self._fill()

    def show_subject(self, subject: Entry | Filter | None) -> None:
        if subject != self._subject:
            self._subject, self._remarks, self._is_picked = subject, (), False
            self._show(Timeline())
            if subject:
                self._slow.start()
            self._load()

    def _admit_to_reading(self) -> None:
        self._show(Timeline(), "Reading history…")

    def _changed(self, changed: Changed) -> None:
        if changed.head and self._subject:
            self._load()

    def _load(self) -> None:
        subject, snapshot, history = self._subject, self._session.snapshot, self._session.history

        def read(control: Control) -> Timeline:
            if isinstance(subject, Filter):
                return history.timeline(subject, most=_MOST_EVENTS, check=control.check)
            return history.of_entry(snapshot, subject) if subject else Timeline()

        shown = partial(self._show, when_empty="This has not been committed yet." if subject else "")
        self._session.read(("timeline", id(self)), read, shown, self._failed, owner=self)

    def _failed(self, error: StudioError) -> None:
        self._show(Timeline(), error.message)

    def _show(self, timeline: Timeline, when_empty: str = "") -> None:
        self._slow.stop()
        self._events = timeline.events if isinstance(self._subject, Entry) else timeline.events[:_MOST_EVENTS]
        self._status.setText("" if self._events else when_empty)
        self._note.setText(timeline.note)
        for label in (self._status, self._note):
            label.setVisible(bool(label.text()))
        self._more.setVisible(bool(self._events))
        if not self._is_picked or self._chosen not in self._events:
            self._is_picked = False
            self._choose(_most_telling(self._events))
        self._fill()

    def _fill(self) -> None:
        dots = [Dot(remark.title, (remark.detail,) if remark.detail else (), True) for remark in self._remarks]
        dots += map(self._dot, self._events)
        chosen = len(self._remarks) + self._events.index(self._chosen) if self._chosen in self._events else None
        if tuple(dots) != self.list.dots:
            self.list.set_dots(dots, chosen)

    def _dot(self, event: Event) -> Dot:
        done, approval = event.difference, event.reason.approval
        lines = [done.label or done.where[-1]] if isinstance(self._subject, Filter) else []
        lines.append(f"{when(event)} · {how(event)}")
        return Dot(event.headline, (*lines, approval) if approval else tuple(lines))

    def _moved(self, index: QModelIndex) -> None:
        if index.row() >= len(self._remarks):
            event = self._events[index.row() - len(self._remarks)]
            self._is_picked |= event != self._chosen
            self._choose(event)

    def _choose(self, event: Event | None) -> None:
        if event != self._chosen:
            self._chosen = event
            self.chosen.emit(event)

    def _act(self, index: QModelIndex) -> None:
        if 0 <= index.row() < len(self._remarks) and (act := self._remarks[index.row()].on_click):
            act()

    def _show_all(self) -> None:
        subject = self._subject
        if subject:
            agent = subject.agent if isinstance(subject, Filter) else ""
            self._shell.go("history", Place(agent=agent, path=subject.path))
