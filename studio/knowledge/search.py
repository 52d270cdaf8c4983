"""Finds text as it is typed, in any script, whatever its case and accents.

There is no word index: scanning one folded string per document is quick enough for every keystroke, finds parts
of words and unspaced scripts alike, and takes little memory.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

Source = TypeVar("Source")
Source_co = TypeVar("Source_co", covariant=True)
Span = tuple[int, int]

_ACCENTS = re.compile("[\u0300-\u036f\xad\u200b]")
_TERM = re.compile(r'"([^"]+)"|([^\s"]+)')
_SEPARATOR = "\0"


def fold(text: str) -> str:
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).replace("’", "'")
    return text.casefold().replace(_SEPARATOR, " ").replace("\r\n", " ").replace("\n", " ")


@dataclass(frozen=True, slots=True)
class Shelf(Generic[Source_co]):
    """Items that are searched together, such as the entries of one document."""

    source: Source_co
    titles: tuple[str, ...]
    texts: tuple[str, ...]
    folded_titles: str
    folded_texts: str


@dataclass(frozen=True, slots=True)
class Hit(Generic[Source_co]):
    shelf: Shelf[Source_co]
    position: int

    @property
    def title(self) -> str:
        return self.shelf.titles[self.position]

    @property
    def text(self) -> str:
        return self.shelf.texts[self.position]


def shelve(source: Source, items: Iterable[tuple[str, str]]) -> Shelf[Source]:
    """`items` are pairs of title and text."""
    pairs = list(items)
    return Shelf(
        source,
        tuple(title for title, _ in pairs),
        tuple(text for _, text in pairs),
        _SEPARATOR.join(" " + fold(title) for title, _ in pairs),
        _SEPARATOR.join(fold(text if title in text else f"{title} {text}") for title, text in pairs),
    )


def search(shelves: Sequence[Shelf[Source]], query: str, limit: int | None = None) -> list[Hit[Source]]:
    """Items that hold every word of `query`, best first. Quotes keep words together."""
    return list(islice(_ranked(shelves, terms(query)), limit))


def terms(query: str) -> list[str]:
    return [folded for phrase, word in _TERM.findall(query) if (folded := fold(phrase or word)).strip()]


def highlights(text: str, query: str) -> list[Span]:
    """Where the query's words stand in `text`, in order and without overlaps."""
    pieces = [fold(character) for character in text]
    origins = [at for at, piece in enumerate(pieces) for _ in piece]
    folded = "".join(pieces)
    found = sorted(match.span() for term in terms(query) for match in re.finditer(re.escape(term), folded))
    spans: list[Span] = []
    for start, end in ((origins[start], origins[end - 1] + 1) for start, end in found):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def excerpt(text: str, query: str, length: int = 140) -> str:
    """One line of `text`, starting shortly before the first match."""
    line = " ".join(text.split())
    folded = fold(line)
    first = min((at for term in terms(query) if (at := folded.find(term)) >= 0), default=0)
    # Folding may change lengths; scaling finds the place nearly enough.
    start = first * len(line) // max(len(folded), 1) - length // 5
    if start <= 0:
        return line[:length]
    start = line.find(" ", start, start + length // 10) + 1 or start
    return "…" + line[start : start + length]


def _ranked(shelves: Sequence[Shelf[Source]], words: list[str]) -> Iterator[Hit[Source]]:
    """Rank by rank, so that a query which matches everything stops as early as one that matches little."""
    if not words:
        return
    phrase = " ".join(words)
    longest_first = sorted(set(words), key=len, reverse=True)
    seen: set[tuple[int, int]] = set()

    def holding(candidates: Sequence[Shelf[Source]], wanted: list[str], in_titles: bool) -> Iterator[Hit[Source]]:
        for shelf in candidates:
            folded = shelf.folded_titles if in_titles else shelf.folded_texts
            for position in _positions(folded, wanted) if wanted[0] in folded else ():
                if (id(shelf), position) not in seen:
                    seen.add((id(shelf), position))
                    yield Hit(shelf, position)

    yield from holding(shelves, [f" {phrase}"], True)
    yield from holding(shelves, longest_first, True)
    if len(words) > 1:
        for word in longest_first[:2]:
            shelves = [shelf for shelf in shelves if word in shelf.folded_texts]
        yield from holding(shelves, [phrase], False)
    yield from holding(shelves, longest_first, False)


def _positions(folded: str, wanted: list[str]) -> Iterator[int]:
    position = start = 0
    while (at := folded.find(wanted[0], start)) >= 0:
        position += folded.count(_SEPARATOR, start, at)
        end = folded.find(_SEPARATOR, at)
        start = len(folded) if end < 0 else end
        item = folded[folded.rfind(_SEPARATOR, 0, at) + 1 : start]
        if all(word in item for word in wanted):
            yield position
