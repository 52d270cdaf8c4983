"""Cuts a text into sentences and word stems, in any script."""

import re
import sys
from functools import lru_cache

from studio.text.encoding import caseless

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_PLAIN_LETTERS = "".join(chr(code).lower() if chr(code).isalnum() else " " for code in range(128))
# \w leaves out the vowel signs of Indic scripts.
_WORD = re.compile(rf"[{_UNSPACED}]+|(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])+")
_FILLER = frozenset(
    re.findall(
        r"\w+",
        "a an the and or but if then of to in on at by for with from as is are was were be been it its this that "
        "these those when which use uses using can should must will all each only also has have do does always "
        "you your we s t и в на с по что это всегда",
    )
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[。！？；]|\n\s*(?=[-*+|#]|\d+[.)] |\n)")
PATH = re.compile(r"(?<=`)[^\s`/:]*+/[^\s`]++|(?<![^\s(])[\w.-]++(?>/[\w.-]++)++(?:/|(?<=\.\w\w)|(?<=\.\w{3}))")


def content_words(text: str) -> tuple[str, ...]:
    """Distinct word stems. Scripts without spaces give pairs of characters, and a path is one word."""
    if "/" in text and (paths := PATH.findall(text)):
        return (*_stems(PATH.sub(" ", text)), *dict.fromkeys(paths))
    return _stems(text)


def sentences(text: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_END.split(text) if part.strip()]


def _stems(text: str) -> tuple[str, ...]:
    if text.isascii():
        words = text.translate(_PLAIN_LETTERS).split()
    else:
        words = _WORD.findall(caseless(text))
        if _HAS_UNSPACED.search(text):
            words = [part for word in words for part in _pairs(word)]
    return tuple(filter(None, dict.fromkeys(map(_stem, words))))


def _pairs(word: str) -> list[str]:
    return [word[at : at + 2] for at in range(max(1, len(word) - 1))] if _HAS_UNSPACED.match(word) else [word]


@lru_cache(maxsize=200_000)
def _stem(word: str) -> str:
    if word in _FILLER:
        return ""
    if not word.isalpha():
        return sys.intern(word)
    if not word.isascii():
        return sys.intern(word[:5])
    return sys.intern(re.sub(r"(?<=...)(?:ies|ied|ing|ed|es|[esy])$", "", word)[:6])
