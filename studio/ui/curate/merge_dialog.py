"""Lessons side by side, with one editor for the lesson that takes their place."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout

from studio.actions.curating import CuratingPass, merged_draft
from studio.actions.lesson_table import LessonRow, TableScope
from studio.knowledge.paths import label_of
from studio.knowledge.prompt import estimate_tokens
from studio.text.invisible import reveal
from studio.ui.curate.evidence_pane import lesson_markdown
from studio.ui.knowledge.nodes import entry_label
from studio.ui.saving_dialog import SavingDialog
from studio.ui.shell import Shell
from studio.ui.widgets.cards import Card
from studio.ui.widgets.dialog import confirm
from studio.ui.widgets.labels import ElidedLabel, Label
from studio.ui.widgets.layout import STRETCH, ScrollPage, row
from studio.ui.widgets.markdown import MarkdownView
from studio.ui.widgets.text_editor import TextEditor

MOST_MERGED, _ABREAST = 12, 3


class MergeDialog(SavingDialog):
    def __init__(
        self, shell: Shell, scope: TableScope, lessons: Sequence[LessonRow], ticked: int = MOST_MERGED
    ) -> None:
        """Those after the first `ticked` are only offered."""
        about = "The text below takes the place of the first ticked lesson, and the others are removed."
        super().__init__(shell, "Merge lessons", about, "Merge", width=1080, height=700)
        self._curating, self._lessons = CuratingPass(self.workspace, scope), lessons
        self._ticks = [QCheckBox("Merge") for _ in lessons]
        self._editor, self._size = TextEditor("Merged lesson"), Label(role="small", tone="muted")
        self._offered = ""
        grid = QGridLayout()
        for at, (lesson, tick) in enumerate(zip(lessons, self._ticks, strict=True)):
            entry = lesson.latest
            tick.setAccessibleName(f"Merge {entry_label(entry)}")
            tick.setChecked(at < ticked)
            tick.toggled.connect(self._offer_text)
            where = ElidedLabel(f"{label_of(entry.path)} · {lesson.tokens:,} tokens", "small", "muted")
            title = [Label(reveal(entry_label(entry)), "strong", wrap=True)] * (
                entry.kind not in ("bullet", "item", "paragraph")
            )
            text = MarkdownView(lesson_markdown(entry.text, is_code=entry.literal), name=entry_label(entry))
            grid.addWidget(Card(row(where, STRETCH, tick), *title, text, STRETCH), at // _ABREAST, at % _ABREAST)
            grid.setColumnStretch(at % _ABREAST, 1)
        self.body.addWidget(ScrollPage(grid, margins=0), 3)
        self.body.addLayout(row(Label("Merged lesson", "strong"), STRETCH, self._size))
        self.body.addWidget(self._editor, 2)
        self._editor.textChanged.connect(self._show_size)
        self._offer_text()
        self._editor.setFocus()

    @property
    def chosen(self) -> list[LessonRow]:
        return [lesson for lesson, tick in zip(self._lessons, self._ticks, strict=True) if tick.isChecked()]

    def submit(self) -> None:
        self.save(partial(self._curating.merge, [lesson.key for lesson in self.chosen], self._editor.text()))

    def reject(self) -> None:
        if self._editor.text() == self._offered:
            super().reject()
        else:
            text = "What you typed has not been saved."
            confirm(self, "Discard your text?", text, "Discard", super().reject, danger=True)

    def _offer_text(self) -> None:
        if self.chosen and self._editor.text() == self._offered:
            self._offered = merged_draft([lesson.latest for lesson in self.chosen])
            self._editor.set_text(self._offered)
            self._editor.moveCursor(self._editor.textCursor().MoveOperation.End)
        self._show_size()

    def _show_size(self) -> None:
        before = sum(lesson.tokens for lesson in self.chosen)
        self._size.setText(f"{before:,} → {estimate_tokens(self._editor.text()):,} tokens")
