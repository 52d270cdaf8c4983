"""Text that stays text. Qt's own labels and tooltips guess whether a string is HTML; these never do."""

from html import escape

from PySide6.QtCore import QEvent, QRect, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from studio.ui.icons import paint_icon
from studio.ui.theme import color, font, theme

CHIP_HEIGHT = 19


def plain_tooltip(text: str) -> str:
    """What to give `setToolTip` so that `text` shows as written."""
    return f"<p style='white-space:pre-wrap'>{escape(text[:2000])}</p>" if text else ""


def qt_length(text: str) -> int:
    """Qt counts positions in UTF-16 units."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def one_line(text: str, limit: int = 400) -> str:
    return " ".join(text[:limit].split())


class Label(QLabel):
    """`role` names a font of the theme and `tone` one of its colours. Wrapped text can be selected."""

    def __init__(self, text: str = "", role: str = "body", tone: str = "text", *, wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setFont(font(role))
        self._tone = tone
        self._recolor()
        theme.changed.connect(self._recolor)
        if wrap:
            self.setWordWrap(True)
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            # Otherwise one long path or address would widen the whole page.
            self.setMinimumWidth(1)

    def set_tone(self, tone: str) -> None:
        if tone != self._tone:
            self._tone = tone
            self._recolor()

    def _recolor(self) -> None:
        palette = QPalette()
        for role in (QPalette.ColorRole.WindowText, QPalette.ColorRole.Text):
            palette.setColor(role, color(self._tone))
        self.setPalette(palette)


class ElidedLabel(Label):
    """One line that gives way when room is short, and then shows its whole text as a tooltip."""

    def __init__(self, text: str = "", role: str = "body", tone: str = "text") -> None:
        super().__init__(text, role, tone)
        self.setMinimumWidth(1)

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(one_line(self.text())) + 2, metrics.height())

    def minimumSizeHint(self) -> QSize:
        return QSize(1, self.fontMetrics().height())

    def enterEvent(self, event: QEvent) -> None:
        self.setToolTip(plain_tooltip(self.text()) if self.sizeHint().width() > self.width() else "")

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(one_line(self.text()), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.setPen(color(self._tone))
            painter.drawText(self.rect(), self.alignment(), shown)


def paint_line(painter: QPainter, area: QRect, text: str, role: str = "body", tone: str = "text") -> None:
    """One line, cut short at its end if it does not fit."""
    painter.setFont(font(role))
    painter.setPen(color(tone))
    shown = QFontMetrics(font(role)).elidedText(one_line(text), Qt.TextElideMode.ElideRight, area.width())
    painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, shown)


def paint_ground(painter: QPainter, area: QRect, tone: str, radius: int = 6) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(color(tone))
    painter.drawRoundedRect(area, radius, radius)


def chip_width(text: str) -> int:
    return QFontMetrics(font("caption")).horizontalAdvance(text) + 14


def paint_chip(painter: QPainter, area: QRect, text: str, tone: str) -> None:
    paint_ground(painter, area, f"{tone}_soft", 4)
    painter.setPen(color(tone))
    painter.setFont(font("caption"))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)


class Chip(Label):
    """A word on a tinted ground. Tones: neutral, accent, success, warning, danger."""

    def __init__(self, text: str = "", tone: str = "neutral") -> None:
        super().__init__(text, "caption", tone)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(chip_width(self.text()), CHIP_HEIGHT)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_chip(painter, self.rect(), self.text(), self._tone)


class Glyph(QWidget):
    """An icon that stands by itself."""

    def __init__(self, name: str, tone: str = "muted", size: int = 16) -> None:
        super().__init__()
        self._name, self._tone = name, tone
        self.setFixedSize(size, size)

    def set_icon(self, name: str, tone: str = "muted") -> None:
        self._name, self._tone = name, tone
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_icon(painter, self._name, self.rect(), self._tone, self.width())
