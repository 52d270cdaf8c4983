"""A conversation from a file or the clipboard, and the corrections found in it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QCheckBox

from studio.actions.conversations import NewConversation, mark_handled
from studio.errors import StudioError
from studio.jobs import Job
from studio.learning.conversation_reading import pieces_to_read
from studio.learning.corrections import Conversation, Correction
from studio.learning.feedback import corrections_to_learn
from studio.learning.triggers import ConversationPiece, Trigger
from studio.ui.session import Session
from studio.ui.teach.conversation_file import choose_conversation, read_conversation
from studio.ui.teach.dialog_data import TeachData
from studio.ui.teach.pick_list import Pick, PickList
from studio.ui.teach.reading_cost import ReadingCost
from studio.ui.teach.tab import MARGINS, Tab
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import EmptyState
from studio.ui.widgets.drop_downs import AgentBox
from studio.ui.widgets.labels import ElidedLabel, Label
from studio.ui.widgets.layout import column, form, row
from studio.wording import counted

_INVITATION = "Find the corrections in a conversation"
_FORMS = (
    "Plain text, a JSON list of chat messages, or a coding tool's .jsonl transcript. You can also drop a file here."
)
_WHOLE = "Let the model read the whole conversation, and find the corrections itself"
_WHAT_IS_READ = "The model gets what you said, the agent's part in short, and the tool calls that failed."


class ConversationTab(Tab):
    name = "Conversation"

    def __init__(self, session: Session, teach_data: TeachData) -> None:
        super().__init__(session, teach_data)
        self._found: Conversation | None = None
        self._new: NewConversation | None = None
        self._reading: Job[Conversation] | None = None
        self._agents = AgentBox(teach_data.snapshot.agents, teach_data.chosen)
        self._source = ElidedLabel(tone="muted")
        choose = Button("Choose a file…", self._choose, icon="folder-open")
        sources = row(choose, Button("Paste", self._paste, icon="copy"), self._source, grow=self._source)
        self._list = PickList("Corrections")
        self._list.changed.connect(self.changed)
        self._empty = EmptyState("message-square", _INVITATION, _FORMS)
        self._notes = Label(role="small", tone="muted", wrap=True)
        self._whole = QCheckBox(_WHOLE)
        self._whole.setAccessibleName(_WHOLE)
        self._whole.toggled.connect(self._show_way)
        self._whole.hide()
        self._cost = ReadingCost(teach_data.token_budget)
        filling = column(self._list, self._empty)
        fields = form(("Agent", self._agents), ("Conversation", sources))
        self.setLayout(column(fields, self._whole, filling, self._cost, self._notes, margins=MARGINS, grow=filling))
        self._list.hide()
        self.setAcceptDrops(True)
        self.first_focus = choose

    def verb(self) -> str:
        if self._whole.isChecked():
            return "Read and learn"
        number = len(self._list.ticked())
        return f"Learn from {counted(number, 'correction')}" if number else "Learn"

    def cap(self) -> int:
        return self._cost.cap

    def triggers(self) -> Sequence[Trigger]:
        if self._whole.isChecked():
            return self._pieces()
        if self._found and (ticked := self._list.ticked()):
            return corrections_to_learn(self._agents.agent, self._found, ticked)
        raise StudioError("Tick what to learn from." if self._list.picks else "Choose or paste a conversation first.")

    def read(self, source: Path | bytes) -> None:
        work = partial(read_conversation, source)
        self._show(None)
        self._source.setText("Reading…")
        self.failed.emit("")
        self._reading = self.session.read(
            "teach.conversation", work, self._show, self._fail, title="Reading a conversation"
        )

    def show_new(self, new: NewConversation) -> None:
        self.leave()
        self._show(new.found)
        self._new = new
        self._whole.setChecked(False)

    def sent(self) -> None:
        if new := self._new:
            workspace = self.teach_data.workspace
            self.session.write("Noting the conversation", lambda _: mark_handled(workspace, [new]))

    def leave(self) -> None:
        if self._reading:
            self._reading.cancel()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()[:1]))

    def dropEvent(self, event: QDropEvent) -> None:
        self.read(Path(event.mimeData().urls()[0].toLocalFile()))

    def _choose(self) -> None:
        choose_conversation(self, self.read)

    def _paste(self) -> None:
        if text := QGuiApplication.clipboard().text().strip():
            self.read(text.encode(errors="replace"))
        else:
            self.failed.emit(StudioError("The clipboard holds no text. Copy the conversation first."))

    def _fail(self, error: StudioError) -> None:
        self._source.setText("")
        self.failed.emit(error)

    def _show(self, found: Conversation | None) -> None:
        self._found, self._new = found, None
        likely, others = (found.corrections, found.other_replies) if found else ((), ())
        picks = [*(_pick(each, True) for each in likely), *(_pick(each, False) for each in others)]
        caption = f"{counted(len(likely), 'correction')} found"
        caption += f", then {counted(len(others), 'other reply', 'other replies')} that you can tick" if others else ""
        self._list.show_picks(picks, caption)
        readable = bool(self.teach_data.model and self._pieces())
        self._whole.setVisible(readable)
        self._whole.setChecked(readable)
        self._show_way()
        self._source.setText(found.name if found else "")
        self._notes.setText(" · ".join(found.notes) if found else "")

    def _show_way(self) -> None:
        picking = bool(self._list.picks) and not self._whole.isChecked()
        self._list.setVisible(picking)
        self._empty.setVisible(not picking)
        if self._whole.isChecked():
            title, text = "Ready to read", _WHAT_IS_READ
        else:
            title, text = "Nobody corrected the agent here" if self._found else _INVITATION, _FORMS
        self._empty.title.setText(title)
        self._empty.text.setText(text)
        self._cost.show_pieces(self._pieces() if self._whole.isChecked() else ())
        self.changed.emit()

    def _pieces(self) -> list[ConversationPiece]:
        return pieces_to_read(self._agents.agent, self._found, self.teach_data.token_budget) if self._found else []


def _pick(correction: Correction, ticked: bool) -> Pick:
    after = f" · after “{correction.answer}”" if correction.answer else ""
    return Pick(correction, correction.said, (correction.place.capitalize() + after,), ticked)
