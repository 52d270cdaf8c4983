"""The lessons that say much the same."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.actions.lesson_table import LessonRow
from studio.checks.finding import brief
from studio.checks.similar_groups import similar_groups
from studio.knowledge.entry import Entry
from studio.knowledge.entry_labels import plain_title
from studio.knowledge.layouts.base import Agent
from studio.knowledge.lesson import read_lesson
from studio.knowledge.paths import name_of
from studio.ui.curate.facts import ALIKE, Fact, Flag, Reading
from studio.ui.curate.state import Facet, TableState
from studio.ui.knowledge.nodes import entry_label
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card
from studio.ui.widgets.labels import Chip, ElidedLabel, Label
from studio.ui.widgets.layout import STRETCH, row
from studio.wording import counted

_QUOTED = 220


class AlikeLessons(Facet):
    """A fact's value is the whole group."""

    order = 20
    filters = (ALIKE,)

    def read(self, reading: Reading) -> dict[Entry, Fact]:
        agent = reading.snapshot.owner(reading.entries[0].path) if reading.entries else None
        if agent is None:
            return {}
        groups = {entry: tuple(group) for group in similar_groups(reading.snapshot, agent) for entry in group}
        for pair in _repeats(reading, agent):
            joined = tuple(dict.fromkeys(each for entry in pair for each in groups.get(entry, (entry,))))
            groups |= dict.fromkeys(joined, joined)
        return {entry: _fact(group) for entry, group in groups.items()}

    def card(self, state: TableState, lesson: LessonRow, fact: Fact) -> QWidget:
        card = Card(Label("Much the same", "strong"), spacing=3)
        for twin in (twin for twin in fact.value if twin != lesson.entry):
            known = state.row_of(twin)
            where = ElidedLabel(f"In {name_of(twin.path)}", "small", "muted")
            outcome = [Chip(known.outcome)] if known and known.outcome else []
            show = Button("Show", partial(state.show_entry, twin), kind="link")
            card.body.addSpacing(3)
            card.body.addLayout(row(where, STRETCH, *outcome, show))
            if twin.kind in ("section", "file"):
                card.body.addWidget(ElidedLabel(entry_label(twin)))
            card.body.addWidget(Label(brief(plain_title(read_lesson(twin.text).body), _QUOTED), "small", wrap=True))
        return card


def _fact(group: tuple[Entry, ...]) -> Fact:
    flag = Flag(f"Like {counted(len(group) - 1, 'other')}", "neutral", 1.0)
    return Fact(flags=(flag,), filters=(ALIKE,), value=group)


def _repeats(reading: Reading, agent: Agent) -> Iterator[tuple[Entry, Entry]]:
    """The agent's pairs that Health calls duplicates, which may be too short to count as similar."""
    snapshot, own = reading.snapshot, {info.path for info in agent.documents if info.access != "people"}
    for path in sorted(own):
        for finding in reading.findings.of_document(path) if reading.findings else ():
            other = finding.related[0] if finding.rule == "duplicate" else None
            if other and other.path in own and other.locator and finding.locator:
                earlier = snapshot.document(other.path).find(other.locator)
                if earlier and (later := snapshot.document(path).find(finding.locator)):
                    yield earlier, later


FACET = AlikeLessons()
