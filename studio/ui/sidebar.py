"""The list of screens, with a count beside each."""

from collections.abc import Callable

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton

from studio.ui.icons import paint_icon
from studio.ui.screen import Screen
from studio.ui.theme import color, font
from studio.ui.widgets.labels import paint_ground
from studio.ui.widgets.layout import STRETCH, Pane, column

AT_THE_FOOT = 100
"""Screens with at least this order stand at the bottom."""


class _Item(QAbstractButton):
    def __init__(self, screen: Screen) -> None:
        super().__init__()
        self.entry = screen
        self.count = 0
        self.current = False
        self.setText(screen.title)
        self.setAccessibleName(screen.title)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def sizeHint(self) -> QSize:
        return QSize(150, 34)

    def paintEvent(self, event: QPaintEvent) -> None:
        ink = "accent" if self.current else "text" if self.isEnabled() else "faint"
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(color("accent") if self.hasFocus() else Qt.PenStyle.NoPen)
            if self.current or (self.underMouse() and self.isEnabled()):
                painter.setBrush(color("accent_soft" if self.current else "hover"))
            painter.drawRoundedRect(self.rect().toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            paint_icon(painter, self.entry.icon, QRect(10, 0, 16, self.height()), ink)
            painter.setPen(color(ink))
            painter.setFont(font("strong" if self.current else "body"))
            painter.drawText(self.rect().adjusted(35, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, self.text())
            if self.count:
                self._paint_count(painter)

    def _paint_count(self, painter: QPainter) -> None:
        text = f"{self.count:,}"
        width = QFontMetrics(font("caption")).horizontalAdvance(text) + 14
        area = QRect(self.width() - width - 6, (self.height() - 16) // 2, width, 16)
        if self.current:
            paint_ground(painter, area, "primary", 8)
        painter.setFont(font("caption" if self.current else "tiny"))
        painter.setPen(color("on_primary" if self.current else "muted"))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)


class Sidebar(Pane):
    def __init__(self, go: Callable[[str], object]) -> None:
        self._head, self._foot = column(spacing=2), column(spacing=2)
        layout = column(self._head, STRETCH, self._foot, margins=(8, 10, 8, 10))
        super().__init__(layout, edge="right", ground="window", width=176)
        self._go = go
        self._items: dict[str, _Item] = {}

    def add(self, screen: Screen) -> None:
        item = self._items[screen.id] = _Item(screen)
        item.clicked.connect(lambda: self._go(screen.id))
        at_foot = screen.order >= AT_THE_FOOT
        group = [other.entry.order for other in self._items.values() if (other.entry.order >= AT_THE_FOOT) == at_foot]
        (self._foot if at_foot else self._head).insertWidget(sum(order < screen.order for order in group), item)

    def set_context(self, current: str, is_open: bool) -> None:
        for name, item in self._items.items():
            item.current = name == current
            item.setEnabled(is_open or not item.entry.needs_workspace)
            item.count = item.count if is_open else 0
            item.update()

    def count(self, screen_id: str) -> int:
        return self._items[screen_id].count

    def set_count(self, screen_id: str, count: int) -> None:
        item = self._items[screen_id]
        if count != item.count:
            item.count = count
            item.setAccessibleDescription(f"{count} waiting" if count else "")
            item.update()
