"""The lessons that say much the same."""

from functools import partial

from PySide6.QtWidgets import QWidget

from studio.actions.lesson_table import LessonRow
from studio.checks.finding import brief
from studio.checks.similar_groups import similar_groups
from studio.knowledge.entry import Entry
from studio.knowledge.lesson import read_lesson
from studio.ui.curate.facts import ALIKE, Fact, Flag, Reading
from studio.ui.curate.state import Facet, TableState
from studio.ui.knowledge.nodes import entry_label
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card
from studio.ui.widgets.labels import ElidedLabel, Label
from studio.ui.widgets.layout import STRETCH, row
from studio.wording import counted

_QUOTED = 220


class AlikeLessons(Facet):
    """A fact's value is the whole group, in the order of the files."""

    order = 20
    filters = (ALIKE,)

    def read(self, reading: Reading) -> dict[Entry, Fact]:
        agent = reading.snapshot.owner(reading.entries[0].path) if reading.entries else None
        facts: dict[Entry, Fact] = {}
        for group in similar_groups(reading.snapshot, agent) if agent else ():
            flag = Flag(f"Like {counted(len(group) - 1, 'other')}", "neutral", 1.0)
            facts |= dict.fromkeys(group, Fact(flags=(flag,), filters=(ALIKE,), value=group))
        return facts

    def card(self, state: TableState, lesson: LessonRow, fact: Fact) -> QWidget:
        card = Card(Label("Much the same", "strong"), spacing=3)
        for twin in (twin for twin in fact.value if twin != lesson.entry):
            known = state.row_of(twin)
            show = Button((known and known.outcome) or "Show", partial(state.show_entry, twin), kind="link")
            card.body.addSpacing(3)
            card.body.addLayout(row(ElidedLabel(entry_label(twin)), STRETCH, show))
            card.body.addWidget(Label(brief(read_lesson(twin.text).body, _QUOTED), "small", "muted", wrap=True))
        return card


FACET = AlikeLessons()
