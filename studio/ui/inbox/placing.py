"""Files a new lesson under another agent, document or heading."""

from dataclasses import dataclass, replace

from PySide6.QtWidgets import QComboBox, QWidget

from studio.errors import StudioError
from studio.knowledge.applying import apply
from studio.knowledge.change import Change, add_entry
from studio.knowledge.document import Document
from studio.knowledge.layouts.base import Agent, in_words, label_of
from studio.knowledge.lesson import read_lesson
from studio.review.intake import with_scaffold
from studio.ui.inbox.state import InboxState
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.layout import form
from studio.workspace import Snapshot
from studio.workspace.records import Proposal


@dataclass(frozen=True)
class _Spot:
    label: str
    path: str
    group: str


def _groups(document: Document) -> list[str]:
    if document.split == "json":
        return [group.name for group in document.groups if not group.holds_fields]
    return [group.name for group in document.groups if document.split in ("list", "h3")] or [""]


def _spots(snapshot: Snapshot, agent: Agent) -> list[_Spot]:
    spots = []
    for path in snapshot.writable(agent):
        try:
            document = snapshot.target(path)
        except StudioError:
            continue
        info = snapshot.info(snapshot.locate(path))
        for group in _groups(document):
            words = in_words(group) if document.split == "json" else group
            spots.append(_Spot(" › ".join(filter(None, (info.label if info else label_of(path), words))), path, group))
    return spots


def _placed(snapshot: Snapshot, change: Change, spot: _Spot) -> Change:
    document, text = snapshot.target(spot.path), change.after or ""
    if change.kind == "section" and document.split not in ("h2", "h3"):
        text = read_lesson(text).body.strip() or text
    elif change.kind == "bullet" and document.split != "list":
        text = text.partition(" ")[2]
    moved = with_scaffold(snapshot, add_entry(document, text, group=spot.group, reasoning=change.reasoning))
    first, routed = snapshot.route([moved])
    apply([*first, *routed], snapshot)
    return replace(moved, id=change.id, number=change.number, tie=change.tie)


class PlaceDialog(Dialog):
    def __init__(self, parent: QWidget, state: InboxState, proposal: Proposal, proposed: Change) -> None:
        super().__init__(parent, "Where should this lesson go?", width=500)
        self._state, self._proposal, self._proposed = state, proposal, proposed
        self._change = state.final(proposal, proposed)
        self._snapshot = state.session.snapshot
        self._spots: list[_Spot] = []
        self._agent, self._spot = QComboBox(), QComboBox()
        self._agent.addItems([agent.name for agent in self._snapshot.agents])
        if owner := self._snapshot.owner(self._change.path):
            self._agent.setCurrentIndex(self._snapshot.agents.index(owner))
        self._agent.currentIndexChanged.connect(self._load)
        self.body.addLayout(form(("Agent", self._agent), ("Place", self._spot)))
        self._button = self.add_button("Put it there", self._place)
        self._load()

    def _load(self) -> None:
        self._button.setEnabled(False)
        if self._snapshot.agents:
            snapshot, agent = self._snapshot, self._snapshot.agents[self._agent.currentIndex()]
            self._state.session.read("inbox.spots", lambda _: _spots(snapshot, agent), self._offer, self.show_error)

    def _offer(self, spots: list[_Spot]) -> None:
        self._spots = spots
        self._spot.clear()
        self._spot.addItems([spot.label for spot in spots])
        here = (self._change.path, self._change.group)
        self._spot.setCurrentIndex(next((at for at, spot in enumerate(spots) if (spot.path, spot.group) == here), 0))
        self._button.setEnabled(bool(spots))
        self.show_error("" if spots else "This agent has no document that takes new lessons.")

    def _place(self) -> None:
        snapshot, change, spot = self._snapshot, self._change, self._spots[self._spot.currentIndex()]
        self._state.session.read("inbox.place", lambda _: _placed(snapshot, change, spot), self._keep, self.show_error)

    def _keep(self, moved: Change) -> None:
        self._state.amend(self._proposal, [self._proposed], amended=moved)
        self.accept()
