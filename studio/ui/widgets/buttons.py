"""The window's one button, with an optional icon and a hint of its key."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSizePolicy

from studio.ui.icons import paint_icon
from studio.ui.theme import color, font
from studio.ui.widgets.labels import plain_tooltip

# Ink, ground, ground under the pointer, border.
_KINDS = {
    "default": ("text", "surface", "hover", "control_border"),
    "primary": ("on_primary", "primary", "primary_hover", ""),
    "success": ("success", "success_soft", "success_soft", "success"),
    "danger": ("danger", "danger_soft", "danger_soft", "danger"),
    "checked": ("accent", "accent_soft", "accent_soft", "accent"),
    "quiet": ("muted", "", "hover", ""),
    "link": ("accent", "", "", ""),
}
_ICON = 14
_GAP = 5
_ONE_LINE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip | Qt.TextFlag.TextSingleLine

Link = tuple[str, Callable[[], object]]


def key_name(shortcut: str) -> str:
    """A shortcut as this system writes it."""
    return QKeySequence(shortcut).toString(QKeySequence.SequenceFormat.NativeText).replace("Return", "Enter")


@lru_cache(maxsize=512)
def _measure(icon: bool, text: str, key: str, arrow: bool, role: str) -> tuple[int, ...]:
    """The widths of a button's four parts, with nothing for one that is absent."""
    words, hint = QFontMetrics(font(role)).horizontalAdvance(text), QFontMetrics(font("tiny")).horizontalAdvance(key)
    return _ICON * icon, words, hint, _ICON * arrow


def _spread(widths: tuple[int, ...]) -> int:
    return sum(width + _GAP for width in widths if width) - _GAP


class Button(QPushButton):
    """Kinds: default, primary, success, danger, quiet, link. `key` is only shown; the shortcut belongs to an action.

    Without text it shows its icon alone, and `tip` names it. A screen reader says `name`, if any, whatever the text.
    """

    def __init__(
        self,
        text: str = "",
        on_click: Callable[[], object] | None = None,
        *,
        icon: str = "",
        key: str = "",
        kind: str = "default",
        tip: str = "",
        name: str = "",
        tone: str = "",
        opens_list: bool = False,
    ) -> None:
        super().__init__()
        self._icon, self._key, self._kind, self._tone = icon, key_name(key), kind, tone
        self._on_click, self._name = on_click, name
        self._opens_list = opens_list
        self._ring = False
        self.setText(text)
        self.setAccessibleName(name or text or tip)
        self.setToolTip(plain_tooltip(tip))
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        if kind == "link":
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._clicked)

    def setText(self, text: str) -> None:
        if text == self.text():
            return
        super().setText(text)
        # Qt reads an ampersand as a mnemonic, and our text may come from a workspace.
        self.setShortcut(QKeySequence())
        self.setAccessibleName(self._name or text)

    def restyle(
        self, *, kind: str | None = None, icon: str | None = None, key: str | None = None, tone: str | None = None
    ) -> None:
        was = (self._kind, self._icon, self._key, self._tone)
        self._kind = kind or self._kind
        self._icon = self._icon if icon is None else icon
        self._key = self._key if key is None else key_name(key)
        self._tone = self._tone if tone is None else tone
        if was != (self._kind, self._icon, self._key, self._tone):
            self.updateGeometry()
            self.update()

    def _clicked(self) -> None:
        if self._on_click is not None:
            self._on_click()

    def _widths(self) -> tuple[int, ...]:
        arrow = (self._opens_list or self.menu() is not None) and bool(self.text())
        return _measure(bool(self._icon), self.text(), self._key, arrow, self._role())

    def _role(self) -> str:
        return "body" if self._kind in ("link", "quiet") else "button"

    def sizeHint(self) -> QSize:
        if self._kind == "link":
            return QSize(_spread(self._widths()) + 2, 20)
        padding = 14 if not self.text() else 28 if self._kind == "primary" else 16 if self._kind == "quiet" else 22
        return QSize(_spread(self._widths()) + padding, 32 if self._kind == "primary" else 28)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._ring = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        super().focusInEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Otherwise Enter on a focused Cancel would go on to the dialog's main button.
        enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if enter and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.click()
        else:
            super().keyPressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The first click may have put another change under the pointer, so the second does nothing."""

    def paintEvent(self, event: QPaintEvent) -> None:
        ink, ground, hovered, border = _KINDS["checked" if self.isChecked() else self._kind]
        ink = self._tone or ink
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not self.isEnabled():
                ink, ground = "faint", "neutral_soft" if self._kind == "primary" else ground
            elif self.underMouse() or self.isDown():
                ground = hovered
            self._paint_frame(painter, ground, border)
            self._paint_content(painter, ink)

    def _paint_frame(self, painter: QPainter, ground: str, border: str) -> None:
        edge = QColor(color(border)) if border else QColor(Qt.GlobalColor.transparent)
        if border and border != "control_border":
            edge.setAlphaF(0.4)
        painter.setPen(edge)
        painter.setBrush(color(ground) if ground else Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
        if self.hasFocus() and self._ring and self._kind == "link":
            # A link has no padding, so a ring would run through its first and last letters.
            painter.fillRect(self.rect(), color("selection"))
            painter.fillRect(0, self.height() - 2, self.width(), 2, color("accent"))
        elif self.hasFocus() and self._ring:
            painter.setPen(QPen(color("text" if self._kind == "primary" else "accent"), 2))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 6, 6)

    def _paint_content(self, painter: QPainter, ink: str) -> None:
        widths, height = self._widths(), self.height()
        left = (self.width() - _spread(widths)) // 2
        areas = []
        for width in widths:
            areas.append(QRect(left, 0, width, height))
            left += width + _GAP if width else 0
        icon_area, text_area, key_area, arrow_area = areas
        if self._icon:
            paint_icon(painter, self._icon, icon_area, ink, _ICON)
        if arrow_area.width():
            paint_icon(painter, "chevron-down", arrow_area, ink, _ICON)
        painter.setPen(color(ink))
        lettering = QFont(font(self._role()))
        lettering.setUnderline(self._kind == "link" and (bool(self._tone) or self.underMouse()))
        painter.setFont(lettering)
        painter.drawText(text_area, _ONE_LINE, self.text())
        if self._key:
            painter.setOpacity(painter.opacity() * 0.62)
            painter.setFont(font("tiny"))
            painter.drawText(key_area.translated(0, 1), _ONE_LINE, self._key)


class Links(QHBoxLayout):
    """A row of links that uses its buttons again, since making them anew is too slow for each press of a key."""

    def __init__(self) -> None:
        super().__init__()
        self.setSpacing(12)
        self._buttons: list[Button] = []
        self._links: Sequence[Link] = ()

    def set_links(self, links: Sequence[Link], tone: str = "") -> None:
        self._links = links
        for place in range(len(self._buttons), len(links)):
            self._buttons.append(Button(on_click=partial(self._follow, place), kind="link"))
            self.addWidget(self._buttons[-1])
        for place, button in enumerate(self._buttons):
            if place < len(links):
                button.setText(links[place][0])
                button.setAccessibleName(links[place][0].partition(" (")[0])  # What follows explains it.
                button.restyle(tone=tone)
            button.setVisible(place < len(links))

    def _follow(self, place: int) -> None:
        self._links[place][1]()
