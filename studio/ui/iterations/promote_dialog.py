"""Shows what an expert gains and loses before an iteration becomes current."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QLineEdit

from studio.actions.iterations import passed_over, promote
from studio.history import Difference
from studio.history.iterations import compare_iterations, explain
from studio.jobs import Control
from studio.knowledge.layouts.base import Agent
from studio.knowledge.layouts.expert import Iteration, Iterations
from studio.learning.trials.comparison import last_trial, promotion_warning
from studio.learning.trials.subjects import IterationsSubject
from studio.ui.commit_report import commit_and_report
from studio.ui.history.event_cards import EventCard, Told
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.cards import Card, OptionalStrip
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.labels import Chip
from studio.ui.widgets.layout import STRETCH, ScrollPage, form, row
from studio.ui.widgets.row_list import Row, RowList
from studio.wording import counted

_GROUPS = {"Loses": "danger", "Gains": "success", "Changes": "neutral"}


@dataclass(frozen=True)
class _Stakes:
    told: list[Told]
    warning: str
    trial: str


def _group(difference: Difference) -> str:
    return {"removed": "Loses", "added": "Gains"}.get(difference.kind, "Changes")


class PromoteDialog(Dialog):
    def __init__(self, shell: Shell, agent: Agent, iterations: Iterations, chosen: Iteration) -> None:
        current = iterations.current
        instead = f" in place of iteration {current.number}" if current and current != chosen else ""
        sealing = " That seals it, and the next change starts a new draft." if chosen.is_draft else ""
        text = f"The expert will use iteration {chosen.number}{instead}.{sealing} You can always go back."
        super().__init__(shell, f"Make iteration {chosen.number} current", text, width=920, height=580)
        self._shell, self._agent, self._chosen = shell, agent, chosen
        self._subject = IterationsSubject(agent, current.folder, chosen.folder) if instead and current else None
        self._counts = {name: Chip("", tone) for name, tone in _GROUPS.items()}
        self._trial = OptionalStrip()
        self.list = RowList("Gains and losses")
        self.list.chosen.connect(self._show_one)
        self._card = EventCard(shell)
        listed, shown = Card(self.list, margins=(0, 0, 0, 6)), ScrollPage(self._card, margins=0)
        listed.setFixedWidth(300)
        self.body.addLayout(row(*self._counts.values(), STRETCH, spacing=6))
        self.body.addWidget(self._trial)
        self.body.addLayout(row(listed, shown, spacing=12, grow=shown), 1)
        self._reason: QLineEdit | None = None
        if newer := passed_over(iterations, chosen):
            self._reason = QLineEdit(placeholderText=f"Why not iteration {newer.number}? History keeps your answer.")
            self._reason.textChanged.connect(lambda: self.show_error(""))
            self.body.addLayout(form(("Reason", self._reason)))
        self._confirm = self.add_button("Make current", self._promote)
        self._confirm.setEnabled(False)
        for widget in (*self._counts.values(), self._card):
            widget.hide()
        self.list.setFocus()
        self._load(current)

    def _load(self, current: Iteration | None) -> None:
        session, agent, chosen, subject = self._shell.session, self._agent, self._chosen, self._subject
        history, snapshot, workspace = session.history, session.snapshot, session.workspace

        def read(control: Control) -> _Stakes:
            differences = compare_iterations(snapshot, current, chosen)
            causes = explain(history, agent, differences, control.check)
            trial = last_trial(workspace, subject) if subject else None
            warning = promotion_warning(workspace, subject) if subject else ""
            return _Stakes(list(map(Told, differences, causes)), warning, trial.summary if trial else "")

        session.read("stakes", read, self._show, self.show_error)

    def _show(self, stakes: _Stakes) -> None:
        rows = []
        for name, chip in self._counts.items():
            group = [told for told in stakes.told if _group(told.difference) == name]
            entries = sum(told.difference.part == "entry" for told in group)
            chip.setText(f"{name} {counted(entries, 'entry', 'entries') if entries else 'no entry'}")
            chip.set_tone(_GROUPS[name] if entries else "neutral")
            chip.show()
            rows += [Row(name, name, heading=True)] if group else []
            for at, told in enumerate(group):
                where = told.difference.where
                rows.append(Row(f"{name} {at}", told.difference.label or where[-1], where[0], value=told))
        self.list.set_rows(rows or [Row("same", "They hold the same knowledge", heading=True)])
        if self._subject:
            tried = f"Tried: {stakes.trial}." if stakes.trial else "These two have not been tried against each other."
            tone, icon = ("warning", "") if stakes.warning else ("neutral", "flask-conical")
            self._trial.show_notice(stakes.warning or tried, tone, ("Try before and after", self._try), icon=icon)
        self._confirm.setEnabled(True)

    def _show_one(self, chosen: Row | None) -> None:
        if chosen:
            self._card.show_difference(chosen.value.difference, chosen.value.event, undoable=False)
        self._card.setVisible(chosen is not None)

    def _try(self) -> None:
        self.reject()
        self._shell.go("trials", Place(detail=self._subject))

    def _promote(self) -> None:
        folder, success = self._chosen.folder, f"Iteration {self._chosen.number} is now current."
        reason = self._reason.text().strip() if self._reason else ""
        if self._reason and not reason:
            self.show_error("Say why the expert should use an older iteration.")
            self._reason.setFocus()
            return
        self.accept()
        commit_and_report(self._shell, "Making it current", partial(promote, name=folder, reason=reason), success)
