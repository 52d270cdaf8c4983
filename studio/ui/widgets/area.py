"""A group of controls that hands the keyboard to one of them."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget


class Area(QWidget):
    """Set `first_focus` rather than a focus proxy: Tab jumps to a proxy, past every control that precedes it."""

    first_focus: QWidget | None = None

    def setFocus(self, reason: Qt.FocusReason = Qt.FocusReason.OtherFocusReason, /) -> None:
        if self.first_focus is None:
            super().setFocus(reason)
        else:
            self.first_focus.setFocus(reason)
