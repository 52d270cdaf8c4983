"""Finds text as it is typed, in any script, whatever its case and accents.

There is no word index: scanning one folded string per document is quick enough for every keystroke, finds parts
of words and unspaced scripts alike, and takes little memory.
"""

import marshal
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice, tee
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


_fold_character = lru_cache(maxsize=4096)(fold)


@dataclass(frozen=True, slots=True)
class Shelf(Generic[Source_co]):
    """Items that are searched together, such as the entries of one document."""

    source: Source_co
    packed: bytes  # Titles and texts as written. Only those of a few hits are ever shown, so they are kept small.
    folded_titles: str
    folded_texts: str


@dataclass(frozen=True)
class Hit(Generic[Source_co]):
    shelf: Shelf[Source_co]
    position: int

    @cached_property
    def _item(self) -> tuple[str, str]:
        return _unpack(self.shelf.packed)[self.position]

    @property
    def title(self) -> str:
        return self._item[0]

    @property
    def text(self) -> str:
        return self._item[1]


def shelve(source: Source, items: Iterable[tuple[str, str]]) -> Shelf[Source]:
    """`items` are pairs of title and text."""
    pairs = list(items)
    return Shelf(
        source,
        zlib.compress(marshal.dumps(pairs), 1),
        _SEPARATOR.join(" " + fold(title) for title, _ in pairs),
        _SEPARATOR.join(fold(text if title in text else f"{title} {text}") for title, text in pairs),
    )


@lru_cache(maxsize=32)
def _unpack(packed: bytes) -> list[tuple[str, str]]:
    items: list[tuple[str, str]] = marshal.loads(zlib.decompress(packed))
    return items


def search(shelves: Sequence[Shelf[Source]], query: str, limit: int | None = None) -> list[Hit[Source]]:
    """Items that hold every word of `query`, best first. Quotes keep words together."""
    return list(islice(_ranked(shelves, terms(query)), limit))


def hit_with(shelf: Shelf[Source], text: str) -> Hit[Source] | None:
    return next((Hit(shelf, at) for at, (_, own) in enumerate(_unpack(shelf.packed)) if own == text), None)


def terms(query: str) -> list[str]:
    return [folded for phrase, word in _TERM.findall(query) if (folded := fold(phrase or word)).strip()]


def highlights(text: str, query: str) -> list[Span]:
    """Where the query's words stand in `text`, in order and without overlaps."""
    pieces = list(map(_fold_character, text))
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
    wanted = _rarest_first(shelves, words)
    seen: set[tuple[int, int]] = set()

    def holding(candidates: Iterable[Shelf[Source]], wanted: list[str], in_titles: bool) -> Iterator[Hit[Source]]:
        first = wanted[0]
        for shelf in candidates:
            folded = shelf.folded_titles if in_titles else shelf.folded_texts
            for position in _positions(folded, wanted) if first in folded else ():
                if (id(shelf), position) not in seen:
                    seen.add((id(shelf), position))
                    yield Hit(shelf, position)

    yield from holding(shelves, [f" {phrase}"], True)
    yield from holding(shelves, wanted, True)
    if len(words) > 1:
        # The second pass looks only where the first found the rarest word.
        for_phrase, for_words = tee(shelf for shelf in shelves if wanted[0] in shelf.folded_texts)
        yield from holding(for_phrase, [phrase], False)
        yield from holding(for_words, wanted, False)
    else:
        yield from holding(shelves, wanted, False)


def _rarest_first(shelves: Sequence[Shelf[Source]], words: list[str]) -> list[str]:
    sample = "".join(shelf.folded_texts[:4000] for shelf in shelves[:: len(shelves) // 16 + 1])
    return sorted(set(words), key=lambda word: (sample.count(word), -len(word)))


def _positions(folded: str, wanted: list[str]) -> Iterator[int]:
    position = start = 0
    while (at := folded.find(wanted[0], start)) >= 0:
        position += folded.count(_SEPARATOR, start, at)
        end = folded.find(_SEPARATOR, at)
        start = len(folded) if end < 0 else end
        item = folded[folded.rfind(_SEPARATOR, 0, at) + 1 : start]
        if all(word in item for word in wanted):
            yield position
