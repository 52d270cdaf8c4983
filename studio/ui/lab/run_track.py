"""A run drawn along a line of time, and its moments as rows."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRect, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from studio.lab.field_types import duration_text
from studio.lab.run_timeline import Kind, RunMoment
from studio.ui.icons import paint_icon
from studio.ui.theme import color, font
from studio.ui.widgets.labels import Chip, ElidedLabel, Label, plain_tooltip
from studio.ui.widgets.layout import STRETCH, boxed, column, row

_LOOKS: dict[Kind, tuple[str, str]] = {
    "command": ("neutral", ""),
    "observation": ("neutral", ""),
    "wrong_turn": ("neutral", "x"),
    "self_correction": ("accent", "undo-2"),
    "hint": ("warning", "lightbulb"),
    "sent_back": ("danger", "corner-up-left"),
    "passed": ("success", "check"),
}
_MARK = 10
_SHOWN_CHARACTERS = 1500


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
                tone, icon = _LOOKS[moment.kind]
                painter.setPen(QPen(color("surface"), 2))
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
    text = Label(_cut(event.text), "code" if is_command else "body", wrap=True)
    words = column(text, spacing=2)
    if event.detail:
        words.addWidget(Label(_cut(event.detail), "code" if is_command else "small", "muted", wrap=True))
    line = row(first, chip, words, grow=words)
    for item in (first, chip):
        line.setAlignment(item, Qt.AlignmentFlag.AlignTop)
    return boxed(line)


def _cut(text: str) -> str:
    lines = text[:_SHOWN_CHARACTERS].split("\n")[:14]
    shown = "\n".join(lines)
    return shown if shown == text else f"{shown} …"
