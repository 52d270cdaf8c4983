"""Files a new lesson under another agent, document or heading."""

from PySide6.QtWidgets import QComboBox, QWidget

from studio.knowledge.change import Change
from studio.learning.places import Place, ranked_places, relocated
from studio.ui.inbox.state import InboxState
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.layout import form
from studio.workspace.records import Proposal


class PlaceDialog(Dialog):
    def __init__(self, parent: QWidget, state: InboxState, proposal: Proposal, proposed: Change) -> None:
        super().__init__(parent, "Where should this lesson go?", width=500)
        self._state, self._proposal, self._proposed = state, proposal, proposed
        self._change = state.final(proposal, proposed)
        self._snapshot = state.session.snapshot
        self._places: list[Place] = []
        self._agent, self._choice = QComboBox(), QComboBox()
        self._agent.addItems([agent.name for agent in self._snapshot.agents])
        if owner := self._snapshot.owner(self._change.path):
            self._agent.setCurrentIndex(self._snapshot.agents.index(owner))
        self._agent.currentIndexChanged.connect(self._load)
        self.body.addLayout(form(("Agent", self._agent), ("Place", self._choice)))
        self._button = self.add_button("Put it there", self._place)
        self._load()

    def _load(self) -> None:
        self._button.setEnabled(False)
        if self._snapshot.agents:
            text = self._change.after or ""
            snapshot, agent = self._snapshot, self._snapshot.agents[self._agent.currentIndex()]
            read = self._state.session.read
            read("inbox.places", lambda _: ranked_places(snapshot, agent, text), self._offer, self.show_error)

    def _offer(self, places: list[Place]) -> None:
        self._places = places
        self._choice.clear()
        self._choice.addItems([place.label + ("" if place.loaded else " (never loaded)") for place in places])
        here = (self._change.path, self._change.group)
        self._choice.setCurrentIndex(
            next((at for at, place in enumerate(places) if (place.path, place.group) == here), 0)
        )
        self._button.setEnabled(bool(places))
        self.show_error("" if places else "This agent has no document that takes new lessons.")

    def _place(self) -> None:
        snapshot, change, place = self._snapshot, self._change, self._places[self._choice.currentIndex()]
        self._state.session.read(
            "inbox.place", lambda _: relocated(snapshot, change, place), self._keep, self.show_error
        )

    def _keep(self, moved: Change) -> None:
        self._state.amend(self._proposal, [self._proposed], amended=moved)
        self.accept()
