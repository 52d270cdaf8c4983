"""The words by which a task finds a lesson, in any script. The index stems those in English."""

import re
import unicodedata

from studio.text.encoding import caseless

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_PLAIN_LETTERS = "".join(chr(code).lower() if chr(code).isalnum() else " " for code in range(128))
_CAMEL_CASE = re.compile(r"\b[A-Za-z][a-z0-9]*+(?>[A-Z]++[a-z0-9]*+)++")
_CAMEL_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+")
_STEM_LENGTH = 5  # Of a word in another alphabet, whose endings the index does not know.
_GRAMMAR = """
a about after again all also am an and any are aren as at be because been before being both but by can cannot could d
did didn do does doesn doing don each for from had has have having he her here him his how i if in into is isn it its
just least less ll m may me might more most much must my no nor not now of off on once only or other our out over own re
s same shall she should so some such t than that the their them then there these they this those through to too until up
us ve very was we were what when where whether which while who whom why will with without won would yes yet you your
please thanks thank hello hi hey ok okay sure
и в на с по что это как не для или но из к у о
der die das und ist ein eine mit für nicht ich zu den von le la les des du et est un une pour dans que
el los las y en de
"""
GRAMMAR_WORDS = frozenset(_GRAMMAR.split())


def search_words(text: str) -> list[str]:
    """In order and with repeats. A camelCase name also gives its parts, and an unspaced script gives pairs."""
    text = _CAMEL_CASE.sub(lambda name: " ".join([name[0], *_CAMEL_PART.findall(name[0])]), text)
    words: list[str] = []
    for piece in (text,) if text.isascii() else text.split():
        words += piece.translate(_PLAIN_LETTERS).split() if piece.isascii() else _in_any_script(piece)
    return [word for word in words if word not in GRAMMAR_WORDS]


def _in_any_script(piece: str) -> list[str]:
    # Vowel signs are marks, which \w leaves out.
    letters = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in caseless(piece))
    words = []
    for unspaced, spaced in re.findall(f"([{_UNSPACED}]+)|([^ {_UNSPACED}]+)", letters):
        if unspaced:
            words += [unspaced[at : at + 2] for at in range(max(1, len(unspaced) - 1))]
        elif spaced not in GRAMMAR_WORDS:
            plain = re.sub("[\u0300-\u036f\ufe00-\ufe0f]", "", unicodedata.normalize("NFD", spaced))
            words += [plain if plain.isascii() else plain[:_STEM_LENGTH]] if plain else []
    return words
