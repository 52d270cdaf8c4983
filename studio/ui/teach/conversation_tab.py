"""A conversation from a file or the clipboard, and the corrections found in it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication

from studio.actions.conversations import READ_IN_A_PROCESS, NewConversation, mark_handled
from studio.child_process import run_in_process
from studio.errors import StudioError
from studio.jobs import Control, Job
from studio.learning.corrections import Conversation, Correction, find_corrections
from studio.learning.feedback import corrections_to_learn
from studio.learning.triggers import Trigger
from studio.ui.session import Session
from studio.ui.teach.dialog_data import TeachData
from studio.ui.teach.pick_list import Pick, PickList
from studio.ui.teach.tab import MARGINS, Tab
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import EmptyState
from studio.ui.widgets.drop_downs import AgentBox
from studio.ui.widgets.file_chooser import choose_path
from studio.ui.widgets.labels import ElidedLabel, Label
from studio.ui.widgets.layout import column, form, row
from studio.wording import counted

_INVITATION = "Find the corrections in a conversation"
_FORMS = (
    "Plain text, a JSON list of chat messages, or a coding tool's .jsonl transcript. You can also drop a file here."
)
_TYPES = "Conversations (*.jsonl *.json *.txt *.md *.log);;All files (*)"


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
        filling = column(self._list, self._empty)
        fields = form(("Agent", self._agents), ("Conversation", sources))
        self.setLayout(column(fields, filling, self._notes, margins=MARGINS, grow=filling))
        self._list.hide()
        self.setAcceptDrops(True)
        self.first_focus = choose

    def verb(self) -> str:
        number = len(self._list.ticked())
        return f"Learn from {counted(number, 'correction')}" if number else "Learn"

    def triggers(self) -> Sequence[Trigger]:
        if self._found and (ticked := self._list.ticked()):
            return corrections_to_learn(self._agents.agent, self._found, ticked)
        raise StudioError("Tick what to learn from." if self._list.picks else "Choose or paste a conversation first.")

    def read(self, source: Path | bytes) -> None:
        def work(control: Control) -> Conversation:
            large = isinstance(source, Path) and source.is_file() and source.stat().st_size > READ_IN_A_PROCESS
            find = partial(find_corrections, source)
            return run_in_process(control, find) if large else find(control)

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
        choose_path(self, "file", "Choose a conversation", lambda name: self.read(Path(name)), types=_TYPES)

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
        self._list.setVisible(bool(picks))
        self._empty.setVisible(not picks)
        self._empty.title.setText("Nobody corrected the agent here" if found else _INVITATION)
        self._source.setText(found.name if found else "")
        self._notes.setText(" · ".join(found.notes) if found else "")


def _pick(correction: Correction, ticked: bool) -> Pick:
    after = f" · after “{correction.answer}”" if correction.answer else ""
    return Pick(correction, correction.said, (correction.place.capitalize() + after,), ticked)
