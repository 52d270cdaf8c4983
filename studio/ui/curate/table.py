"""The table of lessons. Its order changes only when asked to, so no row moves while a person works down it."""

from collections.abc import Sequence

from PySide6.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, QModelIndex, QRect, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from studio.actions.lesson_table import LessonRow
from studio.knowledge.entry import Locator
from studio.knowledge.lesson import code_spans
from studio.text.invisible import reveal
from studio.ui.curate.columns import ALL, NEEDS_A_LOOK, Column, arranged, columns_of, filters_of, twins_of
from studio.ui.curate.state import TableState
from studio.ui.icons import paint_icon
from studio.ui.theme import color, font
from studio.ui.widgets.labels import CHIP_HEIGHT, chip_width, one_line, paint_chip, plain_tooltip
from studio.ui.widgets.row_list import Index

_ROW_HEIGHT, _NARROWEST_TITLE = 34, 260
_ROLE, _ALIGN, _SELECT = Qt.ItemDataRole, Qt.AlignmentFlag, QItemSelectionModel.SelectionFlag
_TOP = QModelIndex()


class _Lessons(QAbstractTableModel):
    def __init__(self, state: TableState) -> None:
        super().__init__(state)
        self.columns = columns_of(state)
        self.rows: list[LessonRow] = []
        self.followers: set[Locator] = set()
        self.sorted_by: Column | None = next(column for column in self.columns if column.heading == NEEDS_A_LOOK)
        self.descending = True

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _TOP) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> str | None:
        if role not in (_ROLE.DisplayRole, _ROLE.ToolTipRole):
            return None
        text = self.columns[index.column()].text(self.rows[index.row()])
        return text if role == _ROLE.DisplayRole else plain_tooltip(text) if index.column() == 0 else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> object:
        if orientation != Qt.Orientation.Horizontal:
            return None
        column = self.columns[section]
        if role == _ROLE.DisplayRole:
            return column.heading + ((" ↓" if self.descending else " ↑") if column is self.sorted_by else "")
        if role == _ROLE.TextAlignmentRole:
            return _ALIGN.AlignVCenter | (_ALIGN.AlignRight if column.look == "number" else _ALIGN.AlignLeft)
        return plain_tooltip(column.about) if role == _ROLE.ToolTipRole else None


class _CellPainter(QStyledItemDelegate):
    def __init__(self, model: _Lessons) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, column, cell = self._model.rows[index.row()], self._model.columns[index.column()], option.rect
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(cell, color("accent_soft"))
        painter.fillRect(cell.x(), cell.bottom(), cell.width(), 1, color("border"))
        area, text = cell.adjusted(8, 0, -8, 0), column.text(row)
        if column.look == "title":
            self._paint_title(painter, area.adjusted(4, 0, 0, 0), row, reveal(one_line(text)))
        elif column.look == "number":
            painter.setFont(font())
            painter.setPen(color("muted"))
            painter.drawText(area, _ALIGN.AlignVCenter | _ALIGN.AlignRight, text)
        elif text:
            top = area.y() + (area.height() - CHIP_HEIGHT) // 2
            paint_chip(painter, QRect(area.x(), top, chip_width(text), CHIP_HEIGHT), text, column.tone(row))
        painter.restore()

    def _paint_title(self, painter: QPainter, area: QRect, row: LessonRow, title: str) -> None:
        is_gone = row.outcome == "Remove" or (row.outcome == "Merge" and row.now is None)
        painter.setPen(color("muted" if is_gone else "text"))
        if row.key in self._model.followers:
            middle = area.center().y()
            painter.fillRect(area.x() + 2, middle - 6, 1, 8, color("faint"))
            painter.fillRect(area.x() + 2, middle + 1, 9, 1, color("faint"))
            area.adjust(16, 0, 0, 0)
        area.adjust(0, 0, -18 * row.pinned, 0)
        for text, is_code in _pieces(title, row):
            lettering = QFont(font("code" if is_code else "body"))
            lettering.setStrikeOut(is_gone)
            metrics = QFontMetrics(lettering)
            shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width())
            width = metrics.horizontalAdvance(shown)
            if is_code:
                painter.fillRect(area.x() - 1, area.y() + 9, width + 2, 16, color("neutral_soft"))
            painter.setFont(lettering)
            painter.drawText(area, _ALIGN.AlignVCenter, shown)
            area.adjust(width, 0, 0, 0)
            if shown != text:
                break
        if row.pinned:
            paint_icon(painter, "pin", QRect(area.x() + 4, area.y(), 14, area.height()), "muted", 13)


def _pieces(title: str, row: LessonRow) -> list[tuple[str, bool]]:
    """The title in runs, each with whether the lesson quotes it as code."""
    pieces = []
    for code in filter(None, code_spans(row.latest.text[:400].partition("\n")[0])):
        before, found, rest = title.partition(code)
        if found:
            pieces += [(before, False), (code, True)]
            title = rest
    return [*pieces, (title, False)]


class LessonTable(QTableView):
    chosen = Signal()
    """The current row or the selection is another, or its contents are."""

    def __init__(self, state: TableState) -> None:
        super().__init__()
        self._state, self._model = state, _Lessons(state)
        self.filter, self.words = ALL, ""
        self._is_in_use = self._is_replacing = False
        self._arrived_at: Locator | None = None
        self.setModel(self._model)
        self.setItemDelegate(_CellPainter(self._model))
        self.setAccessibleName("Lessons")
        self.setProperty("bare", True)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setFont(font("small"))
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.sectionClicked.connect(lambda section: self.sort_by(self.columns[section]))
        for section, column in enumerate(self.columns[1:], start=1):
            header.resizeSection(section, column.width)
        state.rows_changed.connect(self._follow)
        state.facts_changed.connect(self._follow)
        state.wanted.connect(self.select)

    @property
    def columns(self) -> Sequence[Column]:
        return self._model.columns

    @property
    def rows(self) -> Sequence[LessonRow]:
        return self._model.rows

    def current(self) -> LessonRow | None:
        return self.rows[self.currentIndex().row()] if self.currentIndex().isValid() else None

    def selected(self) -> list[LessonRow]:
        places = sorted(index.row() for index in self.selectionModel().selectedRows())
        return [self.rows[at] for at in places] or list(filter(None, [self.current()]))

    def select(self, key: Locator) -> None:
        if key in self._state.rows and not any(row.key == key for row in self.rows):
            self.narrow(ALL, "")
        self._go(next((at for at, row in enumerate(self.rows) if row.key == key), self.currentIndex().row()))

    def arrive_at(self, key: Locator) -> None:
        """From another screen. The rows go on sorting as their facts come in, until the person moves."""
        self.select(key)
        self._arrived_at, self._is_in_use = key, False

    def step(self, direction: int) -> None:
        self._go(min(max(self.currentIndex().row() + direction, 0), len(self.rows) - 1))

    def move_past(self, key: Locator) -> None:
        """To the next row that has no decision, starting again from the top. With none left, it stays."""
        start = next((at for at, row in enumerate(self.rows) if row.key == key), -1) + 1
        places = (*range(start, len(self.rows)), *range(start - 1))
        self._go(next((at for at in places if not self.rows[at].outcome), start - 1))

    def sort_by(self, column: Column | None) -> None:
        model = self._model
        model.descending = (
            not model.descending if column is model.sorted_by else bool(column and column.starts_descending)
        )
        model.sorted_by = column
        model.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(self.columns) - 1)
        self.start_afresh()

    def narrow(self, name: str, words: str) -> None:
        self.filter, self.words = name, words
        self.start_afresh()

    def start_afresh(self) -> None:
        self._arrived_at, self._is_in_use = None, False
        self._follow()

    def keyboardSearch(self, search: str) -> None:
        """Letters are decisions here."""

    def moveCursor(self, action: QTableView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        """Home and End go to the first and last row, as in a list, rather than along the row."""
        ends = {self.CursorAction.MoveHome: 0, self.CursorAction.MoveEnd: len(self.rows) - 1}
        return self._model.index(ends[action], 0) if action in ends else super().moveCursor(action, modifiers)

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        self._is_in_use |= not self._is_replacing

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        if not self._is_replacing:
            self._is_in_use = True
            self._state.session.later(self.chosen.emit, owner=self)  # The row is painted first.

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        room = self.width() - _NARROWEST_TITLE - sum(column.width for column in self.columns if not column.facet)
        by_need = sorted(self.columns, key=lambda column: column is not self._model.sorted_by)
        for column in by_need:
            if column.facet:
                shown = bool(self._state.facts[column.facet]) and (
                    room >= column.width or column is self._model.sorted_by
                )
                room -= column.width * shown
                self.setColumnHidden(self.columns.index(column), not shown)

    def _go(self, place: int) -> None:
        self._is_in_use |= not self._is_replacing
        if 0 <= place < len(self.rows):
            # The first is where Shift will select from. The second overrules a Shift or Ctrl that is still held.
            self.setCurrentIndex(index := self._model.index(place, 0))
            self.selectionModel().select(index, _SELECT.ClearAndSelect | _SELECT.Rows)

    def _lists(self, row: LessonRow) -> bool:
        words = self.words.casefold().split()
        return self.filter in filters_of(self._state, row) and all(w in row.latest.text.casefold() for w in words)

    def _follow(self) -> None:
        state, model, shown = self._state, self._model, [row.key for row in self.rows]
        staying = [key for key in shown if key in state.rows]
        self._is_in_use &= bool(staying)
        order, followers = arranged(state, model.sorted_by, model.descending)
        keys = [key for key in order if self._lists(state.rows[key])]
        if self._is_in_use:  # What arrives now goes to the end.
            keys = list(dict.fromkeys([*staying, *keys]))
            model.followers = {key for key in model.followers if key in state.rows and twins_of(state, state.rows[key])}
        else:
            model.followers = followers if self.filter == ALL or not followers - set(keys) else set()
        if keys == shown:
            model.rows = [state.rows[key] for key in keys]
            self.viewport().update()
        else:
            self._replace(keys)
        self._fit_columns()
        self.chosen.emit()

    def _replace(self, keys: list[Locator]) -> None:
        place, current, scroll = self.currentIndex().row(), self.current(), self.verticalScrollBar().value()
        self._is_replacing = True
        self._model.beginResetModel()
        self._model.rows = [self._state.rows[key] for key in keys]
        self._model.endResetModel()
        if self._is_in_use:
            self.updateGeometries()
            self.verticalScrollBar().setValue(scroll)
            self._go(keys.index(current.key) if current and current.key in keys else min(place, len(keys) - 1))
        else:
            self._go(keys.index(self._arrived_at) if self._arrived_at in keys else 0)
        self._is_replacing = False
