"""What changed in the period, and who decided it."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, islice

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from studio.actions.reporting.course import DatedChange
from studio.actions.reporting.growth import VERB_TONES
from studio.actions.reporting.reviewers import GivenVerdict, ReviewerFigures
from studio.knowledge.entry_labels import entry_label
from studio.knowledge.layouts.base import Agent
from studio.ui.overview.figure_table import Figure, FigureColumn, FigureTable, Phrase
from studio.ui.overview.lists import ChangesDialog, VerdictsDialog
from studio.ui.overview.state import OverviewState
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card, Hairline
from studio.ui.widgets.labels import ElidedLabel, Label
from studio.ui.widgets.layout import STRETCH, row
from studio.ui.wording import day_in_words

_MOST_CHANGES, _MOST_UNFOLDED = 6, 3


def _folded(changes: Sequence[DatedChange]) -> Iterator[list[DatedChange]]:
    """Many changes of one kind, made to one agent at one time, take one row."""

    def occasion(each: DatedChange) -> object:
        return each.event and each.event.commit.id, each.is_uncommitted

    for _, together in groupby(changes, occasion):
        kinds: dict[tuple[str, str, bool], list[DatedChange]] = {}
        for each in together:
            kinds.setdefault((each.change.agent.id, each.change.verb, not each.change.approval), []).append(each)
        for alike in kinds.values():
            yield from [alike] if len(alike) > _MOST_UNFOLDED else ([each] for each in alike)


class TitledCard(Card):
    """A table under a title, or a sentence in its place."""

    def __init__(self, title: str, table: FigureTable, *beside: QWidget) -> None:
        self.table, self._instead = table, Label(tone="muted", wrap=True)
        self._instead.setContentsMargins(13, 10, 13, 12)
        heading = row(ElidedLabel(title, "strong"), STRETCH, *beside, margins=(13, 9, 13, 9))
        heading.addStrut(20)
        super().__init__(heading, Hairline(), table, self._instead, margins=0, spacing=0)

    def show_rows(self, rows: Sequence[Sequence[Figure]], instead: str = "", most: int | None = None) -> None:
        self.table.set_rows(rows, most)
        self.table.setVisible(bool(rows))
        self._instead.setText(instead)
        self._instead.setVisible(not rows)


class ChangesCard(TitledCard):
    def __init__(self, shell: Shell, state: OverviewState) -> None:
        self._shell, self._state = shell, state
        self._all = Button("All", self.show_changes, kind="link")
        columns = (FigureColumn("", 84, False), FigureColumn("", is_number=False), FigureColumn("", 230))
        super().__init__("What changed", FigureTable("What changed", columns), self._all)
        state.changed.connect(self._follow)
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.table.setColumnWidth(2, min(max(self.width() * 2 // 5, 190), 340))

    def _changes(self) -> list[DatedChange]:
        """Without their dates while those are being read."""
        found, dated = self._state.figures, self._state.changes
        changes = [change for each in found.agents for change in each.changes] if found else []
        return dated if dated is not None and len(dated) == len(changes) else [*map(DatedChange, changes)]

    def _follow(self, part: str = "period") -> None:
        if part not in ("period", "figures", "changes"):
            return
        found, dated = self._state.figures, self._state.changes
        total = sum(len(each.changes) for each in found.agents) if found else 0
        instead = "Nothing. Choose a longer period, or teach an agent." if found and not total else "Reading…"
        self.show_rows([self._row(each) for each in islice(_folded(dated or []), _MOST_CHANGES)], instead)
        self._all.setText(f"All {total:,}")
        self._all.setVisible(bool(total))

    def _row(self, alike: list[DatedChange]) -> list[Figure]:
        change, event, is_uncommitted = alike[0]
        title, approval = entry_label(change.entry), change.approval
        if alike[1:]:
            title = f"{len(alike):,} lessons" + (f": {event.commit.subject}" if event else "")
        when = day_in_words(event.commit.date) if event else "in the Inbox" * is_uncommitted
        review = ("accepted" if approval.is_starting_point else "approved") if approval else "not reviewed"
        about = [Phrase(f"{change.agent.name} ·", "muted", "small")]
        about += [Phrase(review, "muted" if approval else "warning", "small")]
        about += [Phrase(f"· {when}", "muted", "small", is_optional=True)] if when else []
        show = partial(self._open, f"{change.verb}: {title}", alike)
        return [
            Figure([Phrase(change.verb, VERB_TONES[change.verb], "chip")], show),
            Figure([Phrase(title)], show, title),
            Figure(about, show, " · ".join(filter(None, (change.agent.name, change.review, when)))),
        ]

    def show_changes(self, agent: Agent | None = None) -> None:
        changes = [each for each in self._changes() if not agent or each.change.agent.id == agent.id]
        self._open(f"What changed in {agent.name}" if agent else "What changed", changes)

    def _open(self, title: str, changes: Sequence[DatedChange]) -> None:
        if period := self._state.period:
            ChangesDialog(self._shell, title, f"{period.in_words}.", changes).open()


class ReviewersCard(TitledCard):
    def __init__(self, shell: Shell, state: OverviewState) -> None:
        self._shell, self._state = shell, state
        columns = (
            FigureColumn("Reviewer", is_number=False),
            FigureColumn("Approved", 170),
            FigureColumn("Rejected", 96),
        )
        super().__init__("Who decided", FigureTable("Who decided", columns))
        state.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        found = self._state.figures
        rows = [self._row(each, found.period.in_words) for each in found.reviewers] if found else []
        self.show_rows(rows, "Nobody reviewed a change in this period." if found else "Reading…")

    def _row(self, each: ReviewerFigures, period: str) -> list[Figure]:
        def figure(verb: str, judged: Sequence[GivenVerdict], note: str = "") -> Figure:
            def show() -> None:
                VerdictsDialog(self._shell, f"{verb} by {each.name}", f"{period}.", judged).open()

            number = Phrase(f"{len(judged):,}", "text" if judged else "muted")
            return Figure([Phrase(note, "warning", "small"), number], show if judged else None)

        by_script = f"{len(each.unattended):,} by a script ·" if each.unattended else ""
        name = Figure([Phrase(each.name, role="strong")])
        return [name, figure("Approved", each.approved, by_script), figure("Rejected", each.rejected)]
