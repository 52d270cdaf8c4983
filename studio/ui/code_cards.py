"""The code that a lesson is about, as cards: beside the table, and on Health's findings."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QWidget

from studio.checks.code_evidence import CodeEvidence, CodeExcerpt, EvidenceReader
from studio.checks.finding import brief
from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.entry import Entry, Locator
from studio.text.encoding import decode
from studio.text.invisible import reveal
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card, Hairline
from studio.ui.widgets.code_lines import CodeLines
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.labels import ElidedLabel, Label
from studio.ui.widgets.layout import STRETCH, clear, column, laid_out_once, row
from studio.ui.widgets.text_editor import TextEditor
from studio.ui.wording import day_in_words
from studio.wording import counted

_LONGEST_LINK, _LONGEST_CLAIM, _BRIEF_HEIGHT = 44, 400, 240


def reader_of(shell: Shell) -> EvidenceReader:
    return shell.session.keep(EvidenceReader, shell.session.workspace)


def _end_of(text: str, length: int) -> str:
    return text if len(text) <= length else f"…{text[1 - length :]}"


def path_link(shell: Shell, path: str, line: int = 0) -> Button:
    text = _end_of(f"{path}:{line}" if line else path, _LONGEST_LINK)
    return Button(text, partial(open_file, shell, path, line), kind="link", tip=f"Open {path}")


def open_file(shell: Shell, path: str, line: int = 0) -> None:
    """In a viewer of our own, since the desktop might run what it was asked to open. A folder lists its files."""
    snapshot = shell.session.snapshot

    def read(_: Control) -> str:
        if path.endswith("/"):
            return "\n".join(snapshot.under(path.rstrip("/")))
        if (data := snapshot.read(path)) is None or "\0" in (text := decode(data)[0]):
            raise StudioError(f"{path} is not a text file in this workspace.")
        return text

    def show(text: str) -> None:
        dialog = Dialog(shell, path, width=900, height=640, close="Close")
        view = TextEditor("File", text, code=True)
        view.setReadOnly(True)
        dialog.body.addWidget(view)
        dialog.add_copy_button("Copy the path", lambda: path)
        dialog.open()
        if line:
            cursor = QTextCursor(view.document().findBlockByNumber(line - 1))
            cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
            view.setTextCursor(cursor)
            view.centerCursor()

    shell.session.read("curate.file", read, show)


class CodeCards(QWidget):
    arrived = Signal(object)
    """The CodeEvidence of the lesson that was last asked for."""

    def __init__(self, shell: Shell, *, is_brief: bool = False) -> None:
        """A brief one has one card, in a place that is reserved, so that nothing below it moves when that arrives."""
        super().__init__()
        self._shell, self._is_brief = shell, is_brief
        if is_brief:
            self.setFixedHeight(_BRIEF_HEIGHT)
        self.evidence: CodeEvidence | None = None
        self._about: object = None
        self._revision: str | None = None
        self._cards = column(spacing=10)
        self.setLayout(self._cards)
        self.hide()

    def show_for(self, lesson: Entry | Locator | None, line: int = 0) -> None:
        """After a commit the same lesson is read again, and what is shown stays meanwhile."""
        snapshot, reader = self._shell.session.snapshot, reader_of(self._shell)
        if (lesson, snapshot.revision) == (self._about, self._revision):
            return
        self._revision = snapshot.revision
        if lesson != self._about:
            self._about, self.evidence = lesson, None
            self.setVisible(self._is_brief and lesson is not None)
            self._say("Reading the code…" * self._is_brief)

        def read(_: Control) -> CodeEvidence:
            entry = snapshot.document(lesson.path).find(lesson) if isinstance(lesson, Locator) else lesson
            return reader.read(snapshot, entry, line) if entry else CodeEvidence()

        if lesson:
            done, failed = partial(self._show, lesson), partial(self._fail, lesson)
            self._shell.session.read(("code", id(self)), read, done, failed, owner=self)

    def _fail(self, lesson: object, error: StudioError) -> None:
        if lesson == self._about:
            self._say(f"The code could not be read. {error.message}")
            self.show()

    def _say(self, text: str) -> None:
        clear(self._cards)
        if text:
            self._cards.addWidget(Card(Label(text, tone="muted", wrap=True), STRETCH))

    def _show(self, lesson: object, evidence: CodeEvidence) -> None:
        if lesson != self._about or evidence == self.evidence:
            return
        self.evidence = evidence
        with laid_out_once(self):
            self._say("" if evidence.excerpts else "No code that this names was found, so judge it by its words.")
            if self._is_brief and evidence.claim:  # Elsewhere the lesson itself stands beside its code.
                claim = reveal(brief(evidence.claim.replace("`", "").replace("**", ""), _LONGEST_CLAIM))
                self._cards.insertWidget(0, ElidedLabel(f"It says: “{claim}”"))
            for excerpt in evidence.excerpts[: 1 if self._is_brief else None]:
                self._cards.addWidget(self._card(excerpt, is_dated=evidence.written is not None))
        self.show()
        self.arrived.emit(evidence)

    def _card(self, excerpt: CodeExcerpt, *, is_dated: bool) -> Card:
        if excerpt.commit:
            about = f"{day_in_words(excerpt.commit.date)} · {excerpt.commit.subject}"
        elif excerpt.is_change:
            about = "Not committed yet"
        elif excerpt.commits:
            about = f"The file has had {counted(excerpt.commits, 'change')} since this was written"
        else:
            about = "The file is as it was when this was written" if is_dated else ""
        title = "Deleted since" if excerpt.is_gone else "Since it was written" if excerpt.is_change else "Today"
        place: QWidget = ElidedLabel(excerpt.path, "small", "muted")
        if not excerpt.is_gone:
            line = next((line for line in excerpt.lines if line.sign or line.marks), excerpt.lines[0]).number
            place = Button(_end_of("/".join(excerpt.path.split("/")[-2:]), 28), kind="link", tip=f"Open {excerpt.path}")
            place.clicked.connect(lambda: open_file(self._shell, excerpt.path, line))
        notes = [ElidedLabel(about, "small", "muted")] if about else []
        heading = column(row(Label(title, "strong"), STRETCH, place), *notes, spacing=1, margins=(12, 8, 12, 8))
        return Card(
            heading, Hairline(), CodeLines(excerpt.lines, wraps=not self._is_brief), STRETCH, margins=0, spacing=0
        )
