"""Picks benchmark queries to keep as cases."""

from collections.abc import Sequence
from functools import partial

from studio.actions.trials import Importable, importable, save_cases
from studio.knowledge.layouts.base import Agent
from studio.ui.shell import Shell
from studio.ui.teach.pick_list import Pick, PickList
from studio.ui.widgets.agent_box import AgentBox
from studio.ui.widgets.cards import Strip
from studio.ui.widgets.layout import form
from studio.ui.widgets.saving_dialog import SavingDialog
from studio.wording import counted

_INTRO = "Where a result lists missed facts or hallucinations, they become the case's rubric. You can edit each later."


class ImportCasesDialog(SavingDialog):
    def __init__(self, shell: Shell, agents: Sequence[Agent]) -> None:
        super().__init__(shell, "Import benchmark queries", _INTRO, "Import", width=640, height=480)
        self._agents = AgentBox(agents)
        self._queries = PickList("Queries")
        self._notice = Strip()
        self._notice.hide()
        self.body.addLayout(form(("Agent", self._agents)))
        self.body.addWidget(self._queries, 1)
        self.body.addWidget(self._notice)
        self._agents.currentIndexChanged.connect(self._load)
        self._queries.changed.connect(lambda: self.button.setEnabled(bool(self._queries.ticked())))
        self._load()

    def _load(self) -> None:
        session = self.shell.session
        workspace, snapshot, agent = self.workspace, session.snapshot, self._agents.agent
        self._queries.show_picks([])
        session.read("benchmark-queries", lambda _: importable(workspace, snapshot, agent), self._show, self.show_error)

    def _show(self, found: Importable) -> None:
        picks = [Pick(case, case.question, (case.rubric,)) for case in found.cases]
        self._queries.show_picks(picks, counted(len(picks), "new query", "new queries"))
        nothing = [] if found.cases else ["No new queries were found in a benchmarks folder above this agent's files."]
        self._notice.show_notice("\n".join([*nothing, *found.problems[:3]]), "warning" if found.problems else "neutral")
        self._notice.setVisible(bool(self._notice.text()))

    def submit(self) -> None:
        cases = self._queries.ticked()
        news = f"Imported {counted(len(cases), 'case')}."
        self.save(partial(save_cases, self.workspace, cases), lambda _: self.shell.banner.success(news))
