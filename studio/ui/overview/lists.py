"""The lists that stand behind the Overview's figures, where no other screen has them."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.actions.reporting.course import DatedChange
from studio.actions.reporting.growth import counted_documents
from studio.actions.reporting.reviewers import GivenVerdict
from studio.knowledge.entry_labels import entry_label
from studio.knowledge.layouts.base import Agent
from studio.knowledge.memory_index import lessons_in
from studio.review.preview import where_of
from studio.ui.history.event_cards import EventColumn, Told
from studio.ui.shell import Shell
from studio.ui.widgets.card_column import CardColumn
from studio.ui.widgets.change_card import DecidedCard
from studio.ui.widgets.dialog import Dialog, show_text
from studio.ui.widgets.drop_downs import NarrowBox
from studio.ui.widgets.layout import STRETCH, row
from studio.ui.widgets.raw_text import raw_text_button
from studio.ui.widgets.row_list import Row, RowList
from studio.ui.wording import day_in_words
from studio.workspace import Snapshot
from studio.workspace.reviewed import Approvals


class ChangesDialog(Dialog):
    def __init__(self, shell: Shell, title: str, text: str, changes: Sequence[DatedChange]) -> None:
        super().__init__(shell, title, text, width=900, height=680, close="Close")
        self._kinds = {"All": list(changes)}
        for each in changes:
            self._kinds.setdefault(each.change.verb, []).append(each)
        self._kind = NarrowBox("Kind of change", 16)
        self._kind.addItems([f"{verb} ({len(own):,})" for verb, own in self._kinds.items()])
        self._kind.currentIndexChanged.connect(self._show)
        self.cards = EventColumn(shell, QWidget())
        if changes[1:]:
            self.body.addLayout(row(self._kind, STRETCH, raw_text_button()))
        self.body.addWidget(self.cards, 1)
        self._show()

    def _show(self) -> None:
        chosen = list(self._kinds.values())[self._kind.currentIndex()]
        self.cards.show_told([Told(c.difference, event, f"{c.agent.name} · {c.review}") for c, event, _ in chosen])


class VerdictsDialog(Dialog):
    def __init__(self, shell: Shell, title: str, text: str, judged: Sequence[GivenVerdict]) -> None:
        super().__init__(shell, title, text, width=900, height=680, close="Close")
        self.judged = judged
        self._places: list[tuple[str, ...]] = []
        cards = CardColumn(DecidedCard, self._fill, QWidget(), QWidget(), later=shell.session.later, side=0)
        self.body.addLayout(row(STRETCH, raw_text_button()))
        self.body.addWidget(cards, 1)
        snapshot = shell.session.snapshot

        def show(places: list[tuple[str, ...]]) -> None:
            self._places = places
            cards.set_count(len(places))

        shell.session.read(
            "overview.verdicts", lambda _: [where_of(snapshot, j.decided.change) for j in judged], show, owner=self
        )

    def _fill(self, card: DecidedCard, index: int) -> None:
        decision, decided = self.judged[index]
        card.show_change(decided.change, self._places[index])
        verb = "Reworded and approved" if decided.verdict == "edited" else decided.verdict.capitalize()
        why = f": {decided.reason}" if decided.reason else "."
        story = f"{verb} on {day_in_words(decision.decided.astimezone())}{why}"
        card.story.show_notice(story, "neutral", icon="x" if decided.verdict == "rejected" else "check")


class RowsDialog(Dialog):
    def __init__(self, shell: Shell, title: str, text: str, rows: Sequence[Row], verb: str = "") -> None:
        """With a `verb`, each row's value is a function that shows it."""
        super().__init__(shell, title, text, width=640, height=520, close="Close")
        self.rows = RowList(title)
        self.rows.set_rows(rows)
        self.body.addWidget(self.rows, 1)
        if verb:
            self.add_button(verb, self._open)
            self.rows.doubleClicked.connect(self._open)

    def _open(self) -> None:
        if chosen := self.rows.current():
            self.accept()
            chosen.value()


def show_past_lessons(shell: Shell, end: Snapshot, agent: Agent, text: str, *, unreviewed: bool) -> None:
    """The table shows today's lessons only."""
    work = shell.session.snapshot

    def read(_: object) -> list[Row]:
        approvals = Approvals(work)
        entries = [entry for path in counted_documents(end, agent).values() for entry in lessons_in(end.document(path))]
        shown = [entry for entry in entries if not (unreviewed and approvals.of_text(entry.text))]
        return [Row(str(at), entry_label(entry), entry.path) for at, entry in enumerate(shown)]

    title = f"{'Lessons not reviewed' if unreviewed else 'Lessons'} of {agent.name}"
    dialog = partial(RowsDialog, shell, title, text)
    shell.session.read("overview.lessons", read, lambda rows: dialog(rows).open())


def show_past_prompt(shell: Shell, end: Snapshot, agent: Agent, note: str) -> None:
    show = partial(show_text, shell, f"What {agent.name} always read", note=note)
    shell.session.read("overview.prompt", lambda _: end.always_loaded(agent).text, show)
