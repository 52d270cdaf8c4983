"""Wrapped lines that each lead somewhere. One widget paints them all, which keeps a long page quick to build."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QRect, QSize, Qt
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from studio.text.invisible import reveal
from studio.ui.knowledge.nodes import Spot
from studio.ui.knowledge.row_details import Listed
from studio.ui.theme import color, font
from studio.ui.widgets.labels import one_line, paint_line

_SIDE, _PAD, _TITLE, _EXCERPT = 16, 9, 20, 260
_WRAPPED = Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap


def _excerpt(text: str) -> str:
    return reveal(one_line(text, _EXCERPT)) + "…" * (len(text) > _EXCERPT)


class LinkList(QWidget):
    def __init__(self, name: str, lines: Sequence[Listed], go: Callable[[Spot], object]) -> None:
        super().__init__()
        self.lines, self._go = lines, go
        self._texts = [_excerpt(line.text) for line in lines]
        self._areas: list[QRect] = []
        self._at = -1
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(200, self._areas[-1].bottom() + 1 if self._areas else 40 * len(self.lines))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._areas and self._areas[0].width() == self.width():
            return
        metrics, room = QFontMetrics(font()), QRect(0, 0, self.width() - 2 * _SIDE, 0)
        self._areas, top = [], 0
        for line, text in zip(self.lines, self._texts, strict=True):
            height = 2 * _PAD + _TITLE * bool(line.title)
            height += metrics.boundingRect(room, _WRAPPED, text).height() + 2 if text else 0
            self._areas.append(QRect(0, top, self.width(), height))
            top += height
        self.updateGeometry()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for at, area in enumerate(self._areas):
                if area.intersects(event.rect()):
                    self._paint_line(painter, at, area)

    def _paint_line(self, painter: QPainter, at: int, area: QRect) -> None:
        line, inner = self.lines[at], area.adjusted(_SIDE, _PAD, -_SIDE, 0)
        if at == self._at:
            painter.fillRect(area, color("hover"))
        if at:
            painter.fillRect(QRect(0, area.y(), area.width(), 1), color("border"))
        if line.title:
            head = QRect(inner.x(), inner.y(), inner.width(), _TITLE - 1)
            painter.setFont(font("small"))
            painter.setPen(color("muted"))
            note = painter.fontMetrics().elidedText(line.note, Qt.TextElideMode.ElideRight, head.width() * 2 // 3)
            painter.drawText(head, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, note)
            head.adjust(0, 0, -painter.fontMetrics().horizontalAdvance(note) - 12, 0)
            paint_line(painter, head, line.title, "strong")
            inner.setTop(inner.y() + _TITLE)
        painter.setFont(font())
        painter.setPen(color("muted" if line.title else "text"))
        painter.drawText(inner.translated(0, 1), _WRAPPED, self._texts[at])

    def _point_at(self, at: int) -> None:
        if at != self._at:
            self._at = at
            self.update()

    def _under(self, event: QMouseEvent) -> int:
        return next((at for at, area in enumerate(self._areas) if area.contains(event.position().toPoint())), -1)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._under(event))

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(-1)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (at := self._under(event)) >= 0:
            self._go(self.lines[at].spot)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Up):
            self._point_at((self._at + (1 if event.key() == Qt.Key.Key_Down else -1)) % len(self.lines))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._go(self.lines[max(self._at, 0)].spot)
        else:
            super().keyPressEvent(event)
