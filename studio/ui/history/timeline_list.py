"""A column of dots on a line, one for each event."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPointF, QRect, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from studio.ui.theme import color, font
from studio.ui.widgets.labels import one_line, plain_tooltip
from studio.ui.widgets.row_list import Index

_TOP = QModelIndex()
_LINE = 18
_RAIL, _TEXT = 25, 42


@dataclass(frozen=True)
class Dot:
    title: str
    lines: tuple[str, ...] = ()
    warning: bool = False


class _Dots(QAbstractListModel):
    dots: tuple[Dot, ...] = ()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.dots)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if not index.isValid():
            return None
        dot = self.dots[index.row()]
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return ", ".join((dot.title, *dot.lines))
        return plain_tooltip("\n".join((dot.title, *dot.lines))) if role == Qt.ItemDataRole.ToolTipRole else None


class _DotPainter(QStyledItemDelegate):
    def __init__(self, model: _Dots) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(60, _LINE * (1 + len(self._model.dots[index.row()].lines)) + 19)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        dot, area = self._model.dots[index.row()], option.rect
        selected = bool(option.state & QStyle.StateFlag.State_Selected) and not dot.warning
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        focused = option.state & QStyle.StateFlag.State_HasFocus
        if focused or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(color("hover"))
            painter.drawRoundedRect(area.adjusted(8, 1, -8, -1), 6, 6)
        middle = QPointF(area.x() + _RAIL, area.y() + 9 + _LINE / 2)
        first, last = index.row() == 0, index.row() == len(self._model.dots) - 1
        painter.setPen(QPen(color("border"), 2))
        top, bottom = middle.y() if first else area.top(), middle.y() if last else area.bottom() + 1
        painter.drawLine(QPointF(middle.x(), top), QPointF(middle.x(), bottom))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(color("warning" if dot.warning else "accent" if selected else "faint"))
        painter.drawEllipse(middle, 5, 5)
        for at, text in enumerate((dot.title, *dot.lines)):
            line = QRect(area.x() + _TEXT, area.y() + 9 + at * _LINE, area.width() - _TEXT - 12, _LINE)
            face = font("small" if at else "strong")
            painter.setFont(face)
            painter.setPen(color("muted" if at else "accent" if selected else "text"))
            shown = QFontMetrics(face).elidedText(one_line(text), Qt.TextElideMode.ElideRight, line.width())
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, shown)
        painter.restore()


class TimelineList(QListView):
    def __init__(self) -> None:
        super().__init__()
        self._model = _Dots(self)
        self.setModel(self._model)
        self.setItemDelegate(_DotPainter(self._model))
        self.setAccessibleName("Timeline")
        self.setProperty("bare", True)
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setResizeMode(QListView.ResizeMode.Adjust)

    @property
    def dots(self) -> tuple[Dot, ...]:
        return self._model.dots

    def set_dots(self, dots: Sequence[Dot], current: int | None) -> None:
        self._model.beginResetModel()
        self._model.dots = tuple(dots)
        self._model.endResetModel()
        if current is not None:
            self.setCurrentIndex(self._model.index(current))
