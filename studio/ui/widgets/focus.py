"""Where the keyboard goes. Tab follows the layout, since Qt's order of creation is scrambled by cards used again."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QAbstractSpinBox, QComboBox, QLayout, QLineEdit, QTabBar, QWidget

_ONE_STOP = (QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QTabBar)


def _laid_out(layout: QLayout | None) -> Iterator[QWidget]:
    for item in map(layout.itemAt, range(layout.count())) if layout is not None else ():
        if item is not None:
            widget = item.widget()
            yield from _laid_out(item.layout()) if widget is None else [widget]


def _stops_in(parent: QWidget) -> Iterator[QWidget]:
    children = parent.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    by_position = sorted(children, key=lambda child: (child.y(), child.x()))
    for child in dict.fromkeys([*_laid_out(parent.layout()), *by_position]):
        if child.isVisible() and child.isEnabled() and not child.isWindow():
            if child.focusPolicy() & Qt.FocusPolicy.TabFocus and child.focusProxy() is None:
                yield child
            if not isinstance(child, _ONE_STOP):
                yield from _stops_in(child)


class InReadingOrder(QWidget):
    def __init__(self, layout: QLayout) -> None:
        super().__init__()
        self.setLayout(layout)

    def focusNextPrevChild(self, forward: bool) -> bool:
        stops = list(_stops_in(self))
        if (focused := self.focusWidget()) not in stops:
            return super().focusNextPrevChild(forward)
        following = stops[(stops.index(focused) + (1 if forward else -1)) % len(stops)]
        following.setFocus(Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason)
        return True


class Area(QWidget):
    """Set `first_focus` rather than a focus proxy: Tab jumps to a proxy, past every control that precedes it."""

    first_focus: QWidget | None = None

    def setFocus(self, reason: Qt.FocusReason = Qt.FocusReason.OtherFocusReason, /) -> None:
        if self.first_focus is None:
            super().setFocus(reason)
        else:
            self.first_focus.setFocus(reason)
