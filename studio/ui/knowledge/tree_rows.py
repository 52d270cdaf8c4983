"""Paints one row of the tree."""

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter

from studio.ui.icons import paint_icon
from studio.ui.knowledge.nodes import Node
from studio.ui.loading_marks import ICONS, tone_of
from studio.ui.theme import color, font
from studio.ui.widgets.labels import one_line

Badge = tuple[str, str]
"""An icon and its tone."""

ROW_HEIGHT, HEADING_HEIGHT = 27, 32
_INDENT = 16
_ICON_TONES = {"circle-alert": "danger"}


def text_left(depth: int) -> int:
    return 36 + depth * _INDENT


def paint_row(painter: QPainter, area: QRect, node: Node, depth: int, is_open: bool, badges: list[Badge]) -> None:
    if node.kind == "heading":
        _write(painter, area.adjusted(16, 8, -16, 0), node.label, font("caption"), "muted")
        return
    left = text_left(depth)
    line = QRect(left, area.y(), area.width() - left - 16, area.height() - 1)
    if node.opens:
        arrow = QRect(left - 21, line.y(), 16, line.height())
        paint_icon(painter, "chevron-down" if is_open else "chevron-right", arrow, "muted", 14)
    if loading := node.loading:
        tone = "warning" if tone_of(loading) == "warning" else "faint"
        paint_icon(painter, ICONS[loading.when], line.adjusted(line.width() - 13, 0, 0, 0), tone, 13)
        line.adjust(0, 0, -19, 0)
    if node.note:
        width = QFontMetrics(font("tiny")).horizontalAdvance(node.note) + 1
        _write(painter, line.adjusted(line.width() - width, 0, 0, 0), node.note, font("tiny"), "muted")
        line.adjust(0, 0, -width - 6, 0)
    for name, tone in [*([(node.icon, _ICON_TONES.get(node.icon, "muted"))] if node.icon else []), *badges]:
        paint_icon(painter, name, line.adjusted(line.width() - 13, 0, 0, 0), tone, 13)
        line.adjust(0, 0, -18, 0)
    if node.pending:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(color("accent"))
        painter.drawEllipse(QPointF(line.right() - 5, line.center().y() + 1), 3.5, 3.5)
        line.adjust(0, 0, -15, 0)
    face = QFont(font("body" if depth else "strong"))
    face.setStrikeOut(node.kind == "removed")
    _write(painter, line, node.label, face, {"removed": "muted", "more": "accent"}.get(node.kind, "text"))


def _write(painter: QPainter, area: QRect, text: str, face: QFont, tone: str) -> None:
    painter.setFont(face)
    painter.setPen(color(tone))
    # A file's name is at the end of its path.
    mode = Qt.TextElideMode.ElideLeft if "/" in text and " " not in text else Qt.TextElideMode.ElideRight
    shown = QFontMetrics(face).elidedText(one_line(text, 120), mode, area.width())
    painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, shown)
