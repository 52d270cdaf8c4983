"""Finds the Markdown in a line, so that a diff can show it calmly without dropping a character."""

import re
from collections.abc import Iterator
from typing import Literal

from PySide6.QtGui import QFont, QTextCharFormat

from studio.knowledge.word_diff import Span
from studio.ui.theme import color, font

Style = Literal["strong", "code", "sign"]

_HEADING = re.compile(r" {0,3}#{1,6} ")
_SIGNS_ALONE = re.compile(r"\s*(?:-{3,}\s*$|`{3,})")
_BULLET = re.compile(r"\s*[-*+] ")
_INLINE = re.compile(r"`(?P<code>[^`]+)`|\*\*(?P<strong>[^*\s][^*]*)\*\*")


def markup_in(line: str) -> Iterator[tuple[Span, Style]]:
    if signs := _SIGNS_ALONE.match(line):
        yield signs.span(), "sign"
        return
    if heading := _HEADING.match(line):
        yield heading.span(), "sign"
        yield (heading.end(), len(line)), "strong"
    elif bullet := _BULLET.match(line):  # At full strength it could be taken for the diff's own plus or minus.
        yield bullet.span(), "sign"
    for found in _INLINE.finditer(line):
        style: Style = "code" if found["code"] else "strong"
        start, end = found.span(style)
        yield (found.start(), start), "sign"
        yield (start, end), style
        yield (end, found.end()), "sign"


def format_of(style: Style) -> QTextCharFormat:
    result = QTextCharFormat()
    if style == "sign":
        result.setForeground(color("faint"))
    elif style == "strong":
        result.setFontWeight(QFont.Weight.DemiBold)
    else:
        result.setFont(font("code"))
    return result
