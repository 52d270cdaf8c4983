"""Finds the Markdown in a line, so that a diff can render it. Links and HTML stay as written, to hide nothing."""

import re
from collections.abc import Iterator
from typing import Literal

from PySide6.QtGui import QFont, QTextCharFormat

from studio.knowledge.word_diff import Span
from studio.ui.theme import color, font

Style = Literal["strong", "code", "sign", "bullet", "faint"]

_HEADING = re.compile(r" {0,3}#{1,6} ")
_RULE = re.compile(r"\s*-{3,}\s*$")
_FENCE = re.compile(r"\s*`{3,}(?=[^`]*$)")
_BULLET = re.compile(r"\s*[-*+] ")
_INLINE = re.compile(r"`(?P<code>[^`]+)`|(?<![/*])\*\*(?P<strong>[^*\s/](?:[^*]|\*(?!\*))*)(?<![\s/])\*\*")
_LINK = re.compile(r"\[(?P<words>[^\[\]`*]+)\]\([^()\s`*]+\)")


def is_fence(line: str) -> bool:
    return bool(_FENCE.match(line))


def markup_in(line: str) -> Iterator[tuple[Span, Style]]:
    if _RULE.match(line):
        yield (0, len(line)), "faint"
        return
    if fence := _FENCE.match(line):
        yield fence.span(), "sign"
        yield (fence.end(), len(line)), "faint"
        return
    if heading := _HEADING.match(line):
        yield heading.span(), "sign"
        yield (heading.end(), len(line)), "strong"
    elif bullet := _BULLET.match(line):  # At full strength it could be taken for the diff's own plus or minus.
        yield (bullet.end() - 2, bullet.end() - 1), "bullet"
    yield from _inline(line, 0, len(line))
    for link in _LINK.finditer(line):
        if line.count("`", 0, link.start()) % 2 == 0:  # Its address stays in sight, since that is approved too.
            yield (link.start(), link.start("words")), "faint"
            yield (link.end("words"), link.end()), "faint"


def _inline(line: str, first: int, last: int) -> Iterator[tuple[Span, Style]]:
    for found in _INLINE.finditer(line, first, last):
        style: Style = "code" if found["code"] else "strong"
        start, end = found.span(style)
        yield (found.start(), start), "sign"
        yield (start, end), style
        if style == "strong":
            yield from _inline(line, start, end)
        yield (end, found.end()), "sign"


def format_of(style: Style) -> QTextCharFormat:
    result = QTextCharFormat()
    if style in ("sign", "bullet", "faint"):
        result.setForeground(color("faint"))
    elif style == "strong":
        result.setFontWeight(QFont.Weight.DemiBold)
    else:
        result.setFont(font("code"))
    return result
