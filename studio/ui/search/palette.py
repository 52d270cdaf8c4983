"""The palette: a field over the window, and results as you type."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QModelIndex, QObject, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget
from shiboken6 import isValid

from studio.ui.search.box import PROMPT
from studio.ui.search.index import SearchIndex
from studio.ui.search.results import ResultList
from studio.ui.search.rows import command_shelf, find_rows, finds_little
from studio.ui.shell import Shell
from studio.ui.theme import font
from studio.ui.widgets.cards import Hairline
from studio.ui.widgets.labels import ElidedLabel, Glyph
from studio.ui.widgets.layout import STRETCH, Pane, boxed, column, row
from studio.ui.widgets.row_list import Row

_STEPS: dict[int, int] = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1, Qt.Key.Key_PageDown: 7, Qt.Key.Key_PageUp: -7}
_WIDTH, _HEIGHT = 720, 520


class Palette(QWidget):
    """It covers the window, so that a click anywhere else closes it. A popup would be cut off from input methods."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell, self._session = shell, shell.session
        self._index: SearchIndex | None = None
        self._came_from: QWidget | None = None
        self._waiting = False  # Enter was pressed before the results for the last key had come.
        self.field = QLineEdit(placeholderText=PROMPT)
        self.field.setAccessibleName("Search")
        self.field.setProperty("bare", True)
        self.field.setFont(font("reading"))
        self.field.textChanged.connect(self._search)
        self.results = ResultList()
        self.results.clicked.connect(self._clicked)
        self._deleted = QCheckBox("Include deleted entries")
        self._deleted.setAccessibleName("Include deleted entries")
        self._deleted.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._deleted.toggled.connect(self._update)
        self._note = ElidedLabel(role="small", tone="muted")
        top = row(Glyph("search"), self.field, margins=(16, 13, 16, 13), spacing=10)
        foot = row(self._note, STRETCH, self._deleted, margins=(16, 8, 16, 8))
        pane = Pane(
            column(top, Hairline(), self.results, Hairline(), foot, spacing=0, grow=self.results), ground="popup"
        )
        self._panel = boxed(row(pane))
        self._panel.setAutoFillBackground(True)  # Or every keystroke would repaint the screen behind it too.
        self._panel.setParent(self)
        self._panel.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        for watched in (shell, self.field, self._deleted):
            watched.installEventFilter(self)
        self._session.closing.connect(self._forget)

    def open(self) -> None:
        if self._index is None:
            self._index = SearchIndex(self._session)
            self._index.grown.connect(self._search)
        if not self.isVisible():
            self._came_from = self._shell.focusWidget()
        self._commands = command_shelf(self._shell)
        self._fit()
        self.show()
        self.raise_()
        self.field.setFocus()
        self.field.selectAll()
        self._update()

    def dismiss(self) -> None:
        self._waiting = False
        if self._came_from is not None and isValid(self._came_from):
            self._came_from.setFocus()
        self.hide()

    def _forget(self) -> None:
        self.hide()
        if self._index:
            self._index.deleteLater()
        self._index = self._came_from = None
        self.field.clear()
        self.results.set_rows(())

    def _update(self) -> None:
        if self._index:
            self._index.update()
            if self._deleted.isChecked():
                self._index.update_deleted()
            self._search()

    def _search(self) -> None:
        if self._index is None or not self.isVisible():
            return
        query, shelves = self.field.text(), self._index.shelves
        shelves = shelves if self._deleted.isChecked() else replace(shelves, deleted=())
        find = partial(find_rows, self._shell, self._session.snapshot, query, self._commands, shelves)
        self._session.read("search", lambda _: find(), partial(self._show, query), owner=self)

    def _show(self, query: str, rows: list[Row]) -> None:
        is_new, self.results.query = query != self.results.query, query
        self.results.set_rows(rows)
        if is_new and rows:
            self.results.select(rows[1].key)
            self.results.scrollToTop()
        if self._index and finds_little(query, sum(each.key.startswith("entry ") for each in rows)):
            self._index.update_ranking()
        self._note.setText(self._status(bool(rows)))
        if self._waiting and self._index and (rows or not self._index.is_reading):
            self._waiting = False
            self._run(self.results.current())

    def _status(self, found: bool) -> str:
        if self._index and self._index.problem:
            return self._index.problem
        if self._index and self._index.is_reading:
            return "Reading the entries…"
        if self._index and self._index.is_digging:
            return "Looking through history…"
        return "↑ ↓ to choose · Enter to open · Esc to close" if found else "Nothing matches."

    def _clicked(self, index: QModelIndex) -> None:
        self._run(self.results.rows[index.row()])

    def _run(self, chosen: Row | None) -> None:
        if chosen and not chosen.heading:
            self.dismiss()
            chosen.value()

    def _fit(self) -> None:
        self.setGeometry((self._shell.centralWidget() or self._shell).geometry())
        width, height = min(_WIDTH, self.width() - 48), min(_HEIGHT, self.height() - 48)
        self._panel.setGeometry((self.width() - width) // 2, 6, width, height)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self._shell:
            if event.type() == QEvent.Type.Resize and self.isVisible():
                self._fit()
        elif event.type() == QEvent.Type.ShortcutOverride:
            event.accept()  # Or a key meant for the field could approve or commit behind it.
            return True
        elif event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            return self._press(event.key())
        return False

    def _press(self, key: int) -> bool:
        if key == Qt.Key.Key_Escape:
            self.dismiss()
        elif key in _STEPS:
            self.results.step(_STEPS[key])
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._waiting = self.results.query != self.field.text()
            if not self._waiting:
                self._run(self.results.current())
        elif key in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            (self._deleted if self.field.hasFocus() else self.field).setFocus(Qt.FocusReason.TabFocusReason)
        else:
            return False
        return True

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.dismiss()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(0, 0, 0, 70))
