"""Cards, the tinted strips that carry notices, and the page shown when there is nothing to show."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from studio.ui.theme import color
from studio.ui.widgets.buttons import Button, Links
from studio.ui.widgets.buttons import Link as Link
from studio.ui.widgets.labels import Glyph, Label, paint_ground
from studio.ui.widgets.layout import STRETCH, Item, Margins, column, row

_RADIUS = 8
TONE_ICONS = {
    "neutral": "info",
    "accent": "info",
    "success": "circle-check",
    "warning": "triangle-alert",
    "danger": "circle-alert",
}


class Card(QWidget):
    """A rounded surface. Add to `body`. With `margins=0`, strips and diffs run from edge to edge."""

    def __init__(self, *items: Item, margins: Margins = (13, 11, 13, 11), spacing: int = 6) -> None:
        super().__init__()
        self.body = column(*items, margins=margins, spacing=spacing)
        self.setLayout(self.body)
        self.setContentsMargins(1, 1, 1, 1)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._outline = _RoundCorners(self)

    def set_current(self, current: bool) -> None:
        if current != self._outline.current:
            self._outline.current = current
            self._outline.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._outline.setGeometry(self.rect())
        self._outline.raise_()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), color("surface"))


class _RoundCorners(QWidget):
    """Lies over a card and rounds off whatever reaches its corners, since Qt clips children to rectangles."""

    def __init__(self, card: Card) -> None:
        super().__init__(card)
        self.current = False
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def _ground(self) -> str:
        widget = self.parentWidget()
        while widget is not None and (widget := widget.parentWidget()) is not None:
            if ground := "surface" if isinstance(widget, Card) else widget.property("pane"):
                return str(ground)
        return "window"

    def paintEvent(self, event: QPaintEvent) -> None:
        inset = 0.75 if self.current else 0.5
        frame = QRectF(self.rect()).adjusted(inset, inset, -inset, -inset)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            # A stroke just outside the frame covers the corners, and costs less than filling a path of this size.
            painter.setPen(QPen(color(self._ground()), 6))
            painter.drawRoundedRect(frame.adjusted(-3, -3, 3, 3), _RADIUS + 3, _RADIUS + 3)
            painter.setPen(QPen(color("accent" if self.current else "border"), inset * 2))
            painter.drawRoundedRect(frame, _RADIUS, _RADIUS)


class Hairline(QWidget):
    """A hairline across a card."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(1)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), color("border"))


class Strip(QWidget):
    """A tinted strip: an icon, a sentence and links. It has square corners when it lies directly in a card."""

    def __init__(self, text: str = "", tone: str = "warning", *links: Link, icon: str = "") -> None:
        super().__init__()
        self._glyph = Glyph("info", size=14)
        self._glyph.setFixedHeight(20)
        self.label = Label(wrap=True)
        self._links = Links()
        glyph = column(self._glyph, STRETCH, spacing=0)
        self.setLayout(row(glyph, self.label, self._links, margins=(12, 7, 12, 7), grow=self.label))
        self.show_notice(text, tone, *links, icon=icon)

    def show_notice(self, text: str, tone: str = "warning", *links: Link, icon: str = "") -> None:
        self._tone = tone
        self._glyph.set_icon(icon or TONE_ICONS[tone], tone)
        self.label.setText(text)
        self.label.set_tone(tone)
        self._links.set_links(links, tone)
        self.update()

    def text(self) -> str:
        return self.label.text()

    def paintEvent(self, event: QPaintEvent) -> None:
        parent = self.parentWidget()
        radius = 0 if parent is not None and self.width() >= parent.width() - 2 and _in_card(self) else 6
        with QPainter(self) as painter:
            paint_ground(painter, self.rect(), f"{self._tone}_soft", radius)


class OptionalStrip(Strip):
    """It is in sight only while it has a text, and starts without one."""

    def show_notice(self, text: str, tone: str = "warning", *links: Link, icon: str = "") -> None:
        super().show_notice(text, tone, *links, icon=icon)
        self.setVisible(bool(text))


def _in_card(widget: QWidget) -> bool:
    parent = widget.parentWidget()
    return parent is not None and (isinstance(parent, Card) or _in_card(parent))


class EmptyState(QWidget):
    """Says why nothing is here and offers the next step. The first link is the main button."""

    def __init__(self, icon: str, title: str, text: str = "", *links: Link) -> None:
        super().__init__()
        self.title = Label(title, "heading")
        self.text = Label(text, tone="muted", wrap=True)
        self.text.setMaximumWidth(440)
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = [Button(name, act, kind="default" if at else "primary") for at, (name, act) in enumerate(links)]
        self.buttons = row(*buttons)
        sentence = row(STRETCH, self.text, STRETCH, spacing=0)
        sentence.setStretch(1, 100)
        glyph = row(STRETCH, Glyph(icon, "faint", 36), STRETCH)
        steps = row(STRETCH, self.buttons, STRETCH)
        self.setLayout(column(STRETCH, glyph, 4, self.title, sentence, 8, steps, 40, STRETCH, margins=24))
