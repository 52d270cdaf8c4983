"""How alike two lessons are, in any script, and which pairs among many are worth comparing.

Likeness only ever flags: a lesson and its negation are more alike than two wordings of one lesson.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from studio.checks.clashes import NEGATION, Clash, find_clash
from studio.checks.words import PATH, content_words, sentences
from studio.knowledge.encoding import caseless
from studio.knowledge.lesson import Lesson, read_lesson

_NAME = re.compile(r"\b(?:[A-Z]{2,}|[A-Za-z]+(?:_|[a-z][A-Z]))\w*", re.A)
_SHORT = 25  # Words.
_RAREST_WORDS = 8
_NEIGHBOURS = 6


@dataclass(frozen=True, slots=True)
class Gist:
    """What a lesson says, without its dates, related files and filler words."""

    text: str  # Its body is read again when needed, which spares a copy of every lesson.
    body_words: tuple[str, ...]
    title_words: tuple[str, ...]
    is_passage: bool = False

    @property
    def body(self) -> str:
        lesson = Lesson(body=self.text) if self.is_passage else read_lesson(self.text)
        return lesson.body or lesson.title

    @property
    def words(self) -> set[str]:
        return {*self.body_words, *self.title_words}


@dataclass(frozen=True)
class Likeness:
    score: float
    identical: bool
    clash: Clash | None


def gist(text: str, lesson: Lesson | None = None) -> Gist:
    """Pass `lesson` if the text has been read already."""
    lesson = lesson or read_lesson(text)
    if not lesson.body:
        return Gist(text, content_words(lesson.title), ())
    return Gist(text, content_words(lesson.body), content_words(lesson.title))


def compare(first: Gist, second: Gist) -> Likeness | None:
    """None unless the two say nearly the same, or nearly the same with opposite sense."""
    body_a = set(first.body_words)
    if 3 * len(body_a.intersection(second.body_words)) < max(1, min(len(body_a), len(second.body_words))):
        return None
    body_b = set(second.body_words)
    score = _overlap(body_a, body_b)
    if first.title_words or second.title_words:
        score = max(score, _overlap(first.words, second.words))
    if score < 0.45 or max(len(body_a), len(body_b)) < 2:
        return None
    if _plain(first.body) == _plain(second.body):
        return Likeness(1.0, True, None)
    is_short = min(len(body_a), len(body_b)) < _SHORT
    paths_a, paths_b = _paths(first), _paths(second)
    # The lines of an index are alike in all but where they point.
    point_apart = paths_a != paths_b if is_short else bool(paths_a and paths_b and paths_a.isdisjoint(paths_b))
    if (point_apart and score < 0.9) or (is_short and _name_different_things(first, second)):
        return None
    # Short lessons share most of their words by chance: "Run the unit tests", "Run the smoke tests".
    needed = max(0.6, 0.9 - 0.02 * min(len(body_a), len(body_b)))
    if _same_subject(set(first.title_words), set(second.title_words)):
        needed -= 0.15
    clash = find_clash(first.body, second.body)
    # Where the clashing sentence is the whole lesson, nothing else has to agree.
    whole = clash is not None and len(clash.first) > 0.8 * len(first.body)
    return Likeness(score, False, clash) if score >= needed or whole else None


def restates(lesson: Gist, passage: Gist) -> Likeness | None:
    """Like `compare`, but the passage may say more than the lesson."""
    words = lesson.body_words
    share = len(set(passage.body_words).intersection(words)) / max(len(words), 1)
    if share < 0.4 or not _paths(lesson) <= _paths(passage):
        return None
    if sum(not word.isdigit() for word in words) >= 5 and share >= 0.9 and len(passage.body_words) <= 8 * len(words):
        return Likeness(share, False, find_clash(lesson.body, passage.body))
    return compare(lesson, passage)


def passages(text: str) -> list[Gist]:
    """The paragraphs, list items and sentences of a definition."""
    blocks = [block.strip() for block in re.split(r"\n\s*\n|\n(?=\s*(?:[-*+]|\d+[.)]) )|(?m:^#.*$)", text)]
    parts = dict.fromkeys(chain(blocks, *map(sentences, blocks)))
    return [Gist(part, words, (), True) for part in parts if len(words := content_words(part)) >= 2]


def candidate_pairs(gists: Sequence[Gist]) -> list[tuple[int, int]]:
    """Pairs (earlier, later) that share two of their rarest words.

    Sharing one rare word would still grow with the square of the count, as the vocabulary does not grow.
    """
    frequency = Counter(chain.from_iterable(each.body_words for each in gists))
    rank = {word: place for place, word in enumerate(sorted(frequency, key=frequency.__getitem__))}
    lone = sum(count == 1 for count in frequency.values())
    holders: defaultdict[int, list[int]] = defaultdict(list)
    rarest: list[tuple[int, ...]] = []
    for index, each in enumerate(gists):
        places = sorted(map(rank.__getitem__, each.body_words))
        rarest.append(tuple(places[bisect_left(places, lone) :][:_RAREST_WORDS]))
        # The last word has no second after it, unless it is the only one.
        for word in rarest[-1][:-1] or rarest[-1]:
            holders[word].append(index)
    seen: set[tuple[int, int]] = set()
    for word, indexes in holders.items():
        latest: dict[int, int] = {}
        runs: dict[int, list[int]] = {}
        for index in indexes:
            words = rarest[index]
            for second in words[words.index(word) + 1 :] or words:
                if second in latest:
                    run = runs.setdefault(second, [])
                    run.append(latest[second])
                    # A thousand copies of one lesson must not make half a million pairs.
                    seen.update((other, index) for other in run[-_NEIGHBOURS:])
                latest[second] = index
    return sorted(seen)


def _plain(text: str) -> list[str]:
    return caseless(text).strip("-*+ \r\n.。").split()


def _paths(lesson: Gist) -> set[str]:
    return {word for word in lesson.body_words if "/" in word}


def _name_different_things(first: Gist, second: Gist) -> bool:
    """ "API settings are in `api/config.py`" and "Worker settings are in `worker/config.py`" are siblings."""

    def names_more(one: Gist, other: Gist) -> bool:
        prose = PATH.sub(" ", one.body)
        names = {
            *PATH.findall(one.body),
            *(name for name in _NAME.findall(prose) if not NEGATION.match(name.lower())),
        }
        return any(content_words(f"`{name}`") and name.lower() not in other.body.lower() for name in names)

    return names_more(first, second) and names_more(second, first)


def _same_subject(first: set[str], second: set[str]) -> bool:
    """Titles that swap one word for another name siblings: "Custom Debug", "Custom Clone"."""
    return _overlap(first, second) >= 0.6 and not len(first - second) == len(second - first) == 1


def _overlap(first: set[str], second: set[str]) -> float:
    return 2 * len(first & second) / (len(first) + len(second)) if first and second else 0.0
