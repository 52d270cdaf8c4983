"""A section's title, date, related files and text, as a form. What is left alone stays exactly as it was written."""

import re
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from studio.knowledge.lesson import read_lesson, rewrite_lesson
from studio.ui.knowledge.typed_text import TypedText
from studio.ui.session import Session
from studio.ui.widgets.focus import Area
from studio.ui.widgets.layout import column, form
from studio.ui.widgets.path_field import PathField
from studio.ui.widgets.text_editor import TextEditor

CAPTION_WIDTH = 84
_BETWEEN_PATHS = re.compile(r",\s*(?![^{]*\})(?![^(]*\))")
_QUOTED = re.compile(r"`([^`\s]+)`")


def _typed_form(related: str) -> str:
    """A plain list of paths is shown without its backticks."""
    parts = _BETWEEN_PATHS.split(
        ", ".join(line.strip("-* \r") for line in related.split("\n")) if "\n" in related else related
    )
    return ", ".join(found[1] if (found := _QUOTED.fullmatch(part)) else part for part in parts)


def _written_form(typed: str) -> str:
    parts = filter(None, map(str.strip, _BETWEEN_PATHS.split(typed)))
    return ", ".join(part if re.search(r"[`\s]", part) else f"`{part}`" for part in parts)


class LessonForm(Area):
    changed = Signal()

    def __init__(self, session: Session, draft: TypedText) -> None:
        super().__init__()
        self._title, self._added = QLineEdit(), QLineEdit()
        self._related = PathField(session, lambda path: not path.startswith(".studio/"), "Type part of a file's name")
        self._body = TextEditor("Text", placeholder="What to do and why, in two to four sentences.")
        self._added.setPlaceholderText("Year-month-day")
        self._added.setMaximumWidth(160)
        fields: list[tuple[str, QWidget]] = [("Title", self._title)]
        fields += [("Added", self._added)] if draft.asks_date else []
        fields += [("Related files", self._related)] if draft.asks_related else []
        self.setLayout(column(form(*fields, caption_width=CAPTION_WIDTH), self._body, spacing=10, grow=self._body))
        self.first_focus = self._title if draft.start.action == "add" else self._body
        self.set_text(draft.text)
        for field in (self._title, self._added, self._related, self._body):
            field.textChanged.connect(self.changed)

    def set_text(self, text: str) -> None:
        self._source, self._lesson = text, read_lesson(text)
        self._title.setText(self._lesson.title)
        self._added.setText(self._lesson.added)
        self._related.setText(_typed_form(self._lesson.related))
        self._body.set_text(self._lesson.body)
        for field in (self._title, self._related):
            field.setCursorPosition(0)

    def text(self) -> str:
        typed, related = self._related.text(), self._lesson.related
        lesson = replace(
            self._lesson,
            title=self._title.text(),
            added=self._added.text(),
            related=related if typed == _typed_form(related) else _written_form(typed),
            body=self._body.text(),
        )
        return rewrite_lesson(self._source, lesson)
