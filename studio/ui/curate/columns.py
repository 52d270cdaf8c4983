"""The table's columns, and the order and the filters that follow from them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from studio.actions.lesson_table import LessonRow
from studio.knowledge.entry import Locator
from studio.ui.curate.facets import twins
from studio.ui.curate.facts import Fact
from studio.ui.curate.state import Facet, TableState
from studio.ui.knowledge.nodes import entry_label

ALL, NEEDS_A_LOOK = "All", "Needs a look"
_LONG, _UNDECIDED = "Long", "Undecided"
_LONG_FROM = 200  # Tokens.
_TONES = {"Still true": "success", "Remove": "danger"}


@dataclass(frozen=True)
class Column:
    heading: str
    look: Literal["title", "chip", "number"]
    text: Callable[[LessonRow], str]
    order: Callable[[LessonRow], Any]
    width: int = 0
    about: str = ""
    tone: Callable[[LessonRow], str] = lambda _: "neutral"
    facet: Facet | None = None

    @property
    def starts_descending(self) -> bool:
        return self.look != "title"


def columns_of(state: TableState) -> list[Column]:
    def flagged(part: int, otherwise: object, row: LessonRow) -> Any:
        return flag[part] if (flag := state.flag_of(row)) else otherwise

    def of_facet(facet: Facet) -> Column:
        def fact(row: LessonRow) -> Fact:
            return state.facts[facet].get(row.entry) or Fact()

        width = 30 + 7 * len(facet.column)
        return Column(
            facet.column, "number", lambda r: fact(r).cell, lambda r: fact(r).order, width, facet.about, facet=facet
        )

    text, tone, urgency = partial(flagged, 0, ""), partial(flagged, 1, "neutral"), partial(flagged, 2, 0.0)
    size = "Its size. A token is about three quarters of a word"
    return [
        Column("Lesson", "title", lambda row: entry_label(row.latest), lambda row: entry_label(row.latest).casefold()),
        Column(NEEDS_A_LOOK, "chip", text, urgency, 120, tone=tone),
        Column("Tokens", "number", lambda row: f"{row.tokens:,}", lambda row: row.tokens, 76, size),
        *(of_facet(facet) for facet in state.facets if facet.column),
        Column("Decision", "chip", lambda row: row.outcome, lambda row: row.outcome, 92, tone=outcome_tone),
    ]


def outcome_tone(row: LessonRow) -> str:
    return _TONES.get(row.outcome, "accent")


def filters_of(state: TableState, row: LessonRow) -> set[str]:
    own = {ALL: True, _LONG: row.tokens >= _LONG_FROM, _UNDECIDED: not row.outcome}
    return {name for name, holds in own.items() if holds}.union(*(fact.filters for _, fact in state.facts_of(row)))


def filter_counts(state: TableState) -> dict[str, int]:
    """Every filter, in the order shown."""
    counts = Counter(name for row in state.rows.values() for name in filters_of(state, row))
    names = (ALL, *(name for facet in state.facets for name in facet.filters), _LONG, _UNDECIDED)
    return {name: counts[name] for name in names}


def arranged(state: TableState, column: Column | None, descending: bool) -> tuple[list[Locator], set[Locator]]:
    """The keys in order, and those that stand under a lesson that they are like. No column is the files' order."""
    rows = sorted(state.rows.values(), key=column.order, reverse=descending) if column else list(state.rows.values())
    if column is None or column.heading != NEEDS_A_LOOK:
        return [row.key for row in rows], set()
    places: dict[Locator, bool] = {}
    for row in rows:
        if row.key not in places:
            places[row.key] = False
            for twin in twins_of(state, row):
                places.setdefault(twin.key, True)
    return list(places), {key for key, follows in places.items() if follows}


def twins_of(state: TableState, row: LessonRow) -> list[LessonRow]:
    fact = state.facts[twins.FACET].get(row.entry)
    return [twin for entry in (fact.value if fact else ()) if entry != row.entry and (twin := state.row_of(entry))]
