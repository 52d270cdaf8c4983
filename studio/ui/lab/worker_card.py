"""One worker: its standing, its run drawn along a line of time, and on request every moment as a row."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRect, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from studio.lab.field_types import duration_text
from studio.lab.package import result_text
from studio.lab.run_timeline import Kind, RunMoment, length_of, timeline
from studio.lab.runs import Run
from studio.ui.icons import paint_icon
from studio.ui.theme import color, font
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card, Hairline, OptionalStrip
from studio.ui.widgets.labels import Chip, ElidedLabel, Label, plain_tooltip
from studio.ui.widgets.layout import STRETCH, boxed, column, row
from studio.ui.wording import opening
from studio.wording import counted

_LATEST_WHILE_LIVE = 3
_PAGE = 60
_LOOKS: dict[Kind, tuple[str, str]] = {
    "command": ("neutral", ""),
    "observation": ("neutral", ""),
    "wrong_turn": ("neutral", "x"),
    "self_correction": ("accent", "undo-2"),
    "hint": ("warning", "lightbulb"),
    "held": ("neutral", "eye"),
    "sent_back": ("danger", "corner-up-left"),
    "passed": ("success", "check"),
}
_LEGEND: dict[Kind, str] = {
    "command": "Command",
    "wrong_turn": "Wrong turn",
    "self_correction": "Self-corrected",
    "hint": "Hint",
    "held": "Held back",
    "sent_back": "Sent back",
    "passed": "Passed",
}
_MARK = 10
_SHOWN_CHARACTERS, _SHOWN_LINES = 1500, 14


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
        self._stopped = OptionalStrip()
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
        facts = [run.assignment_variant, *(counted(count, name) for name, count in counts.items() if count)]
        self._facts.setText(" · ".join(filter(None, facts)))
        self._track.show_events(self._events, length_of(run), span)
        self._track.setVisible(live or length_of(run) > 0)
        self._stopped.show_notice(run.stopped_because[:600], "neutral")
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


class RunTrack(QWidget):
    """Workers of one cohort share a `span` in seconds, so that their tracks can be compared."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(2 * _MARK + 6)
        self.setAccessibleName("Timeline")
        self.show_events((), 0, 1)

    def show_events(self, events: Sequence[RunMoment], length: float, span: float) -> None:
        self._events = [event for event in events if event.seconds is not None and event.kind != "observation"]
        self._length, self._span = length, max(span, length, 1)
        self.setAccessibleDescription(", ".join(event.label for event in self._events if _LOOKS[event.kind][1]))
        self.update()

    def _x(self, seconds: float) -> float:
        return _MARK + (self.width() - 2 * _MARK - 64) * min(seconds / self._span, 1)

    def _places(self) -> list[tuple[float, RunMoment]]:
        """Marks that would cover each other stand side by side."""
        places, taken = [], -1e9
        for event in self._events:
            x = self._x(event.seconds or 0)
            if _LOOKS[event.kind][1]:
                x = taken = max(x, taken + 1.6 * _MARK)
            places.append((x, event))
        return places

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            near = [moment for x, moment in self._places() if abs(x - event.x()) <= _MARK]
            lines = [f"{moment.clock} {moment.label}: {moment.text[:200]}" for moment in near]
            QToolTip.showText(event.globalPos(), plain_tooltip("\n".join(lines)), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        middle, places = self.height() // 2, self._places()
        end = max([self._x(self._length), *(x for x, _ in places)])
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(color("border"), 3, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
            painter.drawLine(QPointF(2, middle), QPointF(end, middle))
            painter.setPen(color("muted"))
            painter.setFont(font("tiny"))
            painter.drawText(QPointF(end + _MARK + 6, middle + 4), duration_text(self._length))
            for x, moment in sorted(places, key=lambda place: place[1].kind != "command"):
                _paint_mark(painter, moment.kind, x, middle)


class TimelineLegend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(2 * _MARK + 4)
        self.setAccessibleName("Legend of the timelines")
        self.setAccessibleDescription(", ".join(_LEGEND.values()))

    def paintEvent(self, event: QPaintEvent) -> None:
        middle, x = self.height() // 2, 0.0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font("tiny"))
            widths = [painter.fontMetrics().horizontalAdvance(name) + 2 * _MARK + 4 for name in _LEGEND.values()]
            gap = min(14, (self.width() - sum(widths)) / (len(widths) - 1))
            for (kind, name), width in zip(_LEGEND.items(), widths, strict=True):
                _paint_mark(painter, kind, x + _MARK + 1, middle, "window")
                painter.setPen(color("muted"))
                painter.drawText(QPointF(x + 2 * _MARK + 4, middle + 4), name)
                x += width + gap


def _paint_mark(painter: QPainter, kind: Kind, x: float, middle: int, ground: str = "surface") -> None:
    tone, icon = _LOOKS[kind]
    painter.setPen(QPen(color(ground), 2))
    painter.setBrush(color(f"{tone}_soft" if icon else "faint"))
    painter.drawEllipse(QPointF(x, middle), *[_MARK + 1 if icon else 4] * 2)
    if icon:
        paint_icon(painter, icon, QRect(round(x) - 6, middle - 6, 12, 12), tone, 12)


def event_row(event: RunMoment, lead: str | None = None) -> QWidget:
    """`lead` stands first in place of the time, such as the worker's name."""
    first = ElidedLabel(event.clock if lead is None else lead, "small", "muted")
    first.setFixedSize(40 if lead is None else 62, 18)
    chip = boxed(row(Chip(event.label, _LOOKS[event.kind][0]), STRETCH))
    chip.setFixedWidth(104)
    is_command = event.kind == "command"
    said, detail = (opening(text, _SHOWN_CHARACTERS, _SHOWN_LINES) for text in (event.text, event.detail))
    text = Label(said, "code" if is_command else "body", wrap=True)
    words = column(text, spacing=2)
    if detail:
        words.addWidget(Label(detail, "code" if is_command else "small", "muted", wrap=True))
    line = row(first, chip, words, grow=words)
    for item in (first, chip):
        line.setAlignment(item, Qt.AlignmentFlag.AlignTop)
    return boxed(line)
