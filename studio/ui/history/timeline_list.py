"""A column of dots on a line, one for each event."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from studio.ui.theme import color
from studio.ui.widgets.labels import paint_ground, paint_line, plain_tooltip
from studio.ui.widgets.row_list import Index

_LINE = 18
_RAIL, _TEXT = 25, 42


@dataclass(frozen=True)
class Dot:
    title: str
    lines: tuple[str, ...] = ()
    warning: bool = False


class _DotPainter(QStyledItemDelegate):
    dots: tuple[Dot, ...] = ()

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(60, _LINE * (1 + len(self.dots[index.row()].lines)) + 19)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        dot, area = self.dots[index.row()], option.rect
        selected = bool(option.state & QStyle.StateFlag.State_Selected) and not dot.warning
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        focused = option.state & QStyle.StateFlag.State_HasFocus
        if focused or option.state & QStyle.StateFlag.State_MouseOver:
            paint_ground(painter, area.adjusted(8, 1, -8, -1), "hover")
        middle = QPointF(area.x() + _RAIL, area.y() + 9 + _LINE / 2)
        first, last = index.row() == 0, index.row() == len(self.dots) - 1
        painter.setPen(QPen(color("border"), 2))
        top, bottom = middle.y() if first else area.top(), middle.y() if last else area.bottom() + 1
        painter.drawLine(QPointF(middle.x(), top), QPointF(middle.x(), bottom))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(color("warning" if dot.warning else "accent" if selected else "faint"))
        painter.drawEllipse(middle, 5, 5)
        for at, text in enumerate((dot.title, *dot.lines)):
            line = QRect(area.x() + _TEXT, area.y() + 9 + at * _LINE, area.width() - _TEXT - 12, _LINE)
            tone = "muted" if at else "accent" if selected else "text"
            paint_line(painter, line, text, "small" if at else "strong", tone)
        painter.restore()


class TimelineList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self._painter = _DotPainter(self)
        self.setItemDelegate(self._painter)
        self.setAccessibleName("Timeline")
        self.setProperty("bare", True)
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)

    @property
    def dots(self) -> tuple[Dot, ...]:
        return self._painter.dots

    def set_dots(self, dots: Sequence[Dot], current: int | None) -> None:
        self.clear()
        self._painter.dots = tuple(dots)
        for at, dot in enumerate(dots):
            self.addItem(", ".join((dot.title, *dot.lines)))
            self.item(at).setToolTip(plain_tooltip("\n".join((dot.title, *dot.lines))))
        if current is not None:
            self.setCurrentRow(current)
