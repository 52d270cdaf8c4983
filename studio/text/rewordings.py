"""Finds texts that say the same in other words, by the rare words that they share (the cosine of TF-IDF)."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, combinations

from studio.text.similarity import Gist

ALIKE = 0.5
_FEWEST_WORDS = 6  # Shorter texts share most of their words by chance.
_TITLE_WEIGHT = 2
_MOST_HOLDERS = 12  # A commoner word brings no pair together, which keeps the cost in line with the count.
_PROMISING = 0.15


def alike_pairs(gists: Sequence[Gist], least: float = ALIKE) -> list[tuple[int, int, float]]:
    """(earlier, later, score), the most alike first."""
    vectors = _vectors(gists)
    holders: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
    for index, vector in enumerate(vectors):
        for word, weight in vector.items():
            holders[word].append((index, weight))
    partial: defaultdict[tuple[int, int], float] = defaultdict(float)
    for held in holders.values():
        if 1 < len(held) <= _MOST_HOLDERS:
            for (first, one), (second, other) in combinations(held, 2):
                partial[first, second] += one * other
    promising = (pair for pair, score in partial.items() if score >= _PROMISING * least / ALIKE)
    scored = [(first, second, _cosine(vectors[first], vectors[second])) for first, second in promising]
    return sorted((pair for pair in scored if pair[2] >= least), key=lambda pair: (-pair[2], pair))


def nearest(gists: Sequence[Gist], index: int, count: int, least: float) -> list[tuple[int, float]]:
    """The texts most like one of them, with their scores."""
    vectors = _vectors(gists)
    scored = [(at, _cosine(vectors[index], other)) for at, other in enumerate(vectors) if at != index]
    return sorted((each for each in scored if each[1] >= least), key=lambda each: -each[1])[:count]


def _vectors(gists: Sequence[Gist]) -> list[dict[str, float]]:
    words = [each.words for each in gists]
    spread = Counter(chain.from_iterable(words))
    rarity = {word: 1 + math.log((1 + len(gists)) / (1 + count)) for word, count in spread.items()}
    vectors = []
    for each, own in zip(gists, words, strict=True):
        weights = {word: rarity[word] for word in own}
        weights.update((word, _TITLE_WEIGHT * rarity[word]) for word in each.title_words)
        length = math.hypot(*weights.values())
        vectors.append({word: weight / length for word, weight in weights.items()} if len(own) >= _FEWEST_WORDS else {})
    return vectors


def _cosine(first: dict[str, float], second: dict[str, float]) -> float:
    return round(sum(first[word] * second[word] for word in first.keys() & second.keys()), 6)
