"""A table in which each figure opens its list. It is as tall as its rows, since the page around it scrolls."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPointF, QRect, Qt
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import QHeaderView, QScrollArea, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from studio.text.invisible import reveal
from studio.ui.theme import color, font
from studio.ui.widgets.labels import (
    CHIP_HEIGHT,
    chip_width,
    one_line,
    paint_chip,
    paint_line,
    plain_tooltip,
)
from studio.ui.widgets.row_list import Index

_ROW_HEIGHT, _HEADER_HEIGHT, _BAR_WIDTH, _GAP, _EDGE = 35, 32, 56, 5, 13
_ROLE, _ALIGN = Qt.ItemDataRole, Qt.AlignmentFlag
_TOP = QModelIndex()


class Phrase(NamedTuple):
    text: str
    tone: str = "text"
    role: str = "body"  # A font of the theme, or "chip".
    is_optional: bool = False  # It is left out where room is short.


@dataclass(frozen=True)
class Figure:
    phrases: Sequence[Phrase] = ()
    open: Callable[[], object] | None = None
    tip: str = ""
    order: float | str = 0
    bar: float | None = None  # The share of a budget.
    line: Callable[[], Sequence[tuple[float, float]]] | None = None  # From 0 to 1 each way.
    line_tone: str = "accent"

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases if phrase.text)


READING = Figure([Phrase("…", "faint")])


class FigureColumn(NamedTuple):
    heading: str
    width: int = 0  # Without one, it takes the spare room.
    is_number: bool = True
    about: str = ""


class _Figures(QAbstractTableModel):
    columns: Sequence[FigureColumn] = ()
    rows: Sequence[Sequence[Figure]] = ()
    sorted_by: tuple[int, bool] | None = None  # A column, and whether the largest is first.

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _TOP) -> int:
        return len(self.columns)

    def figure(self, index: Index) -> Figure:
        return self.rows[index.row()][index.column()] if index.isValid() else Figure()

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> str | None:
        if role == _ROLE.AccessibleTextRole:
            return self.figure(index).text or self.figure(index).tip
        return plain_tooltip(self.figure(index).tip) if role == _ROLE.ToolTipRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> object:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == _ROLE.DisplayRole:
            return column.heading + {(section, True): " ↓", (section, False): " ↑", None: ""}.get(self.sorted_by, "")
        if role == _ROLE.TextAlignmentRole:
            return _ALIGN.AlignVCenter | (_ALIGN.AlignRight if column.is_number else _ALIGN.AlignLeft)
        return plain_tooltip(column.about or column.heading) if role == _ROLE.ToolTipRole else None


def _width(phrase: Phrase) -> int:
    if phrase.role == "chip":
        return chip_width(phrase.text)
    return QFontMetrics(font(phrase.role)).horizontalAdvance(phrase.text) + 1


class _FigurePainter(QStyledItemDelegate):
    def __init__(self, model: _Figures) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        figure, cell = self._model.figure(index), option.rect
        painter.save()
        if index.row():
            painter.fillRect(cell.x(), cell.y(), cell.width(), 1, color("hover"))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        has_focus = option.state & QStyle.StateFlag.State_HasFocus
        if has_focus or (figure.open and option.state & QStyle.StateFlag.State_MouseOver):
            painter.setPen(color("accent") if has_focus else Qt.PenStyle.NoPen)
            painter.setBrush(color("hover"))
            painter.drawRoundedRect(cell.toRectF().adjusted(2.5, 3.5, -2.5, -2.5), 5, 5)
        area = cell.adjusted(8, 1, -8, 0)
        if figure.bar is not None:
            self._paint_bar(painter, QRect(area.right() - _BAR_WIDTH, area.center().y() - 2, _BAR_WIDTH, 5), figure.bar)
            area.adjust(0, 0, -_BAR_WIDTH - 9, 0)
        if figure.line:
            plot = area.toRectF().adjusted(0, 6, 0, -7)
            painter.setPen(QPen(color(figure.line_tone), 1.5))
            points = [QPointF(plot.x() + x * plot.width(), plot.bottom() - y * plot.height()) for x, y in figure.line()]
            painter.drawPolyline(points)
        self._write(painter, area, figure.phrases, at_right=self._model.columns[index.column()].is_number)
        painter.restore()

    def _paint_bar(self, painter: QPainter, area: QRect, share: float) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        for tone, part in (("border", 1), ("warning" if share > 1 else "accent", min(share, 1))):
            painter.setBrush(color(tone))
            painter.drawRoundedRect(area.x(), area.y(), max(round(area.width() * part), 4 * bool(part)), 5, 2.5, 2.5)

    def _write(self, painter: QPainter, area: QRect, phrases: Sequence[Phrase], *, at_right: bool) -> None:
        shown = [phrase._replace(text=reveal(one_line(phrase.text))) for phrase in phrases if phrase.text]
        if sum(_width(phrase) + _GAP for phrase in shown) - _GAP > area.width():
            shown = [phrase for phrase in shown if not phrase.is_optional]
        widths = [_width(phrase) for phrase in shown]
        spare = area.width() - sum(widths) - _GAP * (len(shown) - 1)
        for at in range(len(shown)):
            if spare < 0 and shown[at].role != "chip":
                widths[at], spare = max(widths[at] + spare, 0), min(spare + widths[at], 0)
        left = area.x() + spare * at_right
        for phrase, width in zip(shown, widths, strict=True):
            if phrase.role == "chip":
                chip = QRect(left, area.center().y() - CHIP_HEIGHT // 2, width, CHIP_HEIGHT)
                paint_chip(painter, chip, phrase.text, phrase.tone)
            else:
                paint_line(painter, QRect(left, area.y(), width, area.height()), phrase.text, phrase.role, phrase.tone)
            left += width + _GAP


class FigureTable(QTableView):
    def __init__(self, name: str, columns: Sequence[FigureColumn], sorted_by: int | None = None) -> None:
        """With `sorted_by`, that column's largest come first, and a click on a heading sorts by another."""
        super().__init__()
        self._model = _Figures(self)
        self._model.columns = columns
        self._model.sorted_by = None if sorted_by is None else (sorted_by, True)
        self._all: Sequence[Sequence[Figure]] = ()
        self._most: int | None = None
        self.setModel(self._model)
        self.setItemDelegate(_FigurePainter(self._model))
        self.setAccessibleName(name)
        self.setProperty("bare", True)
        self.setShowGrid(False)
        self.setMouseTracking(True)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setTabKeyNavigation(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setStyleSheet(f"QTableView {{ padding: 0 {_EDGE - 8}px; }}")
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        header = self.horizontalHeader()
        self._header_height = _HEADER_HEIGHT * any(column.heading for column in columns)
        header.setVisible(bool(self._header_height))
        header.setFixedHeight(_HEADER_HEIGHT)
        header.setFont(font("small"))
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        header.setHighlightSections(False)
        header.setSectionsClickable(sorted_by is not None)
        header.sectionClicked.connect(self.sort_by)
        for section, column in enumerate(columns):
            header.setSectionResizeMode(section, QHeaderView.ResizeMode["Fixed" if column.width else "Stretch"])
            header.resizeSection(section, column.width or 100)
        self.clicked.connect(self._open)
        self.set_rows(())

    @property
    def rows(self) -> Sequence[Sequence[Figure]]:
        return self._model.rows

    def set_rows(self, rows: Sequence[Sequence[Figure]], most: int | None = None) -> None:
        self._all, self._most, here = rows, most, (self.currentIndex().row(), self.currentIndex().column())
        if order := self._model.sorted_by:
            rows = sorted(rows, key=lambda row: row[order[0]].order, reverse=order[1])
        self._model.beginResetModel()
        self._model.rows = rows[:most]
        self._model.endResetModel()
        self.selectionModel().blockSignals(True)  # Or the page would scroll to it.
        self.setCurrentIndex(self._model.index(*here))
        self.selectionModel().blockSignals(False)
        self.setFixedHeight(self._header_height + _ROW_HEIGHT * len(self.rows))

    def sort_by(self, section: int) -> None:
        was = self._model.sorted_by
        self._model.sorted_by = (section, not was[1] if was and was[0] == section else section > 0)
        self.set_rows(self._all, self._most)

    def _open(self, index: Index) -> None:
        if act := self._model.figure(index).open:
            act()

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        page = self.parentWidget()
        while page and not isinstance(page, QScrollArea):
            page = page.parentWidget()
        if isinstance(page, QScrollArea) and self.hasFocus() and (content := page.widget()):
            middle = self.viewport().mapTo(content, self.visualRect(current).center())
            page.ensureVisible(middle.x(), middle.y(), 0, _ROW_HEIGHT)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._open(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        opens = self._model.figure(self.indexAt(event.position().toPoint())).open
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if opens else Qt.CursorShape.ArrowCursor)
        super().mouseMoveEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
