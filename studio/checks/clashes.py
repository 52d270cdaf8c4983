"""Finds the sentence in which two texts differ only by a negation or a number."""

import re
from collections import Counter
from dataclasses import dataclass

from rapidfuzz.distance import Indel

from studio.checks.words import content_words, sentences
from studio.knowledge.encoding import caseless

NEGATION = re.compile(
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


def find_clash(first: str, second: str) -> Clash | None:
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
        rest, negations = NEGATION.subn("", _MODAL.sub("", _NUMBER.sub("", plain)))
        claims.append(_Claim(sentence, content_words(rest), negations, numbers))
    return claims
