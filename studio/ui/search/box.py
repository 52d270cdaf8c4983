"""The top bar's way into the palette, drawn as a search field."""

from collections.abc import Callable

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton

from studio.ui.icons import paint_icon
from studio.ui.theme import color, font
from studio.ui.widgets.buttons import key_name

SHORTCUT = "Ctrl+K"
PROMPT = "Search or run a command"


class SearchBox(QAbstractButton):
    def __init__(self, on_click: Callable[[], object]) -> None:
        super().__init__()
        self.setAccessibleName(PROMPT)
        self.setFixedSize(340, 29)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.IBeamCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.clicked.connect(lambda: on_click())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(color("accent" if self.hasFocus() else "control_border"))
            painter.setBrush(color("hover" if self.underMouse() else "sunken"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            paint_icon(painter, "search", QRect(11, 0, 14, self.height()), "muted", 14)
            line, middle = self.rect().adjusted(30, 0, -11, 0), Qt.AlignmentFlag.AlignVCenter
            painter.setPen(color("muted"))
            painter.setFont(font())
            painter.drawText(line, middle, PROMPT)
            painter.setFont(font("tiny"))
            painter.drawText(line, middle | Qt.AlignmentFlag.AlignRight, key_name(SHORTCUT))
