"""A tier: its results, its assignment and its phase."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from studio.lab.ledger import TierRecord
from studio.lab.records import Tier
from studio.lab.request_parts import bullets
from studio.lab.store import LabStore
from studio.lab.tier_phases import PHASES
from studio.ui.lab.decision_dialogs import undo_graduation
from studio.ui.lab.results_panel import ResultsChart
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card, Strip
from studio.ui.widgets.dialog import show_text
from studio.ui.widgets.labels import Chip, ElidedLabel, Label
from studio.ui.widgets.layout import ScrollPage, clear, column, row
from studio.ui.widgets.markdown import MarkdownView
from studio.ui.widgets.menus import add_item
from studio.ui.wording import day_in_words
from studio.wording import counted


class TierView(ScrollPage):
    def __init__(self, shell: Shell, edit: Callable[[Tier], object], run: Callable[[], object]) -> None:
        self._shell, self._edit, self._run = shell, edit, run
        self._top, self._rest = column(spacing=12), column(spacing=12)
        self._chart = ResultsChart()
        self._shown: TierRecord | None = None
        super().__init__(self._top, self._chart, self._rest)

    def show_tier(self, record: TierRecord) -> None:
        if record == self._shown:
            return
        self._shown, tier = record, record.tier
        clear(self._top)
        clear(self._rest)
        title = row(ElidedLabel(tier.title, "title"), *([Chip("Graduated", "success")] if record.graduated else []))
        title.addStretch(1)
        title.addWidget(Button("Edit…", lambda: self._edit(tier), icon="pencil"))
        self._top.addLayout(title)
        if note := record.graduation:
            said = f"Graduated by {note.author} on {day_in_words(note.at.astimezone())}. {note.text}".strip()
            undo = ("Undo graduation", partial(undo_graduation, self._shell, tier.id))
            self._top.addWidget(Strip(said, "success", undo, icon="graduation-cap"))
        self._chart.setVisible(bool(record.results))
        self._chart.show_tier(record)
        if tier.assignment:
            title.addWidget(Button("Run cohort…", self._run, icon="play", kind="primary"))
            self._rest.addWidget(self._assignment(record))
        else:
            text = "This tier is known only from its results. Give it an assignment and docs to run it here."
            self._rest.addWidget(Strip(text, "neutral", ("Write it", lambda: self._edit(tier))))
        self._rest.addWidget(self._maturity(record))

    def _assignment(self, record: TierRecord) -> Card:
        tier = record.tier
        card = Card(Label("Assignment", "strong"), MarkdownView(tier.assignment, name="Assignment"))
        card.body.addWidget(Label("Pass criteria", "strong"))
        card.body.addWidget(MarkdownView(bullets(tier.criteria), name="Pass criteria"))
        places = {"Docs": tier.docs, "Starter files": tier.starter, "Programs": tier.programs, "Expert": tier.expert}
        places["Made from"] = tier.source
        facts = " · ".join(f"{name}: {place}" for name, place in places.items() if place)
        label = Label(facts, "small", "muted", wrap=True)
        line = row(label, grow=label)
        if tier.check or tier.service:
            line.addWidget(Button("Show commands", lambda: show_text(self, tier.title, tier.disclosure), kind="link"))
        card.body.addLayout(line)
        return card

    def _maturity(self, record: TierRecord) -> Card:
        store, override = LabStore(self._shell.session.workspace), record.override

        def choose(phase: str) -> None:
            self._shell.session.write("Setting the phase", lambda _: store.set_phase(record.tier.id, phase))

        choice = Button("Set phase")
        menu = QMenu(choice)
        for name, title in {"": "By counting iterations", **{name: p.title for name, p in PHASES.items()}}.items():
            item = add_item(menu, title, partial(choose, name), checked=name == (override.value if override else ""))
            item.setEnabled(not item.isChecked())
        choice.setMenu(menu)
        text = f"Run on {counted(record.iterations, 'iteration')} of the expert. "
        text += f"{record.phase.title}: {record.phase.advice}."
        text += f" Set by {override.author} on {day_in_words(override.at.astimezone())}." if override else ""
        words = column(Label("Maturity", "strong"), Label(text, tone="muted", wrap=True), spacing=3)
        return Card(row(words, choice, grow=words))
