"""The switch between Knowledge's two views."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.layout import row


class ViewSwitch(QWidget):
    def __init__(self, shell: Shell, *, is_table: bool, place: Callable[[], Place]) -> None:
        """`place` is what the person is looking at, which the other view then shows."""
        super().__init__()
        tree = Button("Tree", lambda: shell.go("knowledge", place()), kind="quiet" if is_table else "checked")
        table = Button("Table", lambda: shell.go("curate", place()), kind="checked" if is_table else "quiet")
        self.setLayout(row(tree, table, spacing=2))
