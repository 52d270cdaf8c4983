"""The Trials screen: cases on the left, and on the right what each prompt made of the chosen one."""

from dataclasses import dataclass
from functools import partial

from studio.actions.trials import delete_case, overrule_score
from studio.errors import StudioError
from studio.knowledge.layouts.base import Agent
from studio.learning.trials.cases import Case, read_cases
from studio.learning.trials.comparison import Comparison, compare, last_trial
from studio.learning.trials.subjects import ProposalSubject, Subject
from studio.ui.screen import Page, Place
from studio.ui.session import Changed
from studio.ui.shell import Shell
from studio.ui.trials.case_dialogs import CaseDialog, ImportCasesDialog
from studio.ui.trials.case_view import OUTCOME_TONES, answers_card, question_card
from studio.ui.trials.inbox_panels import OUT_OF_DATE
from studio.ui.trials.run_card import TrialRunCard
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import EmptyState, Strip
from studio.ui.widgets.dialog import confirm
from studio.ui.widgets.labels import Chip, ElidedLabel, Label
from studio.ui.widgets.layout import STRETCH, ListPane, Pane, ScrollPage, clear, column, row
from studio.ui.widgets.row_list import Row, RowList
from studio.workspace import Workspace
from studio.workspace.trials import CaseResult, Outcome, Trial

_WHAT_A_CASE_IS = "A case is a question, with what a good answer must contain. Trials ask it before and after a change."
_WHAT_A_TRIAL_IS = "A trial asks each question before and after this change, and compares the answers."


@dataclass(frozen=True)
class _Loaded:
    cases: tuple[tuple[Agent, list[Case]], ...] = ()
    notes: tuple[str, ...] = ()
    comparison: Comparison | None = None
    trial: Trial | None = None

    def result(self, case: Case) -> CaseResult | None:
        results = self.trial.cases if self.trial else ()
        return next((each for each in results if (each.case, each.question) == (case.id, case.question)), None)


def _load(workspace: Workspace, subject: Subject | None) -> _Loaded:
    snapshot = workspace.snapshot()
    cases = read_cases(snapshot)
    if subject is None:
        return _Loaded(tuple((agent, cases.of(agent)) for agent in snapshot.agents), cases.problems)
    comparison = compare(workspace, subject)
    listed = tuple((agent, cases.of(agent)) for agent in comparison.agents)
    return _Loaded(listed, comparison.notes, comparison, last_trial(workspace, subject))


class TrialsPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.session, shell.stack)
        self.shell = shell
        self._subject: Subject | None = None
        self._loaded = _Loaded()
        self._wanted = ""
        self._list = RowList("Cases")
        self._new = Button("New case", self._write_case, icon="plus")
        self._import = Button("Import…", self._import_cases, icon="download", tip="Import benchmark queries")
        actions = row(self._new, self._import, STRETCH, margins=(12, 10, 12, 12))
        self._title = ElidedLabel(role="title")
        self._purpose = Label(tone="muted", wrap=True)
        self._back = Button("Back", self._go_back, icon="arrow-left")
        self._run_card = TrialRunCard(shell)
        self._run_card.hide()
        self._run_card.started.connect(self._list.follow)
        self._details = column(spacing=12)
        heading = column(row(self._title, self._back, grow=self._title), self._purpose, spacing=2)
        page = ScrollPage(heading, self._run_card, self._details)
        self._totals = row(margins=(22, 12, 22, 12))
        self._footer = Pane(self._totals, edge="top")
        right = column(page, self._footer, spacing=0, grow=page)
        side = ListPane(column(self._list, actions, spacing=0, grow=self._list))
        self.setLayout(row(side, right, spacing=0, grow=right))
        self.first_focus = self._list
        self._list.chosen.connect(self._show_details)

    def reveal(self, place: Place) -> None:
        self._subject = place.detail if isinstance(place.detail, Subject) else None
        self._title.setText(self._subject.title if self._subject else "Trial cases")
        self._purpose.setText(_WHAT_A_TRIAL_IS if self._subject else _WHAT_A_CASE_IS)
        self._back.setVisible(self._subject is not None)
        self._list.follow()
        self._show(_Loaded())
        self._reload()

    def refresh(self, changed: Changed) -> None:
        self._reload()

    def _reload(self) -> None:
        workspace, subject = self.session.workspace, self._subject
        self.session.read("trials", lambda _: _load(workspace, subject), self._show, self._fail)

    def _fail(self, error: StudioError) -> None:
        self._show(_Loaded(notes=(error.message,)))

    def _show(self, loaded: _Loaded) -> None:
        earlier, self._loaded = self._loaded, loaded
        rows = []
        for agent, cases in loaded.cases:
            rows += [Row(f"agent:{agent.id}", agent.name, heading=True)] if cases else []
            rows += [self._row(case) for case in cases]
        self._list.set_rows(rows)
        if loaded.trial and (not earlier.trial or earlier.trial.ran_at != loaded.trial.ran_at):
            self._wanted = next((each.case for each in loaded.trial.cases if each.outcome == "worse"), self._wanted)
        if not self._list.follows or self._list.select(self._wanted):
            self._wanted = ""
        for button in (self._new, self._import):
            button.setEnabled(bool(loaded.cases))
        self._purpose.setVisible(bool(rows))
        self._run_card.setVisible(bool(rows and loaded.comparison))
        if self._subject and loaded.comparison:
            self._run_card.show_comparison(self._subject, loaded.comparison)
        self._show_details()
        self._show_totals()

    def _row(self, case: Case) -> Row:
        if (result := self._loaded.result(case)) is None:
            return Row(case.id, case.question, value=case)
        outcome = result.outcome
        return Row(case.id, case.question, badge=outcome.capitalize(), tone=OUTCOME_TONES[outcome], value=case)

    def _show_details(self) -> None:
        loaded, chosen = self._loaded, self._list.current()
        clear(self._details)
        stale = loaded.trial and loaded.comparison and loaded.trial.prompts != loaded.comparison.digest
        if stale:
            self._details.addWidget(Strip(f"These answers are from an earlier trial. {OUT_OF_DATE}"))
        for note in loaded.notes[:5]:
            self._details.addWidget(Strip(note))
        if chosen:
            case: Case = chosen.value
            self._details.addWidget(question_card(case, lambda: self._write_case(case), lambda: self._delete(case)))
            if self._subject and (result := loaded.result(case)):
                card = answers_card(result, self._subject.captions, lambda outcome: self._overrule(case, outcome))
                self._details.addWidget(card)
        elif loaded.cases:
            title = f"No cases for {loaded.cases[0][0].name} yet" if len(loaded.cases) == 1 else "No cases yet"
            steps = ("Write a case", self._write_case), ("Import benchmark queries", self._import_cases)
            self._details.addWidget(EmptyState("list-checks", title, _WHAT_A_CASE_IS, *steps))
        elif loaded.comparison:
            text = "No change that still stands alters what an agent knows."
            self._details.addWidget(EmptyState("flask-conical", "Nothing to try", text, ("Go back", self._go_back)))
        elif not self.session.snapshot.agents:
            starter = ("Add a starter", lambda: self.shell.go("starter"))
            self._details.addWidget(EmptyState("list-checks", "No agent to ask yet", _WHAT_A_CASE_IS, starter))

    def _show_totals(self) -> None:
        clear(self._totals)
        if trial := self._loaded.trial:
            for outcome, tone in OUTCOME_TONES.items():
                if (count := trial.count(outcome)) or outcome != "unscored":
                    self._totals.addWidget(Chip(f"{count} {outcome}", tone if count else "neutral"))
            judge = f" · rubrics model-judged by {trial.judged_by}" if trial.judged_by else ""
            self._totals.addWidget(ElidedLabel(f"Answered by {trial.answered_by}{judge}", tone="muted"), 1)
        else:
            how = "To run these, choose “Try before and after” on a proposal or an iteration."
            self._totals.addWidget(Label("Not tried" if self._subject else how, tone="muted", wrap=True))

    def _overrule(self, case: Case, outcome: Outcome) -> None:
        if comparison := self._loaded.comparison:
            self.session.write(
                "Overrule a score",
                lambda _: overrule_score(comparison, case, outcome),
                lambda _: self.session.trial_saved.emit(),
            )

    def _agents(self) -> list[Agent]:
        return [agent for agent, _ in self._loaded.cases]

    def _write_case(self, case: Case | None = None) -> None:
        chosen = self._list.current()
        beside = case or (chosen.value if chosen else None)
        agent_id = next((agent.id for agent, cases in self._loaded.cases if beside in cases), "")
        dialog = CaseDialog(self.shell, self._agents(), agent_id, case)
        dialog.saved.connect(self._want)
        dialog.open()

    def _want(self, case_id: str) -> None:
        self._wanted = case_id
        self._list.follow()

    def _import_cases(self) -> None:
        ImportCasesDialog(self.shell, self._agents()).open()

    def _delete(self, case: Case) -> None:
        workspace = self.session.workspace
        delete = partial(self.session.write, "Delete a case", lambda _: delete_case(workspace, case))
        text = f"“{case.question}” will not be asked again. It stays in the history."
        confirm(self, "Delete this case?", text, "Delete", delete, danger=True)

    def _go_back(self) -> None:
        if isinstance(self._subject, ProposalSubject):
            self.shell.go("inbox", Place(proposal=self._subject.key))
        elif self._subject:
            self.shell.go("iterations")
