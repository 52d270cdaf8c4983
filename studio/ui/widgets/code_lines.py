"""A few numbered lines of code, with removed and added ones tinted. Long lines wrap, so nothing scrolls."""

import re
from collections.abc import Iterator, Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from studio.checks.code_evidence import CodeLine
from studio.text.invisible import INVISIBLE
from studio.ui.theme import color, font

_HEIGHT, _PADDING, _GUTTER = 18, 5, 56
# The sign, its colour, the line's ground and that of a marked word.
_LOOKS = {"-": ("−", "danger", "removed", "removed_word"), "+": ("+", "success", "added", "added_word")}
_PLAIN = ("", "muted", "surface", "accent_soft")
_BREAK, _HANGING = re.compile(r"[ ,(.:/]+"), 2
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class CodeLines(QWidget):
    def __init__(self, lines: Sequence[CodeLine], *, wraps: bool = True) -> None:
        super().__init__()
        self._lines, self._wraps = lines, wraps
        self._indent = min((len(line.text) - len(line.text.lstrip()) for line in lines if line.text.strip()), default=0)
        self._advance = QFontMetricsF(font("code")).horizontalAdvance("m")
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.setAccessibleName("Code")
        self.setAccessibleDescription("\n".join(f"{line.sign}{line.text}" for line in lines))

    def _columns(self, width: int) -> int:
        return max(int((width - _GUTTER - 8) / self._advance), 10)

    def _pieces(self, width: int) -> Iterator[tuple[CodeLine, int, int]]:
        for line in self._lines:
            start, columns = self._indent, self._columns(width)
            while self._wraps and len(line.text) > start + columns:
                breaks = [found.end() for found in _BREAK.finditer(line.text, start + columns // 2, start + columns)]
                yield line, start, (start := max(breaks, default=start + columns))
                columns = self._columns(width) - _HANGING
            yield line, start, len(line.text)

    def heightForWidth(self, width: int) -> int:
        return _HEIGHT * len(list(self._pieces(width))) + 2 * _PADDING

    def sizeHint(self) -> QSize:
        return QSize(200, _HEIGHT * len(self._lines) + 2 * _PADDING)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(font("code"))
            for at, (line, start, end) in enumerate(self._pieces(self.width())):
                sign, ink, ground, marked = _LOOKS.get(line.sign, _PLAIN)
                top, edge = _PADDING + at * _HEIGHT, _GUTTER + (start > self._indent) * _HANGING * self._advance
                painter.fillRect(0, top, self.width(), _HEIGHT, color(ground))
                for first, last in line.marks:
                    left, right = max(first - start, 0), min(last, end) - start
                    if left < right:
                        area = QRectF(edge + left * self._advance, top + 1, (right - left) * self._advance, 16)
                        painter.fillRect(area, color(marked))
                if start == self._indent:
                    painter.setPen(color("muted"))
                    number = "" if line.sign == "-" else str(line.number)
                    painter.drawText(QRectF(0, top, 38, _HEIGHT), _MIDDLE | Qt.AlignmentFlag.AlignRight, number)
                    painter.setPen(color(ink))
                    painter.drawText(QRectF(43, top, 10, _HEIGHT), _MIDDLE, sign)
                painter.setPen(color("text"))
                text = INVISIBLE.sub("¤", line.text[start:end].replace("\t", " "))
                painter.drawText(QRectF(edge, top, self.width(), _HEIGHT), _MIDDLE, text)
