"""The Iterations screen: each expert's iterations, and any two compared."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from studio.actions.iterations import discard_draft, start_draft_from, starter_expert
from studio.history import History
from studio.history.iterations import IterationFacts, compare_iterations, explain, list_iterations, summary_of
from studio.jobs import Control
from studio.knowledge.layouts.base import Agent
from studio.knowledge.layouts.expert import Iteration, Iterations, iterations_of
from studio.learning.trials.subjects import IterationsSubject
from studio.ui.commit_report import commit_and_report
from studio.ui.history.event_cards import EventColumn, Told
from studio.ui.history.kind_box import KindBox
from studio.ui.iterations.draft_behind import DraftBehindNotice
from studio.ui.iterations.export_dialog import ExportDialog
from studio.ui.iterations.promote_dialog import PromoteDialog
from studio.ui.lab.results_panel import ResultsPanel
from studio.ui.screen import Page, Place
from studio.ui.session import Changed
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import EmptyState, Strip
from studio.ui.widgets.dialog import confirm
from studio.ui.widgets.drop_downs import ChoiceBox
from studio.ui.widgets.labels import ElidedLabel, Glyph, Label
from studio.ui.widgets.layout import STRETCH, ListPane, boxed, column, row
from studio.ui.widgets.row_list import Row, RowList
from studio.ui.wording import day_in_words
from studio.wording import counted
from studio.workspace import Snapshot

_ABOUT_THE_LOCK = "Sealed, so it stays as it was. New lessons go to a draft, and the expert uses the current one."


@dataclass(frozen=True)
class _Listed:
    agent: Agent
    facts: IterationFacts
    family: tuple[IterationFacts, ...]  # All of this expert's, newest first.
    iterations: Iterations

    @property
    def current(self) -> Iteration | None:
        return next((each.iteration for each in self.family if each.is_current), None)


def _read(history: History, snapshot: Snapshot, control: Control) -> list[_Listed]:
    listed = []
    for agent in snapshot.experts:
        control.check()
        family = tuple(list_iterations(history, snapshot, agent))
        iterations = iterations_of(snapshot, agent.root)
        listed += [_Listed(agent, facts, family, iterations) for facts in family]
    return listed


class IterationsPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.session, shell.stack)
        self.shell = shell
        self._history = self.session.history
        self._listed: list[_Listed] = []
        self._shown: _Listed | None = None
        self._wanted = ""
        self.list = RowList("Iterations")
        self.list.chosen.connect(self._open)
        self.changes = self._build_comparison()
        text = "An expert's skills, pitfalls and memory grow in numbered iterations that you can compare and promote."
        self._sides = QStackedWidget(self)
        legend = Label(_ABOUT_THE_LOCK, "small", "muted", wrap=True)
        key = row(column(1, Glyph("lock", size=14), STRETCH, spacing=0), legend, margins=(18, 0, 14, 14), grow=legend)
        left = ListPane(column(self.list, key, margins=(0, 6, 0, 0), grow=self.list))
        self._sides.addWidget(EmptyState("layers", "Reading the iterations…"))
        self._sides.addWidget(EmptyState("layers", "No expert here yet", text, ("Add an expert", self._add_expert)))
        self._sides.addWidget(iterations := QWidget())
        iterations.setLayout(row(left, self.changes, spacing=0, grow=self.changes))
        self.setLayout(column(self._sides))
        self.first_focus = self.list

    def _build_comparison(self) -> EventColumn:
        self._title = Label(role="title")
        self._other = ChoiceBox("Compared with")
        self._other.currentIndexChanged.connect(self._compare)
        self._promote = Button("Make current", self._make_current, kind="primary")
        export = Button("Export…", self._export)
        between = ElidedLabel("compared with", tone="muted")
        heading = row(self._title, between, self._other, STRETCH, export, self._promote)
        self._summary = ElidedLabel(tone="muted")
        self._try = Button("Try before and after", self._try_both, icon="flask-conical", kind="quiet")
        self._start = Button(
            "Start a draft", self._start_draft, icon="file-plus", kind="quiet", tip="As a copy of this one"
        )
        self._discard = Button("Discard draft", self._discard_draft, icon="trash-2", kind="quiet")
        kinds = KindBox()
        actions = row(kinds, 8, self._summary, STRETCH, self._try, self._start, self._discard, spacing=2)
        self._adrift = Strip(
            "No iteration is current, so the expert is given none of them. Make one current.", "danger"
        )
        self._lacking = DraftBehindNotice(self.shell)
        self._results = ResultsPanel(self.shell)
        self._results.summaries_changed.connect(self._show_rows)
        head = column(heading, self._adrift, self._lacking, self._results, actions, margins=(0, 18, 0, 0), spacing=10)
        return EventColumn(self.shell, boxed(head), kinds)

    def refresh(self, changed: Changed) -> None:
        if changed.head or changed.paths:
            self.session.read("iterations", partial(_read, self._history, self.session.snapshot), self._show_listed)

    def reveal(self, place: Place) -> None:
        self._wanted = place.path or place.agent
        self.list.follow()
        self._go_to_wanted()

    def _go_to_wanted(self) -> None:
        if not self.list.follows:
            self._wanted = ""
        for each in self._listed if self._wanted else ():
            folder = each.facts.iteration.folder
            if self._wanted == each.agent.id or f"{self._wanted}/".startswith(f"{folder}/"):
                self._wanted = ""
                self.list.select(folder)
                return

    def _show_listed(self, listed: list[_Listed]) -> None:
        known = {each.facts.iteration.folder for each in self._listed}
        arrived = [each.facts.iteration.folder for each in listed if each.facts.iteration.folder not in known]
        self._wanted = self._wanted or (arrived[0] if known and arrived else "")
        self._listed = listed
        self._sides.setCurrentIndex(2 if listed else 1)
        self._show_rows()
        self._go_to_wanted()
        self._open(self.list.current())

    def _show_rows(self) -> None:
        rows = []
        for each in self._listed:
            facts, iteration = each.facts, each.facts.iteration
            if facts is each.family[0]:
                rows.append(Row(f"expert {each.agent.id}", each.agent.name, heading=True))
            size = counted(facts.entries, "entry", "entries") if facts.entries else "empty baseline"
            parts = [facts.changed] if iteration.is_draft else [day_in_words(facts.date) if facts.date else "", size]
            if self._shown and self._shown.agent.id == each.agent.id:
                parts.append(self._results.summary(iteration.number))
            badge, tone = ("Current", "success") if facts.is_current else ("", "neutral")
            badge, tone = ("Draft", "warning") if iteration.is_draft else (badge, tone)
            detail, title = " · ".join(filter(None, parts)), f"Iteration {iteration.number}"
            rows.append(Row(iteration.folder, title, detail, badge, tone, "" if badge else "lock", value=each))
        self.list.set_rows(rows)

    def _open(self, chosen: Row | None) -> None:
        earlier, self._shown = self._shown, chosen.value if chosen else None
        if not (shown := self._shown):
            return
        facts, iteration = shown.facts, shown.facts.iteration
        same = earlier is not None and earlier.facts.iteration.folder == iteration.folder
        others = {f.iteration.folder: f"Iteration {f.iteration.number}" for f in shown.family if f is not facts}
        other = self._other.currentData() if same else facts.source.folder if facts.source else ""
        self._other.set_choices(others | {"": "Nothing"}, other)
        self._title.setText(f"Iteration {iteration.number}")
        self._promote.setVisible(iteration.is_draft or not facts.is_current)
        self._start.setVisible(not any(each.iteration.is_draft for each in shown.family))
        self._discard.setVisible(iteration.is_draft and not facts.is_current)
        self._adrift.setVisible(shown.current is None)
        self._lacking.show_for_agent(shown.agent)
        self._results.show_expert(shown.agent.root)
        self._compare()

    def _compare(self) -> None:
        if not (shown := self._shown):
            return
        history, snapshot, facts = self._history, self.session.snapshot, shown.facts
        other = next((f.iteration for f in shown.family if f.iteration.folder == self._other.currentData()), None)
        self._try.setVisible(other is not None)

        def read(control: Control) -> tuple[list[Told], str]:
            differences = compare_iterations(snapshot, other, facts.iteration)
            causes = explain(history, shown.agent, differences, control.check)
            summary = summary_of(differences)
            return list(map(Told, differences, causes)), f"{summary.capitalize()} · {facts.tokens:,} tokens"

        self.session.read("iterations compared", read, self._show_comparison)

    def _show_comparison(self, found: tuple[list[Told], str]) -> None:
        told, summary = found
        self._summary.setText(summary)
        nothing = "They hold the same knowledge." if self._other.currentData() else "This iteration holds nothing."
        self.changes.show_told(told, "" if told else nothing, keep_scroll=True)

    def _make_current(self) -> None:
        if shown := self._shown:
            PromoteDialog(self.shell, shown.agent, shown.iterations, shown.facts.iteration).open()

    def _export(self) -> None:
        if shown := self._shown:
            ExportDialog(self.shell, shown.agent, shown.facts.iteration).open()

    def _try_both(self) -> None:
        if shown := self._shown:
            subject = IterationsSubject(shown.agent, self._other.currentData(), shown.facts.iteration.folder)
            self.shell.go("trials", Place(detail=subject))

    def _start_draft(self) -> None:
        if shown := self._shown:
            source = shown.facts.iteration
            success = f"Started a draft from iteration {source.number}. Approved changes go there."
            self.list.follow()
            commit_and_report(self.shell, "Starting a draft", partial(start_draft_from, name=source.folder), success)

    def _discard_draft(self) -> None:
        if shown := self._shown:
            draft = shown.facts.iteration
            text = f"This draft has {shown.facts.changed}. History keeps its lessons, and you can restore any of them."
            discard = partial(discard_draft, name=draft.folder)
            then = partial(commit_and_report, self.shell, "Discarding the draft", discard, "The draft was discarded.")
            confirm(self, f"Discard iteration {draft.number}?", text, "Discard", then, danger=True)

    def _add_expert(self) -> None:
        commit_and_report(
            self.shell, "Adding an expert", starter_expert, "Added an expert, with an empty first iteration."
        )
