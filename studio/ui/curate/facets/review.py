"""Whether a person has reviewed each lesson."""

from PySide6.QtWidgets import QWidget

from studio.actions.lesson_table import LessonRow
from studio.knowledge.entry import Entry
from studio.ui.curate.facts import NOT_REVIEWED, Fact, Flag, Reading
from studio.ui.curate.state import Facet, TableState
from studio.ui.widgets.labels import Label
from studio.ui.wording import day_in_words
from studio.workspace.reviewed import Approval, Approvals


class ReviewState(Facet):
    order = 60
    column = "Reviewed"
    about = "Whether a person has approved this wording"
    filters = (NOT_REVIEWED,)

    def read(self, reading: Reading) -> dict[Entry, Fact]:
        approvals = Approvals(reading.snapshot)
        found = {entry: approvals.of_text(entry.text) for entry in reading.entries}
        # Where nobody has begun to review, the same chip on every row would say nothing.
        flags = (Flag(NOT_REVIEWED, "neutral", 0.5),) * any(found.values())
        return {
            entry: Fact("yes", value=approval) if approval else Fact("no", 1, flags, (NOT_REVIEWED,))
            for entry, approval in found.items()
        }

    def card(self, state: TableState, lesson: LessonRow, fact: Fact) -> QWidget | None:
        return Label(_in_words(fact.value), "small", "muted", wrap=True)


def _in_words(approval: Approval | None) -> str:
    if not approval:
        return "Nobody has reviewed this wording."
    act = "Accepted as part of the starting point" if approval.is_starting_point else "Approved"
    how = ", unattended" if approval.via == "unattended" else ""
    return f"{act} by {approval.by or 'someone'} on {day_in_words(approval.when.astimezone())}{how}."


FACET = ReviewState()
