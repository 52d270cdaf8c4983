"""Files a new lesson under another agent, document or heading."""

from PySide6.QtWidgets import QWidget

from studio.knowledge.change import Change
from studio.learning.lesson_changes import relocated
from studio.learning.places import ranked_places
from studio.ui.inbox.state import InboxState
from studio.ui.widgets.agent_box import AgentBox
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.place_picker import PlacePicker
from studio.workspace.records import Proposal


class PlaceDialog(Dialog):
    def __init__(self, parent: QWidget, state: InboxState, proposal: Proposal, proposed: Change) -> None:
        super().__init__(parent, "Where should this lesson go?", width=500)
        self._state, self._proposal, self._proposed = state, proposal, proposed
        self._change = change = state.final(proposal, proposed)
        self._snapshot = snapshot = state.session.snapshot
        owner = snapshot.owner(change.path)
        self._picker = PlacePicker(
            state.session,
            AgentBox(snapshot.agents, owner.id if owner else ""),
            lambda agent: ranked_places(snapshot, agent, change.after or ""),
            (change.path, change.group),
        )
        self.body.addWidget(self._picker)
        self._picker.can_choose.connect(self.add_button("Put it there", self._place).setEnabled)
        self._picker.troubled.connect(self.show_error)
        self._picker.load()

    def _place(self) -> None:
        snapshot, change, place = self._snapshot, self._change, self._picker.place
        self._state.session.read(
            "inbox.place", lambda _: relocated(snapshot, change, place), self._keep, self.show_error
        )

    def _keep(self, moved: Change) -> None:
        self._state.amend(self._proposal, [self._proposed], amended=moved)
        self.accept()
