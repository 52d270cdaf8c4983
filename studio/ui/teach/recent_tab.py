"""The new conversations that the person's coding tools have saved for this workspace."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal

from studio.actions.conversations import (
    NewConversation,
    NewConversations,
    ReadConversations,
    allow_looking,
    mark_handled,
    new_conversations,
)
from studio.errors import StudioError
from studio.jobs import Job
from studio.learning.conversation_reading import pieces_to_read
from studio.learning.feedback import corrections_to_learn
from studio.learning.triggers import ConversationPiece, Trigger
from studio.ui.session import Session
from studio.ui.teach.dialog_data import TeachData
from studio.ui.teach.pick_list import Pick, PickList
from studio.ui.teach.reading_cost import ReadingCost
from studio.ui.teach.tab import MARGINS, Tab
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import EmptyState
from studio.ui.widgets.drop_downs import AgentBox
from studio.ui.widgets.labels import ElidedLabel
from studio.ui.widgets.layout import boxed, column, form, row
from studio.ui.wording import day_and_time
from studio.wording import counted

_CONSENT = (
    "Claude Code, Codex and Gemini CLI save their conversations on this computer. The studio can read those held in "
    "this workspace and list where you corrected the agent. Nothing goes to a model until you choose to learn from one."
)
_NONE = "Conversations with Claude Code, Codex or Gemini CLI in this workspace will be listed here."


class RecentTab(Tab):
    name = "Your tools"
    opened = Signal(object)
    """A NewConversation whose replies the person wants to pick one by one."""

    def __init__(self, session: Session, teach_data: TeachData) -> None:
        super().__init__(session, teach_data)
        self._looking: Job[NewConversations | None] | None = None
        agents = teach_data.snapshot.agents
        of_tools = [agent.id for agent in agents if agent.tool] or [teach_data.chosen]
        self._agents = AgentBox(agents, teach_data.chosen if teach_data.chosen in of_tools else of_tools[0])
        self._list = PickList("New conversations")
        self._list.changed.connect(self._ticks_changed)
        self._cost = ReadingCost(teach_data.token_budget)
        self._offer = EmptyState(
            "lock", "Learn from your conversations", _CONSENT, ("Look for conversations", partial(self._allow, True))
        )
        self._empty = EmptyState("message-square", "Looking…", _NONE)
        self._notes = ElidedLabel(role="small", tone="muted")
        self._stop = Button("Stop looking", partial(self._allow, False), kind="link")
        self._steps = boxed(row(Button("Pick single replies", self._open), Button("Dismiss all", self._dismiss)))
        self._listing = boxed(column(form(("Agent", self._agents)), self._list, self._cost, grow=self._list))
        filling = column(self._listing, self._offer, self._empty)
        foot = row(self._steps, self._notes, self._stop, grow=self._notes)
        self.setLayout(column(filling, foot, margins=MARGINS, grow=filling))
        for part in (self._listing, self._offer, self._steps, self._stop):
            part.hide()

    def activate(self) -> None:
        look = partial(new_conversations, self.teach_data.workspace, self.session.keep(ReadConversations))
        self._looking = self.session.read("teach.recent", look, self._show, self.failed.emit, owner=self)

    def leave(self) -> None:
        if self._looking:
            self._looking.cancel()

    def verb(self) -> str:
        if self.teach_data.model and (ticked := self._list.ticked()):
            return f"Learn from {counted(len(ticked), 'conversation')}"
        number = sum(len(each.found.corrections) for each in self._list.ticked())
        return f"Learn from {counted(number, 'correction')}" if number else "Learn"

    def cap(self) -> int:
        return self._cost.cap

    def triggers(self) -> Sequence[Trigger]:
        chosen, agent = [each.found for each in self._list.ticked()], self._agents.agent
        if self.teach_data.model and (pieces := self._pieces()):
            return pieces
        if triggers := [job for found in chosen for job in corrections_to_learn(agent, found, found.corrections)]:
            return triggers
        if self._list.picks:
            raise StudioError("Tick a conversation that has a correction, or pick single replies from one.")
        raise StudioError("There is no new conversation to learn from.")

    def sent(self) -> None:
        self._mark(self._list.ticked())

    def _pieces(self) -> list[ConversationPiece]:
        agent, budget = self._agents.agent, self.teach_data.token_budget
        return [piece for each in self._list.ticked() for piece in pieces_to_read(agent, each.found, budget)]

    def _ticks_changed(self) -> None:
        self._cost.show_pieces(self._pieces() if self.teach_data.model else ())
        self.changed.emit()

    def _mark(self, conversations: Sequence[NewConversation]) -> None:
        workspace = self.teach_data.workspace
        self.session.write("Noting the conversations", lambda _: mark_handled(workspace, conversations))

    def _dismiss(self) -> None:
        workspace, listed = self.teach_data.workspace, [pick.value for pick in self._list.picks]
        self.session.write("Dismissing", lambda _: mark_handled(workspace, listed), self._look_again, owner=self)

    def _allow(self, allowed: bool) -> None:
        workspace = self.teach_data.workspace
        self.session.write("Saving consent", lambda _: allow_looking(workspace, allowed), self._look_again, owner=self)

    def _look_again(self, _: None) -> None:
        self.failed.emit("")
        self.activate()

    def _open(self) -> None:
        self.opened.emit(self._list.picks[max(self._list.view.currentRow(), 0)].value)

    def _show(self, new: NewConversations | None) -> None:
        picks = [_pick(each, bool(self.teach_data.model)) for each in new.listed] if new else []
        older = f". {counted(new.older, 'older one')} will follow these" if new and new.older else ""
        self._list.show_picks(picks, counted(len(picks), "new conversation") + older)
        self._list.view.setCurrentRow(0)
        self._ticks_changed()
        self._empty.title.setText("No new conversations")
        self._notes.setText(" ".join(new.problems) if new else "")
        self._offer.setVisible(new is None)
        self._stop.setVisible(new is not None)
        self._empty.setVisible(new is not None and not picks)
        self._listing.setVisible(bool(picks))
        self._steps.setVisible(bool(picks))


def _pick(new: NewConversation, has_model: bool) -> Pick:
    corrections, saved = new.found.corrections, day_and_time(new.saved.saved.astimezone())
    number = counted(len(corrections), "correction") if corrections else "no correction found"
    details = (f"{new.saved.tool} · {saved} · {number}", *(f"“{each.said}”" for each in corrections))
    return Pick(new, new.found.first_request, details, bool(corrections or (has_model and new.found.other_replies)))
