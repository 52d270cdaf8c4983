"""The code that a task changed, file by file, as the model was given it."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QWidget

from studio.jobs import Control
from studio.knowledge.word_diff import DiffRow, diff_rows
from studio.learning.task_diff import sides_of
from studio.ui.session import Session
from studio.ui.widgets.cards import Card
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.diff_view import DiffView
from studio.ui.widgets.drop_downs import NarrowBox
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import row
from studio.wording import counted

Sides = tuple[str, str, Sequence[DiffRow]]


class CodeDiffDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, patches: Mapping[str, str], title: str = "The task's code diff"
    ) -> None:
        text = "Knowledge files, files that git ignores and secrets are left out."
        super().__init__(parent, title, text, width=1140, height=680, close="Close")
        self._session, self._patches = session, patches
        self._view = DiffView(max_height=None, code=True)
        files = NarrowBox("File")
        files.addItems(list(patches))
        files.currentTextChanged.connect(self._load)
        self.body.addLayout(row(files, Label(counted(len(patches), "file"), tone="muted"), grow=files))
        self.body.addWidget(Card(self._view, margins=0), 1)
        self._load(files.currentText())

    def _load(self, path: str) -> None:
        patch = self._patches[path]

        def work(_: Control) -> Sides:
            before, after = sides_of(patch)
            return before, after, diff_rows(before, after)

        self._session.read("teach.diff", work, self._show)

    def _show(self, sides: Sides) -> None:
        self._view.set_texts(sides[0], sides[1], rows=sides[2])
