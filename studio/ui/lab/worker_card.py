"""One worker: its standing, its track, and on request every moment of its run."""

from PySide6.QtWidgets import QWidget

from studio.lab.package import result_text
from studio.lab.run_timeline import RunMoment, length_of, timeline
from studio.lab.runs import Run
from studio.ui.lab.run_track import RunTrack, event_row
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card, Hairline, Strip
from studio.ui.widgets.labels import Chip, ElidedLabel
from studio.ui.widgets.layout import STRETCH, boxed, column, row
from studio.wording import counted

_LATEST_WHILE_LIVE = 3
_PAGE = 60


class WorkerCard(Card):
    """Put notices at the end of `body`."""

    def __init__(self, name: str) -> None:
        self._events: list[RunMoment] = []
        self._rows: list[tuple[RunMoment, QWidget]] = []
        self._live = False
        self._most = _PAGE
        self._standing = Chip()
        self._facts = ElidedLabel(role="small", tone="muted")
        self._track = RunTrack()
        self._stopped = Strip(tone="neutral")
        self.toggle = Button("Steps", self._fill, icon="chevron-right", kind="quiet")
        self.toggle.setCheckable(True)
        self._more = Button("Show more", self._show_more, kind="link")
        self._list = column()
        self._steps = boxed(column(Hairline(), column(self._list, self._more, margins=12), spacing=0))
        title = row(ElidedLabel(name, "strong"), self._standing, self._facts, STRETCH, self.toggle)
        top = column(title, self._track, margins=(12, 8, 12, 8), spacing=4)
        super().__init__(top, self._steps, self._stopped, margins=0, spacing=0)

    def show_run(self, run: Run, passed: bool | None, span: float, *, live: bool = False) -> None:
        self._events, self._live = timeline(run), live
        self._standing.setText("Working" if live else result_text(passed))
        self._standing.set_tone(
            "accent" if live else "neutral" if passed is None else "success" if passed else "danger"
        )
        counts = {
            "command": len(run.shell_steps),
            "hint": len(run.hints),
            "self-correction": len(run.self_corrections),
            "review": run.review_attempts,
        }
        self._facts.setText(" · ".join(counted(count, name) for name, count in counts.items() if count))
        self._track.show_events(self._events, length_of(run), span)
        self._track.setVisible(live or length_of(run) > 0)
        self._stopped.show_notice(run.stopped_because[:600], "neutral")
        self._stopped.setVisible(bool(run.stopped_because))
        self.toggle.setEnabled(bool(self._events))
        self._fill()

    def _show_more(self) -> None:
        self._most += _PAGE
        self._fill()

    def _fill(self) -> None:
        opened = self.toggle.isChecked()
        shown = self._events[: self._most] if opened else self._events[-_LATEST_WHILE_LIVE:] if self._live else []
        kept = 0
        while kept < min(len(shown), len(self._rows)) and self._rows[kept][0] == shown[kept]:
            kept += 1
        for _, widget in self._rows[kept:]:
            widget.hide()
            widget.deleteLater()
        self._rows[kept:] = [(event, event_row(event)) for event in shown[kept:]]
        for _, widget in self._rows[kept:]:
            self._list.addWidget(widget)
        self.toggle.restyle(icon="chevron-down" if opened else "chevron-right")
        self._more.setVisible(opened and len(self._events) > self._most)
        self._steps.setVisible(bool(shown))
