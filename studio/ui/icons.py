"""The line icons in resources/icons, drawn in a colour of the current theme."""

from functools import cache

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from studio.assets import resource_text
from studio.ui.theme import color


@cache
def _pixmap(name: str, ink: str, pixels: int) -> QPixmap:
    source = resource_text(f"icons/{name}.svg").replace("currentColor", ink)
    pixmap = QPixmap(pixels, pixels)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(source.encode()).render(painter)
    return pixmap


def paint_icon(painter: QPainter, name: str, area: QRect, tone: str = "text", size: int = 16) -> None:
    """Draw an icon in the middle of `area`."""
    pixmap = _pixmap(name, color(tone).name(), round(size * painter.device().devicePixelRatioF()))
    left, top = area.x() + (area.width() - size) // 2, area.y() + (area.height() - size) // 2
    painter.drawPixmap(QRectF(left, top, size, size), pixmap, QRectF(pixmap.rect()))


class _ThemedEngine(QIconEngine):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name

    def clone(self) -> QIconEngine:
        return _ThemedEngine(self._name)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        tone = "faint" if mode == QIcon.Mode.Disabled else "text"
        paint_icon(painter, self._name, rect, tone, min(rect.width(), rect.height()))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, QRect(QPoint(), size), mode, state)
        return pixmap


@cache
def icon(name: str) -> QIcon:
    """For Qt's own controls. It follows the theme."""
    return QIcon(_ThemedEngine(name))


def app_icon() -> QIcon:
    result = QIcon()
    for pixels in (32, 128):
        result.addPixmap(_pixmap("app", "", pixels))
    return result
