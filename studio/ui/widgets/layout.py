"""Rows, columns, panes and scrolling pages with the window's spacing."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from studio.ui.widgets.labels import Label

STRETCH = None
Item = QWidget | QLayout | int | None
"""A number is a gap in pixels, and STRETCH takes the spare room."""
Margins = int | tuple[int, int, int, int]

PAGE_MARGINS = (22, 18, 22, 18)
FORM_PAGE_WIDTH = 804
LIST_WIDTH = 284
_NARROW_LIST_WIDTH = 244
_ROOMY_WINDOW = 1176


def row(*items: Item, spacing: int = 8, margins: Margins = 0, grow: Item = None) -> QHBoxLayout:
    """`grow` names the item that takes the spare room."""
    layout = QHBoxLayout()
    _fill(layout, items, spacing, margins, grow)
    return layout


def column(*items: Item, spacing: int = 8, margins: Margins = 0, grow: Item = None) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, items, spacing, margins, grow)
    return layout


def _fill(layout: QBoxLayout, items: tuple[Item, ...], spacing: int, margins: Margins, grow: Item) -> None:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item, int(item is grow))
        else:
            layout.addWidget(item, int(item is grow))


def form(*fields: tuple[str, QWidget | QLayout], caption_width: int = 0) -> QFormLayout:
    """Captions beside their fields. A caption also becomes its field's accessible name."""
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setHorizontalSpacing(16)
    layout.setVerticalSpacing(10)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for caption, field in fields:
        if isinstance(field, QWidget) and not field.accessibleName():
            field.setAccessibleName(caption)
        label = Label(caption, tone="muted")
        label.setFixedHeight(30)
        label.setMinimumWidth(max(label.sizeHint().width(), caption_width))
        layout.addRow(label, field)
    return layout


def boxed(layout: QLayout) -> QWidget:
    """A layout as a widget, to show or hide it as one."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


@contextmanager
def laid_out_once(widget: QWidget) -> Iterator[None]:
    """Otherwise Qt lays a visible widget out again for each of its parts that is shown."""
    layout = widget.layout() or QVBoxLayout()
    layout.setEnabled(False)
    try:
        yield
    finally:
        layout.setEnabled(True)
        layout.invalidate()


def clear(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()
        elif (inner := item.layout()) is not None:
            clear(inner)


class Pane(QFrame):
    """A flat area, such as the list beside a page or the bar under it. `edge` is the side that has a hairline."""

    def __init__(self, layout: QLayout | None = None, *, edge: str = "", ground: str = "surface", width: int = 0):
        super().__init__()
        self.setProperty("pane", ground)
        self.setProperty("edge", edge)
        if layout is not None:
            self.setLayout(layout)
        if width:
            self.setFixedWidth(width)


class ListPane(Pane):
    """The list at the left of a screen. It is narrower in a small window."""

    def __init__(self, layout: QLayout) -> None:
        super().__init__(layout, edge="right", width=LIST_WIDTH)
        self._follows_window = False

    def showEvent(self, event: QShowEvent) -> None:
        if not self._follows_window:
            self._follows_window = True
            self.window().windowHandle().widthChanged.connect(self._fit)
            self._fit(self.window().width())

    def _fit(self, window_width: int) -> None:
        self.setFixedWidth(LIST_WIDTH if window_width >= _ROOMY_WINDOW else _NARROW_LIST_WIDTH)


class ScrollPage(QScrollArea):
    """A column that scrolls, with its content kept at the top. Add to `body`."""

    def __init__(self, *items: Item, spacing: int = 12, margins: Margins = PAGE_MARGINS, widest: int = 0) -> None:
        """Limit the width with `widest`. A limit on an item would have its wrapped text measured too wide."""
        super().__init__()
        self.body = column(*items, spacing=spacing)
        page = boxed(column(self.body, STRETCH, spacing=0, margins=margins))
        page.setObjectName("page")
        page.setMaximumWidth(widest or page.maximumWidth())
        self.setWidget(page)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
