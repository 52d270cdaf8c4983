"""A question, the answer that it got, and what a person has to say about it."""

from collections.abc import Sequence

from PySide6.QtCore import QTimer

from studio.errors import StudioError
from studio.knowledge.layouts.base import LessonPlace
from studio.learning.places import ranked_places
from studio.learning.triggers import Feedback, Trigger
from studio.ui.session import Session
from studio.ui.teach.dialog_data import TeachData
from studio.ui.teach.tab import MARGINS, Tab
from studio.ui.widgets.drop_downs import AgentBox, NarrowBox
from studio.ui.widgets.layout import form

_KINDS = {
    "explicit_feedback": "A correction, or something to remember",
    "self_correction": "It chose the wrong tool, or overlooked a fact",
    "new_pattern": "It should check one source against another",
}
_PAUSE_IN_TYPING = 300


class FeedbackTab(Tab):
    name = "Feedback"

    def __init__(self, session: Session, teach_data: TeachData) -> None:
        super().__init__(session, teach_data)
        self.agents = AgentBox(teach_data.snapshot.agents, teach_data.chosen)
        self._query = self.editor("Question", "What was it asked? Optional.", lines=2)
        self._response = self.editor("Answer", "What did it say? Optional.", lines=3)
        hint = (
            "What was wrong, or what should it remember?"
            if teach_data.model
            else "The lesson, as the agent should read it."
        )
        self._feedback = self.editor("Your feedback", hint)
        self._kind = NarrowBox("Kind")
        self._kind.set_choices(_KINDS)
        self._where = NarrowBox("Goes to")
        self._places: list[LessonPlace] = []
        layout = form(
            ("Agent", self.agents),
            ("Question", self._query),
            ("Answer", self._response),
            ("Your feedback", self._feedback),
            ("Kind", self._kind),
            *([] if teach_data.model else [("Goes to", self._where)]),
        )
        layout.setContentsMargins(*MARGINS)
        self.setLayout(layout)
        self.first_focus = self._query if teach_data.model else self._feedback
        if not teach_data.model:
            self._pause = QTimer(self, singleShot=True, interval=_PAUSE_IN_TYPING)
            self._pause.timeout.connect(self._match)
            self.changed.connect(self._pause.start)
            self.agents.currentIndexChanged.connect(self._start_over)
            self._start_over()

    def verb(self) -> str:
        return "Propose lessons" if self.teach_data.model else "Propose my words"

    def triggers(self) -> Sequence[Trigger]:
        if not self._feedback.text().strip():
            self._feedback.setFocus()
            raise StudioError("Say what was wrong, or what the agent should remember.")
        return [
            Feedback(
                kind="feedback",
                agent=self.agents.agent.id,
                feedback=self._feedback.text(),
                query=self._query.text(),
                response=self._response.text(),
                trigger=self._kind.currentData(),
                place=self._chosen_place(),
            )
        ]

    def _chosen_place(self) -> LessonPlace | None:
        """None leaves it to the job, which matches the final text even if the list has not caught up."""
        return self._places[self._where.currentIndex() - 1] if self._where.currentIndex() > 0 else None

    def _start_over(self) -> None:
        self._show_places([])
        self._match()

    def _match(self) -> None:
        snapshot, agent = self.teach_data.snapshot, self.agents.agent
        subject = f"{self._query.text()} {self._feedback.text()}"
        self.session.read("teach.places", lambda _: ranked_places(snapshot, agent, subject), self._show_places)

    def _show_places(self, places: list[LessonPlace]) -> None:
        chosen, self._places = self._chosen_place(), places
        self._where.clear()
        self._where.addItem(f"Best match: {places[0].label}" if places else "Best match")
        self._where.addItems([place.label + ("" if place.loaded else " (not in its prompt)") for place in places])
        self._where.setCurrentIndex(places.index(chosen) + 1 if chosen in places else 0)
