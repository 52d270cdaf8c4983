"""How often agents on this computer were served each lesson, and what they reported of it."""

from PySide6.QtWidgets import QWidget

from studio.actions.lesson_table import LessonRow
from studio.knowledge.entry import Entry
from studio.ui.curate.facts import OUT_OF_DATE, Fact, Flag, Reading
from studio.ui.curate.state import Facet, TableState
from studio.ui.widgets.cards import Card
from studio.ui.widgets.labels import Label
from studio.ui.wording import day_in_words
from studio.wording import counted
from studio.workspace.usage import Counts, lesson_counts, lesson_id, wrong_reports

_NEVER, _MOST_NOTES = "Never used", 3


class Use(Facet):
    order = 40
    column = "Used"
    about = "How often an agent on this computer asked for lessons and was given this one"
    filters = (_NEVER,)

    def read(self, reading: Reading) -> dict[Entry, Fact]:
        """Until an agent has asked, a column of noughts would suggest that every lesson is useless."""
        counts, reports = lesson_counts(reading.workspace), wrong_reports(reading.workspace)
        facts = {}
        for entry in reading.entries if counts else ():
            own = counts.get(lesson_id(entry), Counts())
            flags = (Flag("Reported wrong", "danger", 2.95),) * bool(own.wrong)
            filters = (OUT_OF_DATE,) * bool(own.wrong) + (_NEVER,) * (not own.served)
            facts[entry] = Fact(f"{own.served:,}", own.served, flags, filters, (own, reports.get(lesson_id(entry), [])))
        return facts

    def card(self, state: TableState, lesson: LessonRow, fact: Fact) -> QWidget | None:
        counts, reports = fact.value
        if not counts.wrong and not counts.helped:
            return None
        said = [f"Given to agents {counted(counts.served, 'time')}"]
        said += [f"helped {counted(counts.helped, 'time')}"] if counts.helped else []
        said += [f"reported wrong {counted(counts.wrong, 'time')}"] if counts.wrong else []
        notes = [f"{day_in_words(each.at)}: {each.note}" for each in reports if each.note][:_MOST_NOTES]
        lines = [Label(", ".join(said) + ".", tone="muted", wrap=True), *(Label(note, wrap=True) for note in notes)]
        return Card(Label("What agents reported", "strong"), *lines)


FACET = Use()
