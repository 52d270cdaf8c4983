"""The list of two-line rows that stands beside a page."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from studio.ui.icons import paint_icon
from studio.ui.theme import font
from studio.ui.widgets.labels import (
    CHIP_HEIGHT,
    chip_width,
    paint_chip,
    paint_ground,
    paint_line,
    plain_tooltip,
)

Index = QModelIndex | QPersistentModelIndex


@dataclass(frozen=True)
class Row:
    key: str
    title: str
    detail: str = ""
    badge: str = ""
    tone: str = "neutral"
    """Of the badge and the icon."""
    icon: str = ""
    heading: bool = False
    """A caption over the rows that follow. It cannot be chosen."""
    warnings: tuple[str, ...] = ()
    """Named in their own colour, at the end of the second line."""
    value: Any = field(default=None, compare=False)


class _Rows(QStringListModel):
    """Qt counts the rows itself. It asks thousands of times, and each call to Python could wait for a worker."""

    rows: tuple[Row, ...] = ()

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid() or self.rows[index.row()].heading:
            return Qt.ItemFlag.NoItemFlags
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if not index.isValid():
            return None
        row = self.rows[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return row.title
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return ", ".join(filter(None, (row.title, row.badge, row.detail, *row.warnings)))
        tip = "\n".join((row.title, row.detail, ", ".join(row.warnings))).strip()
        return plain_tooltip(tip) if role == Qt.ItemDataRole.ToolTipRole else None


def _height(row: Row) -> int:
    return 28 if row.heading else 56 if row.detail else 34


class _RowPainter(QStyledItemDelegate):
    def __init__(self, model: _Rows) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(60, _height(self._model.rows[index.row()]))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row = self._model.rows[index.row()]
        area = option.rect.adjusted(8, 0, -8, -1)
        painter.save()
        selected = option.state & QStyle.StateFlag.State_Selected
        if not row.heading and (selected or option.state & QStyle.StateFlag.State_MouseOver):
            paint_ground(painter, area, "accent_soft" if selected else "hover")
        line = QRect(area.x() + 10, area.y() + (9 if row.detail else 7), area.width() - 20, CHIP_HEIGHT)
        below = line.translated(0, 19)
        if row.warnings:
            named = row.warnings[0] + f" +{len(row.warnings) - 1}" * (len(row.warnings) > 1)
            width = QFontMetrics(font("small")).horizontalAdvance(named) + 1
            paint_line(painter, below.adjusted(below.width() - width, 0, 0, 0), named, "small", "warning")
            below.adjust(0, 0, -width - 10, 0)
        paint_line(painter, below, row.detail, "small", "muted")
        if row.icon:
            tone = "muted" if row.tone == "neutral" else row.tone
            paint_icon(painter, row.icon, line.adjusted(line.width() - 14, 0, 0, 0), tone, 14)
            line.adjust(0, 0, -20, 0)
        if row.badge:
            width = chip_width(row.badge)
            paint_chip(painter, line.adjusted(line.width() - width, 0, 0, 0), row.badge, row.tone)
            line.adjust(0, 0, -width - 6, 0)
        paint_line(painter, line, row.title, *(("caption", "muted") if row.heading else ("strong", "text")))
        painter.restore()


class RowList(QListView):
    chosen = Signal(object)
    """The current Row, or None, whenever it becomes another one."""

    def __init__(self, name: str, *, many: bool = False) -> None:
        super().__init__()
        self._model = _Rows(self)
        self._places: dict[str, int] = {}
        self._announced: str | None = None
        self._replacing = False
        self._follows = True
        self.setModel(self._model)
        self.setItemDelegate(_RowPainter(self._model))
        self.setAccessibleName(name)
        self.setProperty("bare", True)
        self.setMouseTracking(True)
        self.setViewportMargins(0, 8, 0, 0)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        if many:
            self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)

    @property
    def rows(self) -> tuple[Row, ...]:
        return self._model.rows

    def current(self) -> Row | None:
        index = self.currentIndex()
        return self.rows[index.row()] if index.isValid() else None

    def selected(self) -> list[Row]:
        return [self.rows[place] for place in sorted(index.row() for index in self.selectedIndexes())]

    def select(self, key: str) -> bool:
        if key in self._places:
            index, follows = self._model.index(self._places[key]), self._follows
            self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)
            self._follows = follows
        return key in self._places

    @property
    def follows(self) -> bool:
        """Whether a result that arrives late may be selected: not once the person has gone to another row."""
        return self._follows

    def follow(self) -> None:
        """The person has asked for something, so the list may go to it when it arrives."""
        self._follows = True

    def set_rows(self, rows: Iterable[Row], *, choose_first: bool = True) -> None:
        """Show other rows, keeping selection and scroll. If the current row has gone, its neighbour takes over."""
        rows = tuple(rows)
        if [(row.key, _height(row)) for row in rows] == [(row.key, _height(row)) for row in self.rows]:
            self._model.rows = rows
            self.viewport().update()
            return
        current, place = self.current(), max(self.currentIndex().row(), 0)
        selected, scroll = self.selected(), self.verticalScrollBar().value()
        self._replacing = True
        self._model.rows = rows
        self._places = {row.key: at for at, row in enumerate(rows)}
        self._model.setStringList([""] * len(rows))
        self.setUniformItemSizes(len({_height(row) for row in rows}) == 1)
        staying = [row for row in (current, *selected) if row and row.key in self._places]
        if staying:
            self.select(staying[0].key)
        elif choose_first or current:
            nearest = next((row for row in (*rows[place:], *reversed(rows[:place])) if not row.heading), None)
            if nearest:
                self.select(nearest.key)
        kept = QItemSelection()
        for index in (self._model.index(self._places[row.key]) for row in selected if row.key in self._places):
            kept.select(index, index)
        if not kept.isEmpty():
            self.selectionModel().select(kept, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scroll)
        self._replacing = False
        self._announce()

    def replace_row(self, row: Row) -> None:
        """Repaint the one row that has this key."""
        if (place := self._places.get(row.key)) is not None:
            self._model.rows = (*self.rows[:place], row, *self.rows[place + 1 :])
            self.update(self._model.index(place))

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if not self._replacing:
            self._follows = self._follows and not previous.isValid()
            self._announce()

    def _announce(self) -> None:
        row = self.current()
        key = row.key if row else None
        if key != self._announced:
            self._announced = key
            self.chosen.emit(row)
