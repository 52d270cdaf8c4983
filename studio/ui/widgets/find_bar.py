"""Find, across the top of a text editor."""

from bisect import bisect_left

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QTextEdit

from studio.ui.theme import color
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import Pane, row

_HEIGHT, _MOST_MATCHES = 40, 2000


class FindBar(Pane):
    def __init__(self, editor: QPlainTextEdit) -> None:
        self._editor = editor
        self._matches: list[QTextCursor] = []
        self._words, self._count = QLineEdit(placeholderText="Find"), Label(role="small", tone="muted")
        self._words.setAccessibleName("Find")
        buttons = (
            Button(on_click=lambda: self._go(-1), icon="chevron-up", kind="quiet", tip="Previous match"),
            Button(on_click=lambda: self._go(1), icon="chevron-down", kind="quiet", tip="Next match"),
            Button(on_click=self._close, icon="x", kind="quiet", tip="Close Find"),
        )
        super().__init__(row(self._words, self._count, *buttons, spacing=4, margins=(0, 2, 0, 6), grow=self._words))
        self.setParent(editor)
        editor.installEventFilter(self)
        editor.textChanged.connect(self._mark)
        self._words.textChanged.connect(lambda: self._go(0))

    def open(self) -> None:
        selected = self._editor.textCursor().selectedText()
        self._editor.setViewportMargins(0, _HEIGHT, 0, 0)
        self._fit()
        self.show()
        if selected and selected.isprintable():
            self._words.setText(selected)
        self._words.setFocus()
        self._words.selectAll()
        self._mark()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit()
        is_escape = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape
        if is_escape and event.type() == QEvent.Type.KeyPress and self.isVisible():
            self._close()
            return True
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """What the field does not use stops here, or the editor would take it as typing."""
        if event.key() == Qt.Key.Key_Escape:
            self._close()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F3):
            self._go(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        elif event.matches(QKeySequence.StandardKey.Find):
            self._words.selectAll()

    def _fit(self) -> None:
        area = self._editor.contentsRect()
        self.setGeometry(area.x(), area.y(), area.width(), _HEIGHT)

    def _close(self) -> None:
        self._editor.setFocus()
        self.hide()
        self._editor.setViewportMargins(0, 0, 0, 0)
        self._mark()

    def _mark(self) -> None:
        document, words = self._editor.document(), "" if self.isHidden() else self._words.text()
        self._matches, found = [], QTextCursor(document)
        while words and len(self._matches) < _MOST_MATCHES and not (found := document.find(words, found)).isNull():
            self._matches.append(found)
        tint, selections = QTextCharFormat(), []
        tint.setBackground(color("hidden"))
        for match in self._matches:
            selections.append(selection := QTextEdit.ExtraSelection())
            selection.cursor, selection.format = match, tint
        self._editor.setExtraSelections(selections)
        self._count.setText("No match" if words and not self._matches else "")

    def _go(self, direction: int) -> None:
        """With no direction, the match at the cursor stays the one while its words are being typed."""
        self._mark()
        if self._matches:
            starts, cursor = [match.selectionStart() for match in self._matches], self._editor.textCursor()
            at = bisect_left(starts, cursor.selectionStart() + (direction > 0 and cursor.hasSelection()))
            at = (at - (direction < 0)) % len(starts)
            self._editor.setTextCursor(self._matches[at])
            self._count.setText(f"{at + 1:,} of {len(starts):,}{'+' * (len(starts) == _MOST_MATCHES)}")
