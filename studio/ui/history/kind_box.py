"""The choice that narrows a list of changes to additions, removals or the like."""

from collections import Counter
from collections.abc import Sequence

from studio.history import Difference
from studio.ui.widgets.drop_downs import NarrowBox

_NAMES = {"added": "Additions", "removed": "Removals", "edited": "Rewordings", "moved": "Moves"}


def _kind_of(difference: Difference) -> str:
    """Only entries count, as in the summary beside it."""
    return difference.kind.replace("restored", "added") if difference.part == "entry" else ""


class KindBox(NarrowBox):
    def __init__(self) -> None:
        super().__init__("Kind of change", 11)
        self.hide()

    def offer(self, differences: Sequence[Difference]) -> None:
        """The choice holds from one list to the next, for as long as they have changes of that kind."""
        counts = Counter(map(_kind_of, differences))
        kinds = {kind: f"{name} ({counts[kind]:,})" for kind, name in _NAMES.items() if kind in counts}
        self.set_choices({"": "All changes"} | kinds)
        self.setVisible(len(counts) > 1 and self.count() > 1)

    def admits(self, difference: Difference) -> bool:
        return self.currentData() in ("", _kind_of(difference))
