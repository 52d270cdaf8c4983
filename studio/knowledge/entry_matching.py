"""Decides which entries of two versions are the same lesson. Diffs, timelines, merges and marks all ask here."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from studio.knowledge.entry import Entry
from studio.text.ranking import FEW, WordIndex

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]|[^\W\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
# Dates and related files are alike in unrelated lessons, so they say nothing about identity.
_METADATA = re.compile(r"^\*\*(?:added|updated|related files?)\b.*$|\A#+ \w+:", re.M | re.I)
_REWORDED = 0.5
_EXTENDED = 0.85
_SHORTEST_EXTENDED = 4
_CANDIDATES = 4


def match_entries(old: Sequence[Entry], new: Sequence[Entry]) -> dict[int, int]:
    """For each index in `old` that lives on, its index in `new`. The entries may come from several files."""
    from rapidfuzz.distance import Indel

    codes: dict[tuple[str, str], int] = {}
    left, right = ([codes.setdefault((e.group, e.text), len(codes)) for e in side] for side in (old, new))
    pairs = {
        block.a + step: block.b + step
        for block in Indel.opcodes(left, right).as_matching_blocks()
        for step in range(block.size)
    }
    identities: tuple[Callable[[Entry], Hashable | None], ...] = (
        lambda e: (e.path.rpartition("/")[2], e.group) if e.kind in ("field", "file") else None,
        lambda e: (e.group, e.text),
        lambda e: e.text if e.kind != "field" else None,
    )
    for identity in identities:
        _pair_equal(old, new, pairs, identity, unique=False)
    _pair_equal(old, new, pairs, lambda e: e.title if e.kind == "section" else None, unique=True)
    _pair_similar(old, new, pairs)
    return pairs


def follow(entry: Entry, old: Sequence[Entry], new: Sequence[Entry]) -> Entry | None:
    """What became of one of the `old` entries."""
    index = match_entries(old, new).get(old.index(entry))
    return None if index is None else new[index]


def _unpaired(old: Sequence[Entry], new: Sequence[Entry], pairs: dict[int, int]) -> tuple[list[int], list[int]]:
    taken = set(pairs.values())
    return [at for at in range(len(old)) if at not in pairs], [at for at in range(len(new)) if at not in taken]


def _pair_equal(
    old: Sequence[Entry],
    new: Sequence[Entry],
    pairs: dict[int, int],
    identity: Callable[[Entry], Hashable | None],
    *,
    unique: bool,
) -> None:
    sides: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, (entries, free) in enumerate(zip((old, new), _unpaired(old, new, pairs), strict=True)):
        for at in free:
            if (key := identity(entries[at])) is not None:
                sides[key][side].append(at)
    for before, after in sides.values():
        if not unique or len(before) == len(after) == 1:
            pairs.update(zip(before, after, strict=False))


def _pair_similar(old: Sequence[Entry], new: Sequence[Entry], pairs: dict[int, int]) -> None:
    from rapidfuzz import process
    from rapidfuzz.distance import Indel

    free_old, free_new = _unpaired(old, new, pairs)
    if not free_old or not free_new:
        return
    letters: dict[str, str] = {}

    def spelled(entry: Entry) -> str:
        """One character for each word, which lets the fast string routines compare words."""
        words = _WORD.findall(_METADATA.sub("", entry.text).casefold())
        return "".join(letters.setdefault(word, chr(0x10000 + len(letters) % 0xFFFFF)) for word in words)

    choices = {at: spelled(new[at]) for at in free_new if new[at].kind != "field"}
    places = list(choices)
    index = WordIndex(map(set, choices.values())) if len(free_old) > FEW else None
    scored = []
    for at in free_old:
        words = spelled(old[at]) if old[at].kind != "field" else ""
        near = {places[each]: choices[places[each]] for each in index.near(set(words))} if index else choices
        found = process.extract(words, near, scorer=Indel.normalized_similarity, limit=_CANDIDATES) if words else []
        for other, score, other_at in found:
            shorter = min(len(words), len(other))
            shared = score * (len(words) + len(other)) / 2
            extended = shorter >= _SHORTEST_EXTENDED and shared >= _EXTENDED * shorter and score >= _REWORDED / 2
            if score >= _REWORDED or extended:
                scored.append((-score, abs(at - other_at), at, other_at))
    taken = set(pairs.values())
    for _, _, at, other_at in sorted(scored):
        if at not in pairs and other_at not in taken:
            pairs[at] = other_at
            taken.add(other_at)
