"""Finds texts that say the same in other words, by the rare words that they share (the cosine of TF-IDF)."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, combinations
from typing import NamedTuple

from studio.text.similarity import Gist, name_different_things
from studio.text.words import content_words

_ALIKE, _NEAR = 0.55, 0.3
_ALIKE_IF_TITLED = 0.45  # A section is longer than a list item, and has more words of its own.
_LARGEST_GROUP = 6  # More cannot be read side by side.
_SHORT = 30  # Words.
_NOT_PROSE = re.compile(r"```(?s:.*?)```|\[[^\[\]\n]*\](?:\([^()\s]*\))?|\S+/\S+")
_FEWEST_WORDS = 6  # Shorter texts share most of their words by chance.
_TITLE_WEIGHT = 2
_MOST_HOLDERS = 12  # A commoner word brings no pair together, which keeps the cost in line with the count.
_PROMISING = 0.12  # The share of such words that a pair must have in common.


class _Vector(NamedTuple):
    weights: dict[str, float]
    length: float


def alike_groups(gists: Sequence[Gist], belong_apart: Callable[[int, int], bool]) -> list[tuple[int, ...]]:
    """Each text is in at most one. All in a group are near each other, so that no chain joins strangers."""
    vectors = _vectors(gists)
    groups: dict[int, tuple[int, ...]] = {}
    for first, second in _alike_pairs(vectors, gists):
        joined = tuple(sorted({*groups.get(first, [first]), *groups.get(second, [second])}))
        if len(joined) <= _LARGEST_GROUP and all(
            _cosine(vectors[one], vectors[other]) >= _NEAR
            and not belong_apart(one, other)
            and _could_be_one(gists[one], gists[other])
            for one, other in combinations(joined, 2)
        ):
            groups.update(dict.fromkeys(joined, joined))
    return sorted(set(groups.values()))


def _could_be_one(first: Gist, second: Gist) -> bool:
    """Not so for two pointers to one file, for siblings, or for sections that share only a template's heading."""
    one, other = set(first.body_words), set(second.body_words)
    if min(len(content_words(_NOT_PROSE.sub(" ", each.body))) for each in (first, second)) < _FEWEST_WORDS:
        return False
    if max(len(one), len(other)) < _SHORT and name_different_things(first, second):
        return False
    return len(one & other) >= max(_FEWEST_WORDS, min(len(one), len(other)) / 4)


def _alike_pairs(vectors: Sequence[_Vector], gists: Sequence[Gist]) -> list[tuple[int, int]]:
    """The most alike first."""
    holders: defaultdict[str, list[int]] = defaultdict(list)
    for index, vector in enumerate(vectors):
        for word in vector.weights:
            holders[word].append(index)
    shared = Counter(
        chain.from_iterable(combinations(held, 2) for held in holders.values() if 1 < len(held) <= _MOST_HOLDERS)
    )
    sizes = [len(vector.weights) for vector in vectors]
    promising = (
        (first, second)
        for (first, second), count in shared.items()
        if count > 1 and count >= _PROMISING * min(sizes[first], sizes[second])
    )
    scored = sorted((-_cosine(vectors[first], vectors[second]), first, second) for first, second in promising)
    return [
        (first, second)
        for score, first, second in scored
        if -score >= (_ALIKE_IF_TITLED if gists[first].title_words and gists[second].title_words else _ALIKE)
    ]


def nearest(gists: Sequence[Gist], index: int, count: int) -> list[tuple[int, float]]:
    """The texts most like one of them, with their scores."""
    vectors = _vectors(gists)
    scored = [(at, _cosine(vectors[index], other)) for at, other in enumerate(vectors) if at != index]
    return sorted((each for each in scored if each[1] >= _NEAR), key=lambda each: -each[1])[:count]


def _vectors(gists: Sequence[Gist]) -> list[_Vector]:
    words = [each.words for each in gists]
    spread = Counter(chain.from_iterable(words))
    by_count = {count: 1 + math.log((1 + len(gists)) / (1 + count)) for count in set(spread.values())}
    rarity = {word: by_count[count] for word, count in spread.items()}
    vectors = []
    for each, own in zip(gists, words, strict=True):
        weights = {word: rarity[word] for word in own} if len(own) >= _FEWEST_WORDS else {}
        weights.update((word, _TITLE_WEIGHT * rarity[word]) for word in each.title_words if weights)
        vectors.append(_Vector(weights, math.hypot(*weights.values()) or 1))
    return vectors


def _cosine(first: _Vector, second: _Vector) -> float:
    product = sum(first.weights[word] * second.weights[word] for word in first.weights.keys() & second.weights.keys())
    return round(product / (first.length * second.length), 6)
