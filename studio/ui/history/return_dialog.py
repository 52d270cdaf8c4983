"""Asks which agent to return, and to when."""

from datetime import date, timedelta
from functools import partial

from PySide6.QtCore import QDate

from studio.actions.undoing import return_agent
from studio.history import Commit
from studio.ui.history.event_cards import offer_review
from studio.ui.shell import Shell
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.drop_downs import AgentBox, ChoiceBox, DayField
from studio.ui.widgets.layout import form, row
from studio.ui.wording import day_and_time
from studio.workspace.records import Proposal

_ABOUT = (
    "What the agent has learned since is taken out, and what it has lost comes back. "
    "You get one proposal in the Inbox, and nothing changes until you approve it."
)


class ReturnDialog(Dialog):
    def __init__(self, shell: Shell, agent_id: str, commit: Commit | None = None) -> None:
        super().__init__(shell, "Return an agent to an earlier point", _ABOUT, width=560)
        self._shell = shell
        self._agents = AgentBox(shell.session.snapshot.agents, agent_id)
        self._point = ChoiceBox("Return to")
        if commit:
            self._point.addItem(f"Just after the chosen change, {day_and_time(commit.date)}", commit.id)
        if commit and commit.parents:
            self._point.addItem("Just before it", commit.parents[0])
        self._point.addItem("The end of a day", "")
        self._day = DayField(date.today() - timedelta(1))
        self._day.setAccessibleName("Day")
        self._day.setMaximumDate(QDate.currentDate())
        if commit:
            self._day.hide()
        self._point.currentIndexChanged.connect(lambda: self._day.setVisible(not self._point.currentData()))
        self.body.addLayout(form(("Agent", self._agents), ("Return to", row(self._point, self._day, grow=self._point))))
        self.add_button("Add to the Inbox", self._propose)

    def _propose(self) -> None:
        point = self._point.currentData() or self._day.day.isoformat()
        work = partial(return_agent, self._shell.session.history, self._agents.agent.id, point)
        self.hold()
        self._shell.session.write("Working out the way back", lambda _: work(), self._filed, self.show_error)

    def _filed(self, proposal: Proposal) -> None:
        offer_review(self._shell, proposal)
        self.accept()
