"""The code that a task changed, file by file, as the model was given it."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QWidget

from studio.jobs import Control
from studio.knowledge.layouts.base import folder_of, name_of
from studio.knowledge.word_diff import DiffRow, diff_rows
from studio.ui.session import Session
from studio.ui.widgets.cards import Card
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.diff_view import DiffView
from studio.ui.widgets.layout import row
from studio.ui.widgets.row_list import Row, RowList

Sides = tuple[str, str, Sequence[DiffRow]]


class CodeDiffDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, patches: Mapping[str, str]) -> None:
        text = "Knowledge files, files that git ignores and secrets are left out."
        super().__init__(parent, "The task's code diff", text, width=1140, height=680, close="Close")
        self._session, self._patches = session, patches
        self._view = DiffView(max_height=None, code=True)
        files = RowList("Changed files")
        files.setFixedWidth(230)
        card = Card(self._view, margins=0)
        self.body.addLayout(row(files, card, grow=card), 1)
        files.chosen.connect(self._load)
        files.set_rows(Row(path, name_of(path), folder_of(path)) for path in patches)

    def _load(self, chosen: Row | None) -> None:
        patch = self._patches[chosen.key] if chosen else ""

        def work(_: Control) -> Sides:
            from studio.learning.task_diff import sides_of

            before, after = sides_of(patch)
            return before, after, diff_rows(before, after)

        self._session.read("teach.diff", work, self._show)

    def _show(self, sides: Sides) -> None:
        self._view.set_texts(sides[0], sides[1], rows=sides[2])
