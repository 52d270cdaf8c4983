"""A proposal as the files would change, for those who want to see them raw."""

from PySide6.QtWidgets import QWidget

from studio.jobs import Control
from studio.knowledge.word_diff import DiffRow, diff_rows
from studio.ui.inbox.state import InboxState
from studio.ui.widgets.cards import Card, Hairline
from studio.ui.widgets.diff_view import DiffView
from studio.ui.widgets.drop_downs import NarrowBox
from studio.ui.widgets.labels import ElidedLabel, plain_tooltip
from studio.ui.widgets.layout import column, row
from studio.workspace.records import Proposal

_File = tuple[str, str, str, tuple[DiffRow, ...]]


class WholeFiles(QWidget):
    def __init__(self, state: InboxState) -> None:
        super().__init__()
        self._state, self._session = state, state.session
        self._files: list[_File] = []
        self._ready = False
        self._caveat = ""
        self._choice = NarrowBox("File", 24)
        self._choice.activated.connect(self._show_file)
        self._note = ElidedLabel(role="small", tone="muted")
        self._diff = DiffView(max_height=None, code=True)
        self._diff.setAccessibleName("Whole file")
        heading = row(self._choice, self._note, margins=(10, 8, 12, 8), spacing=12, grow=self._choice)
        self.setLayout(column(Card(heading, Hairline(), self._diff, margins=0, spacing=0), margins=(22, 0, 22, 16)))
        self.setFocusProxy(self._diff)

    def show_proposal(self, proposal: Proposal, prefer: str) -> None:
        """`prefer` is the file to show first."""
        inbox, snapshot, pending = self._state.inbox, self._session.snapshot, self._state.pending
        rejected = any(self._state.verdict(proposal, change).state == "rejected" for change in proposal.changes)
        self._caveat = ", without what you rejected" if rejected else ""

        def load(_: Control) -> tuple[list[_File], str]:
            review = inbox.review(proposal, snapshot, pending, warnings=False)
            files = [(path, old, new, diff_rows(old, new)) for path, old, new in review.whole_files()]
            return files, review.after.locate(prefer)

        self._session.read("inbox.files", load, self._loaded)

    def _loaded(self, result: tuple[list[_File], str]) -> None:
        files, prefer = result
        paths = [file[0] for file in files]
        if paths != [file[0] for file in self._files] or not paths:
            self._choice.clear()
            self._choice.addItems(paths)
            self._choice.setCurrentIndex(paths.index(prefer) if prefer in paths else 0)
        self._files, self._ready = files, bool(prefer)
        self._show_file()

    def _show_file(self) -> None:
        place = self._choice.currentIndex()
        path, old, new, rows = self._files[place] if self._files else ("", "", "", ())
        if (old, new) != (self._diff.before, self._diff.after):
            self._diff.set_texts(old, new, rows=rows)
        self._choice.setToolTip(plain_tooltip(path))
        count = f"File {place + 1} of {len(self._files)}{self._caveat}"
        self._note.setText(count if self._files else "No file would change" if self._ready else "Reading…")
