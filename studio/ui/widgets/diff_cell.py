"""One side of one row of a diff, wrapped to a width, with its changed words and hidden text marked."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from PySide6.QtCore import QPointF
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QTextCharFormat, QTextLayout, QTextOption

from studio.ui.theme import color
from studio.ui.widgets.invisible import INVISIBLE, visible_name

Span = tuple[int, int]

LINE_HEIGHT = 19
_COMMENT = re.compile(r"<!--.*?(?:-->|$)|-->")
_BEYOND_ONE_UNIT = re.compile("[\U00010000-\U0010ffff]")


class DiffCell:
    def __init__(self, text: str, changed: Iterable[Span], tone: str, text_font: QFont, width: int) -> None:
        self.text = text
        hidden = [found.span() for pattern in (INVISIBLE, _COMMENT) for found in pattern.finditer(text)]
        self._marks = [(span, tone) for span in changed] + [(span, "hidden") for span in hidden]
        shown = text
        # Qt counts UTF-16 units of what is shown; everything else here counts characters of the real text.
        self._offsets: list[int] | None = None
        if hidden or _BEYOND_ONE_UNIT.search(text):
            pieces = [visible_name(character) if INVISIBLE.match(character) else character for character in text]
            self._offsets = [0, *accumulate(len(piece.encode("utf-16-le")) // 2 for piece in pieces)]
            shown = "".join(pieces)
        self._layout = QTextLayout(shown, text_font)
        self._layout.setCacheEnabled(True)
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setTabStopDistance(28)
        self._layout.setTextOption(option)
        baseline = (LINE_HEIGHT - QFontMetrics(text_font).height()) // 2 + QFontMetrics(text_font).ascent()
        self.height = 0
        self._layout.beginLayout()
        while (line := self._layout.createLine()).isValid():
            line.setLineWidth(width)
            line.setPosition(QPointF(0, self.height + baseline - line.ascent()))
            self.height += LINE_HEIGHT
        self._layout.endLayout()

    def paint(self, painter: QPainter, corner: QPointF, ink: str, selected: Span | None) -> None:
        ranges = []
        for (start, end), tone in [*self._marks, *([(selected, "selection")] if selected else [])]:
            mark = QTextLayout.FormatRange()
            mark.start = self._shown_at(start)
            mark.length = self._shown_at(end) - mark.start
            style = QTextCharFormat()
            style.setBackground(color(tone))
            style.setForeground(color("text"))
            mark.format = style
            ranges.append(mark)
        painter.setPen(color(ink))
        self._layout.draw(painter, corner, ranges)

    def character_at(self, point: QPointF) -> int:
        number = min(max(int(point.y() // LINE_HEIGHT), 0), self._layout.lineCount() - 1)
        shown = self._layout.lineAt(number).xToCursor(point.x())
        return bisect_right(self._offsets, shown) - 1 if self._offsets else shown

    def _shown_at(self, character: int) -> int:
        character = min(character, len(self.text))
        return self._offsets[character] if self._offsets else character
