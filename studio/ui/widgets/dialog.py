"""The frame of every dialog. Dialogs open without blocking, and delete themselves when they close."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import OptionalStrip
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import STRETCH, Pane, column, row
from studio.ui.widgets.text_editor import TextEditor

_COPIED_FOR = 2000  # Milliseconds.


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
        self.__needed = 0
        self.__main: Button | None = None
        self.__held = False
        self.__in_turn: tuple[QLineEdit, ...] = ()
        self.body = column(spacing=10)
        self.error = OptionalStrip()
        self.close_button = Button(close, self.reject)
        self.footer = row(STRETCH, self.close_button, margins=(20, 10, 20, 10))
        heading = [Label(title, "heading", wrap=True), *([Label(text, tone="muted", wrap=True)] if text else [])]
        page = column(*heading, 2, self.body, self.error, margins=(20, 18, 20, 16), grow=self.body)
        self.__bar = Pane(self.footer, edge="top")
        self.__frame = column(page, self.__bar, spacing=0, grow=page)
        self.setLayout(self.__frame)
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

    def add_closing_button(
        self, text: str, then: Callable[[], object], *, kind: str = "primary", icon: str = ""
    ) -> Button:
        def close_and_go_on() -> None:
            self.accept()
            then()

        return self.add_button(text, close_and_go_on, kind=kind, icon=icon)

    def add_copy_button(self, text: str, content: Callable[[], str]) -> Button:
        def copy() -> None:
            QGuiApplication.clipboard().setText(content())
            button.restyle(icon="check", tone="success")
            QTimer.singleShot(_COPIED_FOR, button, lambda: button.restyle(icon="copy", tone=""))

        button = self.add_button(text, copy, kind="default", icon="copy")
        return button

    def ask_in_turn(self, *fields: QLineEdit) -> None:
        """Enter in one of these goes on to the next that is empty, and only then presses the main button."""
        self.__in_turn = fields

    def hold(self) -> None:
        """Disable the main button while its work runs. An error enables it again."""
        self.__set_held(True)

    def show_error(self, error: BaseException | str) -> None:
        """Say what went wrong without closing, so that nothing typed is lost. An empty text clears it."""
        self.error.show_notice(str(error), "danger")
        if self.__held and str(error):
            self.__set_held(False)

    def open(self) -> None:
        # Taken out and put back, the buttons follow the fields in the tab order, and the first field gets the focus.
        if not self.__bar.isAncestorOf(self.focusWidget() or self):
            self.__bar.setParent(None)
            self.__frame.addWidget(self.__bar)
        if self.__main:
            self.__main.setDefault(False)
            self.__main.setDefault(True)
        super().open()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and (here := self.focusWidget()) in self.__in_turn:
            for field in self.__in_turn[self.__in_turn.index(here) + 1 :]:
                if not field.text():
                    field.setFocus()
                    return
        super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.__fit()
        super().showEvent(event)

    def event(self, event: QEvent) -> bool:
        # Qt would make room for an error or a longer sentence by flattening the fields.
        if event.type() == QEvent.Type.LayoutRequest and self.isVisible() and not self.__wanted[1]:
            self.__frame.activate()
            if self.__height_for(self.width()) != self.__needed:
                self.__fit(self.width())
        return super().event(event)

    def __set_held(self, held: bool) -> None:
        self.__held = held
        if self.__main:
            self.__main.setEnabled(not held)

    def __height_for(self, width: int) -> int:
        return max(self.heightForWidth(width), self.minimumSizeHint().height())

    def __fit(self, width: int = 0) -> None:
        window: QWidget = self
        while (parent := window.parentWidget()) is not None:
            window = parent
        width = width or min(self.__wanted[0], max(window.width() - 40, 480))
        self.__needed = self.__wanted[1] or self.__height_for(width)
        self.resize(width, min(self.__needed, max(window.height() - 40, 400)))


def confirm(
    parent: QWidget, title: str, text: str, verb: str, then: Callable[[], object], *, danger: bool = False
) -> None:
    dialog = Dialog(parent, title, text, width=460)
    dialog.add_closing_button(verb, then, kind="danger" if danger else "primary")
    dialog.open()


def show_text(parent: QWidget, title: str, text: str, note: str = "") -> None:
    """Raw text to read or copy, such as an error's details."""
    dialog = Dialog(parent, title, note, width=780, height=560, close="Close")
    view = TextEditor(title, text, code=True)
    view.setReadOnly(True)
    dialog.body.addWidget(view)
    dialog.add_copy_button("Copy", lambda: text)
    dialog.open()
