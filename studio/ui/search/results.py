"""The palette's list: rows whose matching words are marked."""

from PySide6.QtCore import QPointF, QRect, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QTextCharFormat, QTextLayout
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from studio.knowledge.search import highlights
from studio.text.invisible import reveal
from studio.text.search_words import GRAMMAR_WORDS
from studio.ui.icons import paint_icon
from studio.ui.theme import color, font
from studio.ui.widgets.labels import one_line, paint_ground, qt_length
from studio.ui.widgets.row_list import Index, RowList


class ResultList(RowList):
    """A row's `badge` says where it is or gives a command's keys, and its `value` is what choosing it calls."""

    def __init__(self) -> None:
        super().__init__("Results")
        self.query = ""
        self.setItemDelegate(_ResultPainter(self))
        self.setViewportMargins(0, 2, 0, 4)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def step(self, by: int) -> None:
        keys = [row.key for row in self.rows if not row.heading]
        if current := self.current():
            at = keys.index(current.key) + by
            self.select(keys[at % len(keys) if abs(by) == 1 else max(0, min(at, len(keys) - 1))])
            if self.currentIndex().row() == 1:
                self.scrollToTop()


class _ResultPainter(QStyledItemDelegate):
    def __init__(self, results: ResultList) -> None:
        super().__init__(results)
        self._results = results

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        row = self._results.rows[index.row()]
        return QSize(60, 26 if row.heading else 50 if row.detail else 32)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, query = self._results.rows[index.row()], _worth_marking(self._results.query)
        area = option.rect.adjusted(6, 0, -6, -1)
        line = QRect(area.x() + 10, area.y() + 7, area.width() - 20, 18)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if row.heading:
            _write(painter, line, row.title, "caption", "muted")
        else:
            selected = option.state & QStyle.StateFlag.State_Selected
            if selected or option.state & QStyle.StateFlag.State_MouseOver:
                paint_ground(painter, area, "accent_soft" if selected else "hover")
            paint_icon(painter, row.icon, QRect(line.x(), line.y(), 14, 18), "accent" if selected else "muted", 14)
            line.adjust(24, 0, 0, 0)
            _write(painter, line.translated(0, 19), row.detail, "small", "muted", query)
            width = min(QFontMetrics(font("small")).horizontalAdvance(row.badge) + 2, line.width() * 2 // 5)
            _write(painter, line.adjusted(line.width() - width, 0, 0, 0), row.badge, "small", "muted")
            _write(painter, line.adjusted(0, 0, -width - 12, 0), row.title, "button", "text", query)
        painter.restore()


def _worth_marking(query: str) -> str:
    """In a whole question, marking every "the" would hide the words that matter."""
    telling = [word for word in query.split() if word.lower() not in GRAMMAR_WORDS]
    return " ".join(telling) if telling and '"' not in query else query


def _write(painter: QPainter, area: QRect, text: str, role: str, tone: str, query: str = "") -> None:
    if not text:
        return
    shown = QFontMetrics(font(role)).elidedText(reveal(one_line(text, 200)), Qt.TextElideMode.ElideRight, area.width())
    layout = QTextLayout(shown, font(role))
    layout.beginLayout()
    line = layout.createLine()
    layout.endLayout()
    mark = QTextCharFormat()
    mark.setBackground(color("selection"))
    mark.setForeground(color("text"))
    ranges = []
    for start, end in highlights(shown, query) if query else ():
        found = QTextLayout.FormatRange()
        found.start, found.length, found.format = qt_length(shown[:start]), qt_length(shown[start:end]), mark
        ranges.append(found)
    painter.setPen(color(tone))
    layout.draw(painter, QPointF(area.x(), area.y() + (area.height() - line.height()) / 2), ranges)
