"""Finds texts that say the same in other words, by the rare words that they share (the cosine of TF-IDF)."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain, combinations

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


class _Vectors:
    """A text's words are weighed when it is first compared, which most texts never are."""

    def __init__(self, gists: Sequence[Gist]) -> None:
        self._gists = gists
        self._words = [each.words for each in gists]
        self._weighed: dict[int, dict[str, float]] = {}

    def words(self, index: int) -> set[str]:
        return own if len(own := self._words[index]) >= _FEWEST_WORDS else set()

    def cosine(self, first: int, second: int) -> float:
        one, other = self._weights(first), self._weights(second)
        product = sum(one[word] * other[word] for word in one.keys() & other.keys())
        return product and round(product / (math.hypot(*one.values()) * math.hypot(*other.values())), 6)

    @cached_property
    def _spread(self) -> Counter[str]:
        return Counter(chain.from_iterable(self._words))

    def _weights(self, index: int) -> dict[str, float]:
        if index not in self._weighed:
            texts, title = 1 + len(self._gists), self._gists[index].title_words
            self._weighed[index] = {
                word: (_TITLE_WEIGHT if word in title else 1) * (1 + math.log(texts / (1 + self._spread[word])))
                for word in self.words(index)
            }
        return self._weighed[index]


def alike_groups(gists: Sequence[Gist], belong_apart: Callable[[int, int], bool]) -> list[tuple[int, ...]]:
    """Each text is in at most one. All in a group are near each other, so that no chain joins strangers."""
    vectors = _Vectors(gists)
    groups: dict[int, tuple[int, ...]] = {}
    for first, second in _alike_pairs(vectors, gists):
        joined = tuple(sorted({*groups.get(first, [first]), *groups.get(second, [second])}))
        if len(joined) <= _LARGEST_GROUP and all(
            vectors.cosine(one, other) >= _NEAR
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


def _alike_pairs(vectors: _Vectors, gists: Sequence[Gist]) -> list[tuple[int, int]]:
    """The most alike first."""
    holders: defaultdict[str, list[int]] = defaultdict(list)
    for index in range(len(gists)):
        for word in vectors.words(index):
            holders[word].append(index)
    shared = Counter(
        chain.from_iterable(combinations(held, 2) for held in holders.values() if 1 < len(held) <= _MOST_HOLDERS)
    )
    enough = [max(2, _PROMISING * len(vectors.words(index))) for index in range(len(gists))]
    promising = (pair for pair, count in shared.items() if count >= enough[pair[0]] or count >= enough[pair[1]])
    scored = sorted((-vectors.cosine(first, second), first, second) for first, second in promising)
    return [
        (first, second)
        for score, first, second in scored
        if -score >= (_ALIKE_IF_TITLED if gists[first].title_words and gists[second].title_words else _ALIKE)
    ]


def nearest(gists: Sequence[Gist], index: int, count: int) -> list[tuple[int, float]]:
    """The texts most like one of them, with their scores."""
    vectors = _Vectors(gists)
    scored = [(at, vectors.cosine(index, at)) for at in range(len(gists)) if at != index]
    return sorted((each for each in scored if each[1] >= _NEAR), key=lambda each: -each[1])[:count]
