"""Two drop-down lists that choose where a lesson goes: an agent, and a place among its documents."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QComboBox, QWidget

from studio.knowledge.layouts.base import Agent, LessonPlace
from studio.learning.places import open_documents, places_in
from studio.ui.session import Session
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.drop_downs import AgentBox
from studio.ui.widgets.layout import form
from studio.workspace import Snapshot


class PlacePicker(QWidget):
    def __init__(
        self,
        session: Session,
        agents: AgentBox,
        find: Callable[[Agent], Sequence[LessonPlace]],
        preferred: tuple[str, str] | None = None,
    ) -> None:
        """`find` runs on a worker. `preferred` is a path and a group."""
        super().__init__()
        self._session, self._agents, self._find, self._preferred = session, agents, find, preferred
        self._places: Sequence[LessonPlace] = ()
        self._choice = QComboBox()
        self.setLayout(form(("Agent", agents), ("Place", self._choice)))
        self.setFocusProxy(self._choice)

    def add_to(self, dialog: Dialog, button: Button) -> None:
        """The dialog shows its errors. `button` works only while there is a place."""
        self._dialog, self._button = dialog, button
        dialog.body.addWidget(self)
        self._agents.currentIndexChanged.connect(self._load)
        self._load()

    @property
    def place(self) -> LessonPlace:
        return self._places[self._choice.currentIndex()]

    def _load(self) -> None:
        find, agent = self._find, self._agents.agent
        self._button.setEnabled(False)
        self._session.read("places", lambda _: find(agent), self._offer, self._dialog.show_error, owner=self)

    def _offer(self, places: Sequence[LessonPlace]) -> None:
        self._places = places
        self._choice.clear()
        self._choice.addItems([place.label + ("" if place.loaded else " (may not be loaded)") for place in places])
        matches = (at for at, place in enumerate(places) if (place.path, place.group) == self._preferred)
        self._choice.setCurrentIndex(next(matches, 0))
        self._button.setEnabled(bool(places))
        self._dialog.show_error("" if places else "This agent has no document that takes new lessons.")


def picker_for_a_move(session: Session, snapshot: Snapshot, agent_id: str) -> PlacePicker:
    """A lesson moves only to a list or a file that is there already."""

    def find(agent: Agent) -> list[LessonPlace]:
        places = places_in(snapshot, agent, open_documents(snapshot, agent))
        return [place for place in places if place.kind == "entry"]

    return PlacePicker(session, AgentBox(snapshot.agents, agent_id), find)
