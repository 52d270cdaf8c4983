"""How alike two lessons are, in any script, and which pairs among many are worth comparing.

Likeness only ever flags: a lesson and its negation are more alike than two wordings of one lesson.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from rapidfuzz.distance import Indel

from studio.text.encoding import caseless
from studio.text.words import PATH, content_words, sentences

_NAME = re.compile(r"\b(?:[A-Z]{2,}|[A-Za-z]+(?:_|[a-z][A-Z]))\w*", re.A)
_SHORT = 25  # Words.
_RAREST_WORDS = 8
_NEIGHBOURS = 6
_NEGATION = re.compile(
    r"(?:\b(?:not|no|never|cannot|avoid|without|\w+n['’]t|dont|не|нет|нельзя|никогда|без|nicht|nie|niemals|kein\w{0,2}"
    r"|ne|nunca|não|नहीं|لا|לא)\b\s*)+|不得|切勿|禁止|[不没勿]|ない|ません|않|ไม่"
)
_MODAL = re.compile("必须|务必|总是|应该|可以|[要应能可请]")
_NUMBER_WORDS = {
    word: str(value)
    for value, word in enumerate(re.findall(r"\w+", "two three four five six seven eight nine ten"), start=2)
} | {"once": "1", "twice": "2"}
_NUMBER = re.compile(
    rf"(?<![a-z\d#_.-])\d+(?:[.,]\d+)*|\b(?:{'|'.join(_NUMBER_WORDS)})\b|[一二两三四五六七八九十百]+(?=[次秒分天个])"
)
_NOT_A_QUANTITY = re.compile(r"\d{4}-\d\d-\d\d|^[ \t*>-]*+\d++[.)] |\.\w+:[\d, -]+", re.M)


@dataclass(frozen=True, slots=True)
class Gist:
    """What a lesson says, without its dates, related files and filler words."""

    body: str
    body_words: tuple[str, ...]
    title_words: tuple[str, ...]

    @property
    def words(self) -> set[str]:
        return {*self.body_words, *self.title_words}


@dataclass(frozen=True)
class Clash:
    """Two sentences that are the same but for `cause`."""

    cause: str
    first: str
    second: str


@dataclass(frozen=True)
class _Claim:
    sentence: str
    rest: tuple[str, ...]
    negations: int
    numbers: Counter[str]


@dataclass(frozen=True)
class Likeness:
    score: float
    identical: bool
    clash: Clash | None


def gist_of(title: str, body: str) -> Gist:
    return Gist(body, content_words(body), content_words(title)) if body else Gist(title, content_words(title), ())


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
    if (point_apart and score < 0.9) or (is_short and name_different_things(first, second)):
        return None
    # Short lessons share most of their words by chance: "Run the unit tests", "Run the smoke tests".
    needed = max(0.6, 0.9 - 0.02 * min(len(body_a), len(body_b)))
    if _same_subject(set(first.title_words), set(second.title_words)):
        needed -= 0.15
    clash = _find_clash(first.body, second.body)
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
        return Likeness(share, False, _find_clash(lesson.body, passage.body))
    return compare(lesson, passage)


def passages(text: str) -> list[Gist]:
    """The paragraphs, list items and sentences of a definition."""
    blocks = [block.strip() for block in re.split(r"\n\s*\n|\n(?=\s*(?:[-*+]|\d+[.)]) )|(?m:^#.*$)", text)]
    parts = dict.fromkeys(chain(blocks, *map(sentences, blocks)))
    return [Gist(part, words, ()) for part in parts if len(words := content_words(part)) >= 2]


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


def name_different_things(first: Gist, second: Gist) -> bool:
    """ "API settings are in `api/config.py`" and "Worker settings are in `worker/config.py`" are siblings."""

    def names_more(one: Gist, other: Gist) -> bool:
        prose = PATH.sub(" ", one.body)
        names = {
            *PATH.findall(one.body),
            *(name for name in _NAME.findall(prose) if not _NEGATION.match(name.lower())),
        }
        return any(content_words(f"`{name}`") and name.lower() not in other.body.lower() for name in names)

    return names_more(first, second) and names_more(second, first)


def _same_subject(first: set[str], second: set[str]) -> bool:
    """Titles that swap one word for another name siblings: "Custom Debug", "Custom Clone"."""
    return _overlap(first, second) >= 0.6 and not len(first - second) == len(second - first) == 1


def _overlap(first: set[str], second: set[str]) -> float:
    return 2 * len(first & second) / (len(first) + len(second)) if first and second else 0.0


def _find_clash(first: str, second: str) -> Clash | None:
    ours, theirs = _claims(first), _claims(second)
    in_both = {claim.sentence for claim in ours} & {claim.sentence for claim in theirs}
    theirs = [claim for claim in theirs if claim.sentence not in in_both]
    for claim in ours:
        if claim.sentence in in_both or len(claim.rest) < 2 or not theirs:
            continue
        twin = max(theirs, key=lambda other: Indel.normalized_similarity(claim.rest, other.rest))
        if Indel.normalized_similarity(claim.rest, twin.rest) < 0.85:
            continue
        if claim.negations != twin.negations:
            return Clash("a negation", claim.sentence, twin.sentence)
        if claim.numbers - twin.numbers and twin.numbers - claim.numbers:
            return Clash("a number", claim.sentence, twin.sentence)
    return None


def _claims(text: str) -> list[_Claim]:
    claims = []
    for sentence in sentences(text)[:200]:
        plain = _NOT_A_QUANTITY.sub(" ", caseless(sentence))
        numbers = Counter(_NUMBER_WORDS.get(number, number.replace(",", "")) for number in _NUMBER.findall(plain))
        rest, negations = _NEGATION.subn("", _MODAL.sub("", _NUMBER.sub("", plain)))
        claims.append(_Claim(sentence, content_words(rest), negations, numbers))
    return claims
