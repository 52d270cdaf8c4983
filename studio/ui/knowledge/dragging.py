"""Dragging an entry to another place in the tree."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QApplication, QTreeView

from studio.knowledge.entry import Landing
from studio.ui.knowledge.nodes import Node
from studio.ui.knowledge.tree_model import TreeModel
from studio.ui.theme import color

_TICK_MS, _TICKS_TO_OPEN, _EDGE = 50, 12, 24


class Drag:
    """The pointer is followed by hand: an entry never leaves the tree, and only a proposal may move its row."""

    def __init__(self, view: QTreeView, rows: TreeModel, on_drop: Callable[[Node, Landing], object]) -> None:
        self._view, self._rows, self._on_drop = view, rows, on_drop
        self._node: Node | None = None
        self._start = self._point = QPoint()
        self._resting = 0
        self._ticks = QTimer(view, interval=_TICK_MS)
        self._ticks.timeout.connect(self._tick)

    def press(self, node: Node, point: QPoint) -> None:
        self._node, self._start = node if node.movable else None, point

    def move(self, point: QPoint) -> None:
        if self._node is None:
            return
        if self._view.indexAt(point) != self._view.indexAt(self._point):
            self._resting = 0
        self._point = point
        if not self._ticks.isActive() and (point - self._start).manhattanLength() >= QApplication.startDragDistance():
            self._ticks.start()
        if self._ticks.isActive():
            shape = Qt.CursorShape.DragMoveCursor if self._landing() else Qt.CursorShape.ForbiddenCursor
            self._view.viewport().setCursor(shape)
            self._view.viewport().update()

    def release(self) -> None:
        node, landing = self._node, self._landing()
        self.cancel()
        if node and landing:
            self._on_drop(node, landing)

    def cancel(self) -> None:
        self._node = None
        self._ticks.stop()
        self._view.viewport().unsetCursor()
        self._view.viewport().update()

    def paint(self, painter: QPainter) -> None:
        if landing := self._landing():
            area = self._area().adjusted(8, 0, -8, -1)
            painter.setPen(QPen(color("accent"), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            if landing.beside:
                height = area.bottom() + 1 if landing.below else area.top()
                painter.drawLine(area.left() + 36, height, area.right(), height)
            else:
                painter.drawRoundedRect(area, 6, 6)

    def _area(self) -> QRect:
        return self._view.visualRect(self._view.indexAt(self._point))

    def _landing(self) -> Landing | None:
        if self._node is None or not self._ticks.isActive():
            return None
        over = self._rows.node(self._view.indexAt(self._point))
        if over is None or not over.writable or over.key == self._node.key:
            return None
        if over.movable:
            return Landing(over.path, over.group, over.entry, self._point.y() > self._area().center().y())
        if over.kind == "group":
            return Landing(over.path, over.group)
        return Landing(over.path) if over.kind == "document" else None

    def _tick(self) -> None:
        bar, height = self._view.verticalScrollBar(), self._view.viewport().height()
        bar.setValue(bar.value() + 14 * ((self._point.y() > height - _EDGE) - (self._point.y() < _EDGE)))
        self._resting += 1
        if self._resting == _TICKS_TO_OPEN:
            self._view.expand(self._view.indexAt(self._point))
