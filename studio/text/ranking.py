"""Ranks texts by the words that they share with another."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from heapq import nlargest
from itertools import islice

from studio.text.words import content_words

FEW = 200  # Up to this many texts, every one is compared.
_CLOSEST = 20
_MOST_LOOKED_AT = 1000


class WordIndex:
    """Finds the few texts among many that are worth comparing with another, at a cost that does not grow with them.

    Each text is given as its distinct words, and is known by its place among them.
    """

    def __init__(self, texts: Iterable[Collection[str]]) -> None:
        self._sizes: list[int] = []
        self._holders: dict[str, list[int]] = defaultdict(list)
        for place, words in enumerate(texts):
            self._sizes.append(len(words))
            for word in words:
                self._holders[word].append(place)

    def near(self, words: Collection[str], wanted: Callable[[int], bool] | None = None) -> list[int]:
        """The places of the texts that share most of these words, in order. The rarest words are counted first."""
        if len(self._sizes) <= FEW:
            return [place for place in range(len(self._sizes)) if not wanted or wanted(place)]
        shared: Counter[int] = Counter()
        room = _MOST_LOOKED_AT
        for holders in sorted((self._holders.get(word, []) for word in sorted(words)), key=len):
            shared.update(holders[:room])
            room = max(0, room - len(holders))
        ranked = sorted(shared, key=shared.__getitem__, reverse=True)
        # A long text shares many words by chance, so those that share most are ranked again by their length.
        places = islice(filter(wanted, ranked) if wanted else ranked, FEW)
        return sorted(nlargest(_CLOSEST, places, key=lambda place: shared[place] / (len(words) + self._sizes[place])))


def relevance(subject: str, texts: Sequence[str]) -> list[float]:
    """How much each text bears on `subject`: the words that they share, the rarer among `texts` the better."""
    wanted = set(content_words(subject))
    words = [content_words(text) for text in texts]
    shared = [wanted.intersection(each) for each in words]
    spread = Counter(word for each in shared for word in each)
    return [
        sum(math.log(1 + len(texts) / spread[word]) for word in sorted(common)) / math.log(10 + len(own))
        for common, own in zip(shared, words, strict=True)
    ]


def most_relevant(subject: str, texts: Sequence[str]) -> list[int]:
    """The positions of `texts`, best first. Equals keep their order."""
    scores = relevance(subject, texts)
    return sorted(range(len(texts)), key=lambda at: -scores[at])
