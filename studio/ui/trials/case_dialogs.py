"""Dialogs that make cases: by hand, from a lesson's question, or from benchmark queries."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal

from studio.actions.trials import Importable, case_from, importable, save_cases
from studio.knowledge.layouts.base import Agent
from studio.learning.trials.cases import Case
from studio.ui.saving_dialog import SavingDialog
from studio.ui.shell import Shell
from studio.ui.teach.pick_list import Pick, PickList
from studio.ui.widgets.cards import OptionalStrip
from studio.ui.widgets.drop_downs import AgentBox
from studio.ui.widgets.layout import form
from studio.ui.widgets.text_editor import TextEditor
from studio.wording import counted
from studio.workspace.records import Proposal

_INTRO = "Say what a good answer must contain, or describe it for a model to judge. With neither, you judge it."
_ABOUT_IMPORTING = (
    "Where a result lists missed facts or hallucinations, they become the case's rubric. You can edit each later."
)


class CaseDialog(SavingDialog):
    saved = Signal(str)

    def __init__(self, shell: Shell, agents: Sequence[Agent], agent_id: str, case: Case | None) -> None:
        super().__init__(shell, "Trial case", _INTRO, "Save case", width=620)
        self._case = case
        self._agents = AgentBox(agents, agent_id)
        self._question = TextEditor("Question", case.question if case else "", lines=2)
        self._must = _phrase_editor("Must contain", case.must_contain if case else ())
        self._must_not = _phrase_editor("Must not contain", case.must_not_contain if case else ())
        self._rubric = TextEditor("Rubric", case.rubric if case else "", placeholder="A good answer…", lines=3)
        fields = (self._agents, self._question, self._must, self._must_not, self._rubric)
        self.body.addLayout(form(*((field.accessibleName(), field) for field in fields)))
        (self._must if case else self._question).setFocus()

    def submit(self) -> None:
        if not self._question.text().strip():
            self.show_error("A case needs a question.")
            return
        case = Case(
            agent=self._agents.agent.id,
            question=self._question.text(),
            must_contain=tuple(self._must.text().splitlines()),
            must_not_contain=tuple(self._must_not.text().splitlines()),
            rubric=self._rubric.text().strip(),
        )
        self._case = case = case.model_copy(update={"id": self._case.id}) if self._case else case
        self.save(partial(save_cases, self.workspace, [case]), partial(self._finish, case))

    def _finish(self, case: Case, _: object) -> None:
        self.shell.banner.success("The case is saved and committed.")
        self.saved.emit(case.id)


def _phrase_editor(name: str, phrases: Sequence[str]) -> TextEditor:
    return TextEditor(name, "\n".join(phrases), placeholder="One word or phrase on each line", lines=2)


def keep_as_cases(shell: Shell, proposals: Sequence[Proposal]) -> None:
    """Offers each proposal's question in turn."""

    def offer(cases: list[Case]) -> None:
        if cases:
            dialog = CaseDialog(shell, snapshot.agents, snapshot.agent(cases[0].agent).id, cases[0])
            if cases[1:]:
                dialog.add_button("Skip this one", dialog.accept, kind="default")
                dialog.accepted.connect(lambda: offer(cases[1:]))
            dialog.open()

    snapshot = shell.session.snapshot
    shell.session.read("keep-case", lambda _: [case for p in proposals if (case := case_from(snapshot, p))], offer)


class ImportCasesDialog(SavingDialog):
    def __init__(self, shell: Shell, agents: Sequence[Agent]) -> None:
        super().__init__(shell, "Import benchmark queries", _ABOUT_IMPORTING, "Import", width=640, height=480)
        self._agents = AgentBox(agents)
        self._queries = PickList("Queries")
        self._notice = OptionalStrip()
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

    def submit(self) -> None:
        cases = self._queries.ticked()
        news = f"Imported {counted(len(cases), 'case')}."
        self.save(partial(save_cases, self.workspace, cases), lambda _: self.shell.banner.success(news))
