"""One side of one row of a diff, wrapped to a width, with its changed words and hidden text marked."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from PySide6.QtCore import QPointF
from PySide6.QtGui import QFontMetrics, QPainter, QTextCharFormat, QTextLayout, QTextOption

from studio.knowledge.word_diff import Span
from studio.text.invisible import INVISIBLE, visible_name
from studio.ui.theme import color, font
from studio.ui.widgets.labels import qt_length
from studio.ui.widgets.markup import format_of, markup_in

LINE_HEIGHT = 19
_BLANK_HEIGHT = 6
_COMMENT = re.compile(r"<!--.*?(?:-->|$)|-->")
_BEYOND_ONE_UNIT = re.compile("[\U00010000-\U0010ffff]")


class DiffCell:
    def __init__(self, text: str, changed: Iterable[Span], tone: str, code: bool, width: int) -> None:
        text_font = font("code" if code else "body")
        self.text = text
        hidden = [found.span() for pattern in (INVISIBLE, _COMMENT) for found in pattern.finditer(text)]
        changed = list(changed)
        markup = [] if code else list(markup_in(text))
        self._marks = [(span, tone) for span in changed] + [(span, "hidden") for span in hidden]
        shown = text
        # Qt counts UTF-16 units of what is shown; everything else here counts characters of the real text.
        self._offsets: list[int] | None = None
        if hidden or markup or _BEYOND_ONE_UNIT.search(text):
            pieces = [visible_name(character) if INVISIBLE.match(character) else character for character in text]
            for (start, end), style in markup:
                # A sign that was itself changed must show.
                if style in ("sign", "bullet") and not any(start < to and since < end for since, to in changed):
                    pieces[start:end] = ["•" if style == "bullet" else ""] * (end - start)
            self._offsets = [0, *accumulate(map(qt_length, pieces))]
            shown = "".join(pieces)
        self._layout = QTextLayout(shown, text_font)
        self._layout.setCacheEnabled(True)
        self._layout.setFormats([self._range(span, format_of(style)) for span, style in markup])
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
        if not shown and not code:
            self.height = _BLANK_HEIGHT

    def paint(self, painter: QPainter, corner: QPointF, ink: str, selected: Span | None) -> None:
        ranges = []
        for span, tone in [*self._marks, *([(selected, "selection")] if selected else [])]:
            style = QTextCharFormat()
            style.setBackground(color(tone))
            style.setForeground(color("text"))
            ranges.append(self._range(span, style))
        painter.setPen(color(ink))
        self._layout.draw(painter, corner, ranges)

    def character_at(self, point: QPointF) -> int:
        number = min(max(int(point.y() // LINE_HEIGHT), 0), self._layout.lineCount() - 1)
        shown = self._layout.lineAt(number).xToCursor(point.x())
        return 0 if not shown else bisect_right(self._offsets, shown) - 1 if self._offsets else shown

    def _range(self, span: Span, style: QTextCharFormat) -> QTextLayout.FormatRange:
        styled = QTextLayout.FormatRange()
        styled.start = self._shown_at(span[0])
        styled.length = self._shown_at(span[1]) - styled.start
        styled.format = style
        return styled

    def _shown_at(self, character: int) -> int:
        character = min(character, len(self.text))
        return self._offsets[character] if self._offsets else character
