"""The files that a newcomer wrote, for the person who is asked to uphold the verdict on them."""

from functools import partial

from PySide6.QtWidgets import QVBoxLayout, QWidget

from studio.checks.code_evidence import CodeLine
from studio.lab.runs import Run, WorkFile
from studio.lab.work_files import MOST_FILES
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Hairline
from studio.ui.widgets.code_lines import CodeLines
from studio.ui.widgets.dialog import show_text
from studio.ui.widgets.labels import ElidedLabel, Glyph, Label
from studio.ui.widgets.layout import STRETCH, column, row
from studio.wording import counted

_FIRST_FILES, _FIRST_LINES, _LONGEST_LINE = 3, 12, 300


class WorkView(QWidget):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run = run
        self._files = column(spacing=4)
        rest = len(run.work_files) - _FIRST_FILES
        self._more = Button(f"Show {counted(rest, 'more file')}", self._show_rest, kind="link")
        said = "What it wrote" if run.work_files else "No files of its work were kept."
        said += f" (the first {MOST_FILES} files)" if run.more_work_files else ""
        title = Label(said, "strong" if run.work_files else "small", "text" if run.work_files else "muted")
        self.setLayout(column(Hairline(), column(title, self._files, self._more, margins=(12, 0, 12, 8), spacing=4)))
        self._more.setVisible(rest > 0)
        for file in run.work_files[:_FIRST_FILES]:
            self._files.addLayout(self._file(file))

    def _show_rest(self) -> None:
        self._more.hide()
        for file in self._run.work_files[_FIRST_FILES:]:
            self._files.addLayout(self._file(file))

    def _file(self, file: WorkFile) -> QVBoxLayout:
        title = row(
            Glyph("file", size=13), ElidedLabel(file.path, "code"), Label(file.remark, "small", "muted"), STRETCH
        )
        shown, lines = column(title, spacing=2), file.text.splitlines()
        if lines:
            whole = partial(show_text, self, file.path, file.text, f"Written by {self._run.worker_id}: {file.remark}.")
            words = f"Read all {len(lines):,} lines" if len(lines) > _FIRST_LINES else "Open"
            title.addWidget(Button(words, whole, kind="link"))
            first = enumerate(lines[:_FIRST_LINES], 1)
            shown.addWidget(CodeLines([CodeLine(at, line[:_LONGEST_LINE].expandtabs(4)) for at, line in first]))
        return shown
