"""Lays two texts side by side: which lines pair up, and which words differ within a pair."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel, Levenshtein

Span = tuple[int, int]

# Scripts written without spaces are compared a character at a time.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_TOKEN = re.compile(rf"[^\W{_UNSPACED}]+| +|.", re.DOTALL)
_ALIKE = 50
_LOOK_AHEAD = 12
_LONGEST_ROW = 3000
_LARGEST_TABLE = 200_000_000


class DiffRow(NamedTuple):
    """A line of each text. None means that side has no line here."""

    before: str | None
    after: str | None
    continues: bool = False
    """True for the later pieces of a line that was too long to lay out at once."""

    @property
    def changed(self) -> bool:
        return self.before != self.after


def diff_rows(before: str, after: str) -> tuple[DiffRow, ...]:
    old, new = _lines(before, after)
    rows: list[DiffRow] = []
    old_at = new_at = 0
    for old_start, new_start, size in _matches(old, new):
        rows += _pair(old[old_at:old_start], new[new_at:new_start])
        old_at, new_at = old_start + size, new_start + size
        rows += (DiffRow(line, line) for line in old[old_start:old_at])
    if max(map(len, old + new), default=0) > _LONGEST_ROW:
        return tuple(piece for row in rows for piece in _pieces(row))
    return tuple(rows)


def changed_spans(before: str, after: str) -> tuple[list[Span], list[Span]]:
    """The character ranges that differ. Both are empty when the lines share too little for marks to help."""
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    old_spans: list[Span] = []
    new_spans: list[Span] = []
    old_at = new_at = old_offset = new_offset = shared = 0
    for old_start, new_start, size in _matches(old, new):
        common = "".join(old[old_start : old_start + size])
        inside = (old_start or new_start) and old_start + size < len(old) and new_start + size < len(new)
        # A space or a small word between two long changes is chance, and marking around it makes confetti.
        long_change = max(old_start - old_at, new_start - new_at) > 2
        if size and inside and common.isascii() and len(common.strip(" ,")) <= (3 if long_change else 0):
            continue
        old_end = old_offset + sum(map(len, old[old_at:old_start]))
        new_end = new_offset + sum(map(len, new[new_at:new_start]))
        old_spans += [(old_offset, old_end)] if old_end > old_offset else []
        new_spans += [(new_offset, new_end)] if new_end > new_offset else []
        old_at, new_at = old_start + size, new_start + size
        old_offset, new_offset = old_end + len(common), new_end + len(common)
        shared += len(common)
    if shared < 0.2 * min(len(before), len(after)):
        return [], []
    return old_spans, new_spans


def merged(original: str, one: str, other: str) -> str | None:
    """`original` with the changes of both, or None where they touch the same words."""
    words = _TOKEN.findall(original)
    pieces: list[str] = []
    taken = -1
    for start, end, text in sorted({*_replacements(words, one), *_replacements(words, other)}):
        if start <= taken:
            return None
        pieces += [*words[max(taken, 0) : start], text]
        taken = end
    return "".join([*pieces, *words[max(taken, 0) :]])


def _replacements(old: list[str], text: str) -> Iterator[tuple[int, int, str]]:
    new = _TOKEN.findall(text)
    old_at = new_at = 0
    for old_start, new_start, size in _matches(old, new):
        if (old_start, new_start) != (old_at, new_at):
            yield old_at, old_start, "".join(new[new_at:new_start])
        old_at, new_at = old_start + size, new_start + size


def _lines(before: str, after: str) -> tuple[list[str], list[str]]:
    """Split at LF. Line ends are hidden unless they are mixed or are what changed."""
    if all(text.count("\r\n") == text.count("\n") for text in (before, after)):
        before, after = before.replace("\r\n", "\n"), after.replace("\r\n", "\n")
    short_before, short_after = before.removesuffix("\n"), after.removesuffix("\n")
    if before != after and short_before == short_after:
        short_before, short_after = before, after
    return short_before.split("\n") if before else [], short_after.split("\n") if after else []


def _matches(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int]]:
    """Runs that both share, ending with an empty run at the very end."""
    numbers: dict[str, int] = {}
    first, second = ([numbers.setdefault(item, len(numbers)) for item in items] for items in (old, new))
    # The longest common subsequence reads best, but its table grows with the product of the lengths.
    if len(first) * len(second) <= _LARGEST_TABLE:
        steps = Indel.editops(first, second)
    else:
        steps = Levenshtein.editops(first, second, score_hint=64)
    return [(block.a, block.b, block.size) for block in steps.as_matching_blocks()]


def _pair(old: list[str], new: list[str]) -> Iterator[DiffRow]:
    """Put each reworded line beside its new wording, and let the rest fill the gaps."""
    old_at = new_at = 0
    for index, line in enumerate(old):
        scores = [fuzz.ratio(line[:400], other[:400]) for other in new[new_at : new_at + _LOOK_AHEAD]]
        best = max(scores, default=0)
        if best < _ALIKE:
            continue
        partner = new_at + scores.index(best)
        rivals = old[index + 1 : index + _LOOK_AHEAD]
        if any(fuzz.ratio(rival[:400], new[partner][:400]) > best for rival in rivals):
            continue
        yield from _abreast(old[old_at:index], new[new_at:partner])
        yield DiffRow(line, new[partner])
        old_at, new_at = index + 1, partner + 1
    yield from _abreast(old[old_at:], new[new_at:])


def _abreast(old: list[str], new: list[str]) -> Iterator[DiffRow]:
    for index in range(max(len(old), len(new))):
        yield DiffRow(old[index] if index < len(old) else None, new[index] if index < len(new) else None)


def _pieces(row: DiffRow) -> Iterator[DiffRow]:
    old, new = (
        [] if line is None else [line[at : at + _LONGEST_ROW] for at in range(0, len(line) or 1, _LONGEST_ROW)]
        for line in (row.before, row.after)
    )
    for index, piece in enumerate(_abreast(old, new)):
        yield piece._replace(continues=index > 0)
