"""Which rows of a diff are folded away: long unchanged runs, and the rest of a very long text."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from studio.knowledge.word_diff import DiffRow
from studio.ui.widgets.markup import is_fence

_KEPT_AROUND = 3
_ROWS_AT_ONCE = 150


@dataclass(frozen=True)
class Fold:
    rows: Sequence[DiffRow]
    is_the_rest: bool = False  # Of a long text. Otherwise the rows are unchanged ones.

    @property
    def caption(self) -> str:
        return (
            f"Read on: {len(self.rows):,} more lines"
            if self.is_the_rest
            else f"Show {len(self.rows):,} unchanged lines"
        )


def unfolded(items: Sequence[DiffRow | Fold]) -> list[DiffRow]:
    return [row for item in items for row in (item.rows if isinstance(item, Fold) else (item,))]


def first_piece(items: Sequence[DiffRow | Fold]) -> list[DiffRow | Fold]:
    """A view that is as tall as its text lays all of it out, so a very long one comes a piece at a time."""
    if len(items) < _ROWS_AT_ONCE + 20:
        return list(items)
    return [*items[:_ROWS_AT_ONCE], Fold(unfolded(items[_ROWS_AT_ONCE:]), is_the_rest=True)]


def fenced_lines(items: Sequence[DiffRow | Fold]) -> set[tuple[int, int]]:
    """The row and side of each line of a code block."""
    found, inside = set(), [False, False]
    for index, item in enumerate(items):
        for row in unfolded([item]):
            for side, text in enumerate((row.before, row.after)):
                if text and is_fence(text):
                    inside[side] = not inside[side]
                elif inside[side]:
                    found.add((index, side))
    return found


def folded_rows(rows: Sequence[DiffRow]) -> list[DiffRow | Fold]:
    runs = [(changed, list(run)) for changed, run in groupby(rows, lambda row: row.before != row.after)]
    result: list[DiffRow | Fold] = []
    for index, (changed, run) in enumerate(runs):
        start = _KEPT_AROUND if index else 0
        end = len(run) - (_KEPT_AROUND if index < len(runs) - 1 else 0)
        if changed or end - start < 5 or len(runs) == 1:
            result += run
        else:
            result += [*run[:start], Fold(run[start:end]), *run[end:]]
    return result
