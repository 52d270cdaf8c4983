"""Ranks texts by how much they bear on a subject."""

import math
from collections import Counter
from collections.abc import Sequence

from studio.checks.words import content_words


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
