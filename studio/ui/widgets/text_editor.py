"""A plain text editor that gives back exactly what it was given, apart from what the person changed."""

import re

from PySide6.QtCore import QMimeData, QSize, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QKeySequence, QTextCharFormat, QTextCursor, QTextFormat
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy

from studio.text.invisible import INVISIBLE, visible_name
from studio.ui.theme import font
from studio.ui.widgets.find_bar import FindBar
from studio.ui.widgets.labels import qt_length

# Qt turns some of these into line breaks and hides the others, so each is held by a sign that remembers it.
_HELD = re.compile(f"({INVISIBLE.pattern}|[\ufdd0\ufdd1])")
_ORIGINAL = QTextFormat.Property.UserProperty + 1
_SIGN = "¤"
_TINT = QColor(255, 190, 0, 110)


class TextEditor(QPlainTextEdit):
    """Use `text` and `set_text`: Qt's `toPlainText` alters no-break spaces and line ends."""

    def __init__(self, name: str, text: str = "", *, placeholder: str = "", code: bool = False, lines: int = 0):
        """`lines` fixes the height; without it the editor takes the room that it is given."""
        super().__init__()
        self._lines = lines
        self._find_bar: FindBar | None = None
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        self.setFont(font("code" if code else "body"))
        self.setTabChangesFocus(True)
        self.setTabStopDistance(self.fontMetrics().horizontalAdvance(" ") * 4)
        if lines:
            self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.set_text(text)

    def set_text(self, text: str) -> None:
        self._line_end = "\r\n" if 0 < text.count("\n") == text.count("\r\n") else "\n"
        text = text.replace(self._line_end, "\n")
        was_blocked = self.blockSignals(True)
        self.setCurrentCharFormat(QTextCharFormat())
        if _HELD.search(text):
            self.clear()
            self._insert(QTextCursor(self.document()), text)
            self.document().clearUndoRedoStacks()
            self.moveCursor(QTextCursor.MoveOperation.Start)
        else:
            self.setPlainText(text)
        self.document().setModified(False)
        self.blockSignals(was_blocked)
        self.textChanged.emit()

    def text(self) -> str:
        return self._between(0, self.document().toRawText()).replace("\n", self._line_end)

    def _between(self, start: int, shown: str) -> str:
        """The true text of what is shown from position `start` on."""
        cursor = QTextCursor(self.document())
        position, counted = start, 0

        def original(found: re.Match[str]) -> str:
            nonlocal position, counted
            position += qt_length(shown[counted : found.end()])
            counted = found.end()
            cursor.setPosition(position)
            code = cursor.charFormat().property(_ORIGINAL)
            return _SIGN if code is None else chr(code)

        return re.sub(_SIGN, original, shown.replace("\u2029", "\n"))

    def _insert(self, cursor: QTextCursor, text: str) -> None:
        cursor.beginEditBlock()
        for index, piece in enumerate(_HELD.split(text)):
            style = QTextCharFormat()
            if index % 2 and piece not in "\xa0\u202f":
                style.setProperty(_ORIGINAL, ord(piece))
                style.setBackground(_TINT)
                style.setToolTip(visible_name(piece))
                piece = _SIGN
            cursor.insertText(piece, style)
        cursor.endEditBlock()

    def _open_find_bar(self) -> None:
        self._find_bar = self._find_bar or FindBar(self)
        self._find_bar.open()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = self.createStandardContextMenu()
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addSeparator()
        menu.addAction("Find…", QKeySequence(QKeySequence.StandardKey.Find), self._open_find_bar)
        menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Find):
            self._open_find_bar()
            return
        # Typing beside a sign would inherit its mark.
        beside_sign = self.currentCharFormat().hasProperty(_ORIGINAL) and event.text().isprintable()
        typed = event.text() if beside_sign else ""
        if event.matches(QKeySequence.StandardKey.InsertLineSeparator):
            typed = "\n"
        if typed and not self.isReadOnly() and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._insert(self.textCursor(), typed)
        else:
            super().keyPressEvent(event)

    def insertFromMimeData(self, source: QMimeData) -> None:
        self._insert(self.textCursor(), source.text().replace("\r\n", "\n"))
        self.ensureCursorVisible()

    def createMimeDataFromSelection(self) -> QMimeData:
        cursor = self.textCursor()
        data = QMimeData()
        data.setText(self._between(cursor.selectionStart(), cursor.selectedText()))
        return data

    def sizeHint(self) -> QSize:
        return QSize(300, self.fontMetrics().lineSpacing() * (self._lines or 8) + 20)

    def minimumSizeHint(self) -> QSize:
        return QSize(80, self.sizeHint().height() if self._lines else 48)
