"""The frame of every dialog. Dialogs open without blocking, and delete themselves when they close."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QDialog, QWidget

from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Notice
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import STRETCH, Pane, column, row
from studio.ui.widgets.text_editor import TextEditor


class Dialog(QDialog):
    """Fill `body`, add buttons, then call `open()`. Never `exec()`: it would run a second event loop."""

    def __init__(
        self, parent: QWidget, title: str, text: str = "", *, width: int = 520, height: int = 0, close: str = "Cancel"
    ) -> None:
        super().__init__(parent.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setAccessibleName(title)
        self.__wanted = (width, height)
        self.__main: Button | None = None
        self.body = column(spacing=10)
        self.error = Notice(tone="danger")
        self.close_button = Button(close, self.reject)
        self.footer = row(STRETCH, self.close_button, margins=(20, 10, 20, 10))
        heading = [Label(title, "heading", wrap=True), *([Label(text, tone="muted", wrap=True)] if text else [])]
        page = column(*heading, 2, self.body, self.error, margins=(20, 18, 20, 16), grow=self.body)
        self.__bar = Pane(self.footer, edge="top")
        self.__frame = column(page, self.__bar, spacing=0, grow=page)
        self.setLayout(self.__frame)
        self.error.hide()
        self.__fit()

    def add_button(self, text: str, on_click: Callable[[], object], *, kind: str = "primary", icon: str = "") -> Button:
        """A primary button also answers Enter and Ctrl+Enter. It closes nothing: call `accept()` when done."""
        button = Button(text, on_click, kind=kind, icon=icon)
        self.footer.addWidget(button)
        if kind == "primary":
            self.__main = button
            button.setDefault(True)
            for keys in ("Ctrl+Return", "Ctrl+Enter"):
                QShortcut(QKeySequence(keys), self).activated.connect(button.click)
        return button

    def show_error(self, error: BaseException | str) -> None:
        """Say what went wrong without closing, so that nothing typed is lost. An empty text clears it."""
        self.error.show_notice(str(error), "danger")
        self.error.setVisible(bool(str(error)))

    def open(self) -> None:
        # Taken out and put back, the buttons follow the fields in the tab order, and the first field gets the focus.
        if not self.__bar.isAncestorOf(self.focusWidget() or self):
            self.__bar.setParent(None)
            self.__frame.addWidget(self.__bar)
        if self.__main:
            self.__main.setDefault(False)
            self.__main.setDefault(True)
        super().open()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.__fit()
        super().showEvent(event)

    def __fit(self) -> None:
        width, height = self.__wanted
        parent = self.parentWidget()
        room = parent.size() if parent is not None else self.screen().availableSize()
        width = min(width, max(room.width() - 40, 480))
        height = height or max(self.heightForWidth(width), self.minimumSizeHint().height())
        self.resize(width, min(height, max(room.height() - 40, 400)))


def confirm(
    parent: QWidget, title: str, text: str, verb: str, then: Callable[[], object], *, danger: bool = False
) -> None:
    dialog = Dialog(parent, title, text, width=460)
    dialog.add_button(verb, dialog.accept, kind="danger" if danger else "primary")
    dialog.accepted.connect(then)
    dialog.open()


def show_text(parent: QWidget, title: str, text: str, note: str = "") -> None:
    """Raw text to read or copy, such as an error's details."""
    dialog = Dialog(parent, title, note, width=780, height=560, close="Close")
    view = TextEditor(title, text, code=True)
    view.setReadOnly(True)
    dialog.body.addWidget(view)
    dialog.add_button("Copy", lambda: QGuiApplication.clipboard().setText(text), kind="default", icon="copy")
    dialog.open()
