"""The text of a prompt, with a band across it at each cut-off and what is lost greyed out below."""

from PySide6.QtGui import QTextCharFormat, QTextCursor, QTextFormat
from PySide6.QtWidgets import QTextEdit

from studio.ui.prompt.outline import Passage
from studio.ui.theme import color
from studio.ui.widgets.labels import qt_length
from studio.ui.widgets.text_editor import TextEditor


class PromptText(TextEditor):
    def __init__(self) -> None:
        super().__init__("Prompt text", code=True)
        self.setReadOnly(True)
        self._passages: tuple[Passage, ...] = ()

    def show_passages(self, passages: tuple[Passage, ...]) -> None:
        if passages == self._passages:
            return
        self._passages = passages
        pieces: list[tuple[str, str]] = []
        for passage in passages:
            pieces += [(passage.cut, "cut")] if passage.cut else []
            pieces += [(passage.text, "lost" if passage.cut else "")] if passage.text else []
        self.set_text("\n".join(text for text, _ in pieces))
        marks, start = [], 0
        for text, kind in pieces:
            end = start + qt_length(text)
            marks += [self._mark(start, end + (kind == "cut"), kind)] if kind else []
            start = end + 1
        self.setExtraSelections(marks)
        if marks and len(passages) == 2:  # With a single cut, that is what the person came to see.
            cursor = QTextCursor(self.document())
            cursor.setPosition(marks[0].cursor.selectionStart())
            self.setTextCursor(cursor)
            self.centerCursor()

    def _mark(self, start: int, end: int, kind: str) -> QTextEdit.ExtraSelection:
        style, cursor = QTextCharFormat(), QTextCursor(self.document())
        style.setForeground(color("text" if kind == "cut" else "faint"))
        if kind == "cut":
            style.setBackground(color("hidden"))
            style.setProperty(QTextFormat.Property.FullWidthSelection, True)
        cursor.setPosition(start)
        cursor.setPosition(min(end, self.document().characterCount() - 1), QTextCursor.MoveMode.KeepAnchor)
        mark = QTextEdit.ExtraSelection()
        mark.cursor, mark.format = cursor, style
        return mark
