"""A list of things to tick, each with a title and a few lines of detail."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import ElidedLabel, paint_line, plain_tooltip
from studio.ui.widgets.layout import column, row
from studio.ui.widgets.row_list import Index

_LINE, _PADDING, _BOX = 18, 7, 32
_MOST_LINES = 4


@dataclass(frozen=True)
class Pick:
    value: Any
    title: str
    details: tuple[str, ...] = ()
    ticked: bool = True

    @property
    def lines(self) -> tuple[str, ...]:
        details = tuple(filter(None, self.details))
        more = len(details) - _MOST_LINES + 1
        return (self.title, *(details if more < 2 else (*details[: _MOST_LINES - 1], f"and {more} more")))


class _Painter(QStyledItemDelegate):
    picks: Sequence[Pick] = ()

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 2 * _PADDING + _LINE * len(self.picks[index.row()].lines))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        area = option.rect.adjusted(_BOX, _PADDING, -10, 0)
        painter.save()
        for at, text in enumerate(self.picks[index.row()].lines):
            line = QRect(area.x(), area.y() + at * _LINE, area.width(), _LINE)
            paint_line(painter, line, text, "small" if at else "button", "muted" if at else "text")
        painter.restore()


class PickList(QWidget):
    changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.view = QListWidget()
        self.view.setAccessibleName(name)
        self.view.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._painter = _Painter(self.view)
        self.view.setItemDelegate(self._painter)
        self.view.itemChanged.connect(self.changed)
        self.view.itemDoubleClicked.connect(lambda item: item.setCheckState(_state(not _is_ticked(item))))
        self.caption = ElidedLabel(role="small", tone="muted")
        self._links = [
            Button("Select all", lambda: self._tick_all(True), kind="link"),
            Button("Select none", lambda: self._tick_all(False), kind="link"),
        ]
        self.setLayout(column(row(self.caption, *self._links, grow=self.caption), self.view, spacing=4, grow=self.view))
        self.show_picks([])

    @property
    def picks(self) -> Sequence[Pick]:
        return self._painter.picks

    def show_picks(self, picks: Sequence[Pick], caption: str = "") -> None:
        self.view.clear()
        self._painter.picks = picks
        for pick in picks:
            item = QListWidgetItem()
            item.setCheckState(_state(pick.ticked))
            item.setData(Qt.ItemDataRole.AccessibleTextRole, ". ".join(pick.lines))
            item.setToolTip(plain_tooltip("\n".join((pick.title, *pick.details))))
            self.view.addItem(item)
        self.caption.setText(caption)
        for link in self._links:
            link.setVisible(len(picks) > 1)
        self.changed.emit()

    def ticked(self) -> list[Any]:
        return [pick.value for at, pick in enumerate(self.picks) if _is_ticked(self.view.item(at))]

    def _tick_all(self, ticked: bool) -> None:
        self.view.blockSignals(True)
        for at in range(self.view.count()):
            self.view.item(at).setCheckState(_state(ticked))
        self.view.blockSignals(False)
        self.changed.emit()


def _state(ticked: bool) -> Qt.CheckState:
    return Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked


def _is_ticked(item: QListWidgetItem) -> bool:
    return item.checkState() == Qt.CheckState.Checked
