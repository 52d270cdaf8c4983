"""The side-by-side word diff. Only rows in view are laid out, so the length of a text hardly matters."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from PySide6.QtCore import QPoint, QPointF, QRect, QSize, Qt
from PySide6.QtGui import (
    QContextMenuEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QSizePolicy

from studio.knowledge.word_diff import DiffRow, Span, changed_spans, diff_rows
from studio.ui.theme import color, font, theme
from studio.ui.widgets.diff_cell import LINE_HEIGHT, DiffCell
from studio.ui.widgets.diff_folds import Fold, fenced_lines, first_piece, folded_rows, unfolded
from studio.ui.widgets.menus import PopupMenu, add_item
from studio.ui.widgets.raw_text import raw_text

_GUTTER = 28
_PADDING = 5
_FOLD_HEIGHT = 26
_MOST_CELLS = 600
_WHOLE = 16_000_000  # Nearly the tallest that Qt lets a widget be.
# For each side: its sign, the sign's colour, the ground of a changed line, and that of a changed word.
_OLD_AND_NEW = (("−", "danger", "removed", "removed_word"), ("+", "success", "added", "added_word"))
_RIVALS = (("•", "accent", "accent_soft", "selection"),) * 2


class DiffView(QAbstractScrollArea):
    """As tall as its text. Given a `max_height`, it scrolls beyond that. With `max_height=None` it fills its room."""

    def __init__(
        self,
        before: str = "",
        after: str = "",
        *,
        max_height: int | None = _WHOLE,
        code: bool = False,
        even: bool = False,
    ) -> None:
        """`even` is for two rival versions, of which neither replaces the other."""
        super().__init__()
        self._looks = _RIVALS if even else _OLD_AND_NEW
        self._max_height = max_height
        self._code = code
        self._rows: list[DiffRow | Fold] = []
        self._heights: list[int] = []
        self._tops = [0]
        self._cells: dict[tuple[int, int], list[DiffCell | None]] = {}
        self._fitted: dict[int, int] = {}
        self._measured: dict[tuple[int, int], int] = {}
        self._side = 1
        self._selection: tuple[Span, Span] | None = None
        self.setAccessibleName("Before and after")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(LINE_HEIGHT)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport().setCursor(Qt.CursorShape.IBeamCursor)
        if max_height is not None:
            policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
            policy.setHeightForWidth(True)
            self.setSizePolicy(policy)
        theme.changed.connect(self._forget_cells)
        raw_text.changed.connect(self._lay_out_again)
        self.set_texts(before, after)

    def set_texts(self, before: str, after: str, *, context: str = "", rows: Sequence[DiffRow] | None = None) -> None:
        """`context` is unchanged text shown above. For long texts, pass `rows` made by `diff_rows` on a worker."""
        self.before, self.after = before, after
        leading = diff_rows(context, context) if context else ()
        self._show(self._piece(folded_rows([*leading, *(diff_rows(before, after) if rows is None else rows)])))
        self.verticalScrollBar().setValue(0)
        self.setAccessibleDescription(f"Before: {before[:1000] or 'nothing'}\nAfter: {after[:1000] or 'nothing'}")

    def set_code(self, code: bool) -> None:
        """Code is shown as it is, since its signs are no Markdown."""
        if code != self._code:
            self._code = code
            self._lay_out_again()

    def read_on(self) -> bool:
        """Shows the next piece of a long text, if there is one."""
        if has_more := bool(self._rows and isinstance(last := self._rows[-1], Fold) and last.is_the_rest):
            self._open_fold(len(self._rows) - 1)
        return has_more

    def _piece(self, items: Sequence[DiffRow | Fold]) -> list[DiffRow | Fold]:
        return first_piece(items) if self._max_height == _WHOLE else list(items)

    def _open_fold(self, index: int) -> None:
        fold = self._rows[index]
        rows = unfolded([fold])
        opened = self._piece(folded_rows(rows) if isinstance(fold, Fold) and fold.is_the_rest else rows)
        self._show([*self._rows[:index], *opened, *self._rows[index + 1 :]])

    def _lay_out_again(self) -> None:
        self._show(self._rows)

    def _show(self, rows: list[DiffRow | Fold]) -> None:
        self._rows = rows
        self._any_changed = any(isinstance(row, DiffRow) and row.changed for row in rows)
        self._cells.clear()
        self._fitted.clear()
        self._measured.clear()
        self._in_code = set() if self._code else fenced_lines(rows)
        self._selection = None
        self._estimate()
        self.updateGeometry()
        self.viewport().update()

    def _forget_cells(self) -> None:
        self._cells.clear()

    # Geometry

    def _columns(self, width: int) -> tuple[tuple[int, int], tuple[int, int]]:
        """The left edge and width of each side. Only an edit has two."""
        divide = width // 2
        if self._looks is _OLD_AND_NEW and (not self.before or not self.after or self.before == self.after):
            divide = 0 if self.after else width
        return (0, divide), (divide, width - divide)

    def _padding(self, index: int) -> tuple[int, int]:
        """Room above and below a row. Runs of like rows sit close, as the lines of a paragraph do."""

        def kind(at: int) -> bool | None:
            row = self._rows[at] if 0 <= at < len(self._rows) else None
            return row.changed if isinstance(row, DiffRow) else None

        return (_PADDING if kind(index - 1) != kind(index) else 1, _PADDING if kind(index + 1) != kind(index) else 1)

    def _cells_of(self, index: int, width: int) -> list[DiffCell | None]:
        row = self._rows[index]
        if isinstance(row, Fold):
            return []
        if (index, width) not in self._cells:
            if len(self._cells) > _MOST_CELLS:
                self._cells.clear()
            columns = self._columns(width)
            spans = changed_spans(row.before, row.after) if row.before and row.after and row.changed else ([], [])
            raw = self._code or raw_text.on
            room = max(max(wide for _, wide in columns) - _GUTTER - 12, 40)
            self._cells[index, width] = [
                DiffCell(text, spans[side], self._looks[side][3], raw or (index, side) in self._in_code, room)
                if text is not None and columns[side][1]
                else None
                for side, text in enumerate((row.before, row.after))
            ]
        return self._cells[index, width]

    def _measure(self, index: int, width: int) -> int:
        if (index, width) not in self._measured:
            heights = [cell.height for cell in self._cells_of(index, width) if cell]
            self._measured[index, width] = max(heights) + sum(self._padding(index)) if heights else _FOLD_HEIGHT
        return self._measured[index, width]

    def _estimate(self) -> None:
        """Guess every row's height from its length; painting corrects the ones that come into view."""
        width = self.viewport().width()
        per_line = max((width // 2 - _GUTTER) // 7, 10)
        self._heights = [
            (max(len(row.before or ""), len(row.after or "")) // per_line + 1) * LINE_HEIGHT + 2
            if isinstance(row, DiffRow)
            else _FOLD_HEIGHT
            for row in self._rows
        ]
        self._tops = [0, *accumulate(self._heights)]
        self._fit_scroll_bar()

    def _settle(self) -> range:
        """Measure the rows in view and return them."""
        bar, viewport = self.verticalScrollBar(), self.viewport()
        first = last = max(min(bisect_right(self._tops, bar.value()), len(self._rows)) - 1, 0)
        bottom, corrected = self._tops[first], False
        while last < len(self._rows) and bottom <= bar.value() + viewport.height():
            height = self._measure(last, viewport.width())
            corrected |= height != self._heights[last]
            self._heights[last] = height
            bottom, last = bottom + height, last + 1
        if corrected:
            self._tops = [0, *accumulate(self._heights)]
        self._fit_scroll_bar()
        return range(first, last)

    def _fit_scroll_bar(self) -> None:
        bar, room = self.verticalScrollBar(), self.viewport().height()
        sized = self.testAttribute(Qt.WidgetAttribute.WA_Resized)
        fits = self._max_height is not None and (not sized or self.heightForWidth(self.width()) < self._max_height)
        bar.setRange(0, 0 if fits else max(self._tops[-1] - room, 0))
        bar.setPageStep(room)

    def hasHeightForWidth(self) -> bool:
        return self._max_height is not None

    def heightForWidth(self, width: int) -> int:
        if self._max_height is None:
            return -1
        if width not in self._fitted:
            total = 0
            for index in range(len(self._rows)):
                total += self._measure(index, width)
                if total >= self._max_height:
                    break
            self._fitted[width] = min(total, self._max_height)
        return self._fitted[width]

    def sizeHint(self) -> QSize:
        return QSize(480, 320 if self._max_height is None else LINE_HEIGHT + 2 * _PADDING)

    def minimumSizeHint(self) -> QSize:
        return QSize(160, LINE_HEIGHT if self._rows else 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._estimate()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.viewport().update()

    # Painting

    def paintEvent(self, event: QPaintEvent) -> None:
        in_view, width = self._settle(), self.viewport().width()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), color("surface"))
            for index in in_view:
                area = QRect(0, self._tops[index] - self.verticalScrollBar().value(), width, self._heights[index])
                row = self._rows[index]
                if not area.intersects(event.rect()):
                    continue
                if isinstance(row, Fold):
                    painter.fillRect(area, color("sunken"))
                    painter.setFont(font("small"))
                    painter.setPen(color("accent"))
                    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, row.caption)
                else:
                    self._paint_row(painter, index, row, area)

    def _paint_row(self, painter: QPainter, index: int, row: DiffRow, area: QRect) -> None:
        columns, top = self._columns(area.width()), area.y() + self._padding(index)[0]
        painter.setFont(font())
        for side, cell in enumerate(self._cells_of(index, area.width())):
            sign, ink, ground, _ = self._looks[side]
            left, wide = columns[side]
            if row.changed:
                painter.fillRect(left, area.y(), wide, area.height(), color(ground if cell else "sunken"))
            if cell and row.changed and self._is_signed(index, cell, all(wide for _, wide in columns)):
                painter.setPen(color(ink))
                painter.drawText(QRect(left + 4, top, _GUTTER - 6, LINE_HEIGHT), Qt.AlignmentFlag.AlignCenter, sign)
            if cell:
                tone = "muted" if self._any_changed and not row.changed else "text"
                cell.paint(painter, QPointF(left + _GUTTER, top), tone, self._selected_in(index, side, cell.text))
        if all(wide for _, wide in columns):
            painter.fillRect(columns[1][0], area.y(), 1, area.height(), color("border"))

    def _is_signed(self, index: int, cell: DiffCell, two_sided: bool) -> bool:
        """Text that comes or goes as a whole needs its sign once."""
        row, above = self._rows[index], self._rows[index - 1] if index else None
        if two_sided or raw_text.on or self._code:
            return isinstance(row, DiffRow) and not row.continues and cell.height >= LINE_HEIGHT
        return not (isinstance(above, DiffRow) and above.changed)

    # Selecting and copying

    def _selected_in(self, index: int, side: int, text: str) -> Span | None:
        if self._selection is None or side != self._side:
            return None
        (first, start), (last, end) = sorted(self._selection)
        if not first <= index <= last:
            return None
        return (start if index == first else 0, end if index == last else len(text))

    def selected_text(self) -> str:
        pieces = []
        for index, item in enumerate(self._rows):
            for row in unfolded([item]):
                text = row.after if self._side else row.before
                if text is not None and (span := self._selected_in(index, self._side, text)):
                    pieces += ["" if row.continues else "\n", text[span[0] : span[1]]]
        return "".join(pieces[1:])

    def _position(self, point: QPoint) -> Span:
        y, width = point.y() + self.verticalScrollBar().value(), self.viewport().width()
        index = min(max(bisect_right(self._tops, y) - 1, 0), len(self._rows) - 1)
        cells = self._cells_of(index, width)
        cell = cells[self._side] if cells else None
        left = self._columns(width)[self._side][0]
        inside = QPointF(point.x() - left - _GUTTER, y - self._tops[index] - self._padding(index)[0])
        return index, cell.character_at(inside) if cell else 0

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or not self._rows:
            return
        self._side = int(event.position().x() >= self._columns(self.viewport().width())[1][0])
        index, _ = position = self._position(event.position().toPoint())
        if isinstance(self._rows[index], Fold):
            self._open_fold(index)
        else:
            self._selection = (position, position)
            self.viewport().update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._selection and event.buttons() & Qt.MouseButton.LeftButton:
            point, bar = event.position().toPoint(), self.verticalScrollBar()
            bar.setValue(bar.value() + min(point.y(), 0) + max(point.y() - self.viewport().height(), 0))
            self._selection = (self._selection[0], self._position(point))
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._selection:
            index = self._selection[0][0]
            self._select_rows(index, index)

    def _select_rows(self, first: int, last: int) -> None:
        self._selection = ((first, 0), (last, len(self.before) + len(self.after)))
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            QGuiApplication.clipboard().setText(self.selected_text() or self.after or self.before)
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self._select_rows(0, len(self._rows) - 1)
        elif event.key() == Qt.Key.Key_Space and any(isinstance(row, Fold) for row in self._rows):
            for index in reversed([at for at, row in enumerate(self._rows) if isinstance(row, Fold)]):
                self._open_fold(index)
        elif self.verticalScrollBar().maximum():
            super().keyPressEvent(event)
        else:
            event.ignore()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = PopupMenu(self)
        for name, text in (
            ("Copy", self.selected_text()),
            ("Copy old text", self.before),
            ("Copy new text", self.after),
        ):
            add_item(menu, name, partial(QGuiApplication.clipboard().setText, text)).setEnabled(bool(text))
        menu.addSeparator()
        add_item(menu, "Raw text", raw_text.toggle, checked=raw_text.on)
        menu.popup(event.globalPos())
