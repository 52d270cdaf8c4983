"""How long ago a person last vouched for each lesson."""

from studio.knowledge.entry import Entry
from studio.ui.curate.facts import Fact, Reading
from studio.ui.curate.state import Facet
from studio.workspace.stored import now

_LONG_AGO = 90  # Days.
_UNCHECKED = f"{_LONG_AGO} days unchecked"


class LastChecked(Facet):
    order = 30
    column = "Checked"
    about = "Days since it was written, reworded or marked as still true"
    filters = (_UNCHECKED,)

    def read(self, reading: Reading) -> dict[Entry, Fact]:
        scope, marked = reading.evidence.scope(reading.snapshot), reading.last_vouched_for()
        facts = {}
        for entry in reading.entries:
            written = scope.written(entry)
            if moments := [moment for moment in (marked.get(entry.text), written and written.date) if moment]:
                days = max((now() - max(moments)).days, 0)
                facts[entry] = Fact(
                    f"{days:,} d" if days else "today", days, filters=(_UNCHECKED,) * (days >= _LONG_AGO)
                )
            else:
                facts[entry] = Fact("never", float("inf"))
        return facts


FACET = LastChecked()
