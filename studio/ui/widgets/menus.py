"""Menus that are made for one showing, and items whose text stays text."""

from collections.abc import Callable

from PySide6.QtCore import QPoint
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget


class PopupMenu(QMenu):
    """It deletes itself once it has been shown."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.aboutToHide.connect(self.deleteLater)


def under(button: QWidget) -> QPoint:
    return button.mapToGlobal(button.rect().bottomLeft())


def add_item(menu: QMenu, text: str, act: Callable[[], object], *, checked: bool | None = None) -> QAction:
    """For text from a workspace, in which Qt would take an ampersand for a mnemonic and a tab for a shortcut."""
    item = menu.addAction(text.replace("&", "&&").replace("\t", " "))
    item.triggered.connect(lambda: act())
    item.setCheckable(checked is not None)
    item.setChecked(bool(checked))
    return item
