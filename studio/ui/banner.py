"""The strip that reports a success or an error, without taking the keyboard or moving the page."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QGuiApplication, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from studio.error_log import report
from studio.errors import StudioError
from studio.ui.theme import color
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Link, Strip
from studio.ui.widgets.dialog import show_text
from studio.ui.widgets.layout import row

BANNER_HEIGHT = 40
_SECONDS_SHOWN = 8
_LONGEST = 600
_MOST_LINES = 6


def _opening(text: str) -> str:
    return "\n".join(text[:_LONGEST].split("\n")[:_MOST_LINES])


class Banner(QWidget):
    """It lies at the foot of `holder`, which keeps room for one line. A longer message grows over the page."""

    def __init__(self, holder: QWidget) -> None:
        super().__init__(holder)
        self._holder = holder
        self._leads_to = ""
        self.tone = "neutral"
        self._notice = Strip()
        self._timer = QTimer(self, singleShot=True, interval=_SECONDS_SHOWN * 1000)
        self._timer.timeout.connect(self.hide)
        close = Button(on_click=self.hide, icon="x", kind="quiet", tip="Dismiss")
        self.setLayout(row(self._notice, close, margins=(6, 3, 12, 2), grow=self._notice))
        self.setAccessibleName("Banner")
        holder.installEventFilter(self)
        self.hide()

    def text(self) -> str:
        return "" if self.isHidden() else self._notice.text()

    def success(self, text: str, *links: Link, undo: Callable[[], object] | None = None) -> None:
        self._show(text, "success", [*([("Undo", undo)] if undo else []), *links])

    def info(self, text: str, *links: Link, leads_to: str = "") -> None:
        """A message that only `leads_to` a screen goes once that screen is shown."""
        self._show(text, "accent", list(links))
        self._leads_to = leads_to

    def screen_shown(self, screen_id: str) -> None:
        if screen_id == self._leads_to:
            self.hide()

    def warning(self, text: str, *links: Link) -> None:
        self._show(text, "warning", list(links))

    def error(self, error: StudioError | str, *links: Link) -> None:
        message, details = (error, "") if isinstance(error, str) else (error.message, error.details)

        def show_details() -> None:
            show_text(self, "Details", report(message, details))

        def copy_details() -> None:
            QGuiApplication.clipboard().setText(report(message, details))

        more = (
            [("Details", show_details), ("Copy details", copy_details)]
            if details or _opening(message) != message
            else []
        )
        self._show(message, "danger", list(links), *more)

    def _show(self, text: str, tone: str, links: list[Link], *staying: Link) -> None:
        self.tone, self._leads_to = tone, ""
        shown = _opening(text) + ("…" if _opening(text) != text else "")
        self._notice.show_notice(shown, tone, *(self._closing(*link) for link in links), *staying)
        self.show()
        self._fit()
        self.update()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, shown))
        # What offers a next step or reports trouble stays until it is dismissed or replaced.
        if links or tone in ("warning", "danger"):
            self._timer.stop()
        else:
            self._timer.start()

    def _closing(self, name: str, act: Callable[[], object]) -> Link:
        def close_and_act() -> None:
            self.hide()
            act()

        return name, close_and_act

    def _fit(self) -> None:
        room = self._holder.size()
        height = max(self.heightForWidth(room.width()), BANNER_HEIGHT)
        self.setGeometry(0, room.height() - height, room.width(), height)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._fit()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), color(f"{self.tone}_soft"))
            painter.fillRect(0, 0, self.width(), 1, color("border"))
