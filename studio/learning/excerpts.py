"""The parts of the code that lessons are about: around the names that they cite, or else where their words are."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from studio.checks.citations import FileIndex
from studio.checks.cited import citations_of
from studio.knowledge.entry import Entry
from studio.knowledge.mentions import mentions_in
from studio.knowledge.prompt import estimate_tokens
from studio.learning.budget import Material
from studio.learning.readable_code import ReadableCode
from studio.text.ranking import most_relevant, relevance
from studio.wording import listed

_BEFORE, _AFTER, _STRETCH = 3, 11, 14  # Lines.
_SHORT_FILE, _MOST_NAMES = 40, 15
_USUAL_PASSAGE = 140  # Tokens.
_FILES_PER_FOLDER = 2  # One cited folder must not crowd out the files that other lessons name.
_FEWEST_PASSAGES, _TOKENS_PER_PASSAGE = 8, 80  # A longer lesson makes more claims.
_NEARLY_BEST = 0.7
_DECLARING = "def|fn|func|function|class|struct|enum|trait|type|interface|const|static|let|message|table"
_DEFINES = rf"\b(?:{_DECLARING})\s+{{0}}\b|^\s*{{0}}\s*[:=]"
_SAYS_LITTLE = re.compile(r"\s*(?:pub use|use|import|from|#include|//[/!]?|#|/?\*+)\s")  # Imports and comments.


class CodeStretch(NamedTuple):
    path: str
    lines: range


@dataclass(frozen=True)
class CitedCode:
    passages: tuple[CodeStretch, ...]  # The most telling first.
    absent: tuple[str, ...]  # Paths and names that are nowhere.
    folders: tuple[str, ...]  # A line for each, with the names in it.


class Excerpts:
    def __init__(self, code: ReadableCode) -> None:
        self._code, self._files = code, FileIndex(code.snapshot.listing)
        self._cited: dict[Entry, CitedCode] = {}

    def cited_by(self, entry: Entry) -> CitedCode:
        if entry not in self._cited:
            self._cited[entry] = self._find(replace(entry, path=self._code.snapshot.locate(entry.path)))
        return self._cited[entry]

    def materials(self, entries: Sequence[Entry], room: int) -> list[Material]:
        """One for each file. The lessons take turns, so that the last has its evidence too."""
        cited = [self.cited_by(entry) for entry in entries]
        shown: dict[str, set[int]] = defaultdict(set)
        for path, lines in filter(None, chain(*zip_longest(*(each.passages for each in cited)))):
            new = [number for number in lines if number not in shown.get(path, ())]
            cost = estimate_tokens(self._code.numbered(path, new) + ("" if path in shown else path * 2))
            if cost <= room:
                room -= cost
                shown[path].update(new)
        materials = [
            Material(
                f"Code today: {path} ({len(self._code.lines(path))} lines)",
                self._code.numbered(path, sorted(numbers)),
                essential=True,
            )
            for path, numbers in shown.items()
        ]
        absent = ", ".join(dict.fromkeys(name for each in cited for name in each.absent))
        folders = "\n".join(dict.fromkeys(line for each in cited for line in each.folders))
        return [
            Material("Named by a lesson, perhaps as a library's, and nowhere in the repository", absent, True),
            Material("What the cited folders hold", folders, essential=True),
            *materials,
        ]

    def _find(self, entry: Entry) -> CitedCode:
        code = self._code
        citations = citations_of(code.workspace, code.snapshot, entry, self._files)
        named: dict[str, Iterator[CodeStretch]] = {}
        in_folders: list[CodeStretch] = []
        names: dict[str, str] = {}
        folders: list[str] = []
        for citation in citations:
            places = [place for place in citation.places if code.allows(place.path)]
            if citation.mention.target.endswith("/") and (inside := code.names_in(citation.mention.target[:-1])):
                folders.append(f"{citation.mention.target}: {listed(inside, _MOST_NAMES)}")
            words = _section_at(entry.text, citation.mention.start)
            if places and citation.mention.kind == "name":
                names[citation.mention.target] = places[0].path
            elif len(places) == 1:
                named.setdefault(places[0].path, self._by_words(words, *places[0]))
            else:
                for at in most_relevant(words, [place.path for place in places])[:_FILES_PER_FOLDER]:
                    in_folders += islice(self._by_words(words, *places[at]), 1)
        in_named = [self._around_name(name, path) for name, path in names.items() if path in named]
        elsewhere = [self._around_name(name, path) for name, path in names.items() if path not in named]
        by_words = chain(*zip_longest(*named.values()))
        passages = filter(None, [*chain(*zip_longest(in_named, by_words, elsewhere)), *in_folders])
        found = {citation.mention.target for citation in citations if citation.places}
        absent = [citation.mention.target for citation in citations if not citation.places]
        if code.workspace.is_repository:
            spans = [(citation.mention.start, citation.mention.end) for citation in citations]
            absent += [
                mention.target
                for mention in mentions_in(entry.text)
                if mention.kind == "name" and mention.target[0].isalpha() and mention.target not in found
                if not any(start <= mention.start < end for start, end in spans)
            ]
        return CitedCode(
            tuple(dict.fromkeys(passages))[: _most_passages(entry)], tuple(dict.fromkeys(absent)), tuple(folders)
        )

    def _around_name(self, name: str, path: str) -> CodeStretch | None:
        """Where it is defined, or else where it is first used."""
        lines, defines = self._code.lines_if_any(path), re.compile(_DEFINES.format(re.escape(name)), re.I)
        holding = [(number, line) for number, line in enumerate(lines, 1) if name in line]
        holding.sort(key=lambda each: (not defines.search(each[1]), bool(_SAYS_LITTLE.match(each[1]))))
        return _around(path, holding[0][0], len(lines)) if holding else None

    def _by_words(self, words: str, path: str, cited_line: int) -> Iterator[CodeStretch]:
        lines = self._code.lines_if_any(path)
        if len(lines) <= _SHORT_FILE:
            yield from [CodeStretch(path, range(1, len(lines) + 1))] if lines else ()
            return
        if 0 < cited_line <= len(lines):
            yield _around(path, cited_line, len(lines))
        starts = range(0, len(lines), _STRETCH // 2)
        # A file's opening comment has all of a lesson's words, and proves none of its claims.
        telling = lines if path.endswith(".md") else ["" if _SAYS_LITTLE.match(line) else line for line in lines]
        scores = relevance(words, ["\n".join(telling[start : start + _STRETCH]) for start in starts])
        for at in sorted(range(len(starts)), key=lambda at: -scores[at])[:3]:
            if scores[at] >= _NEARLY_BEST * max(scores):
                yield CodeStretch(path, range(starts[at] + 1, min(starts[at] + _STRETCH, len(lines)) + 1))


def likely_tokens(entry: Entry) -> int:
    """About how much code would be shown for it, without reading any."""
    return _USUAL_PASSAGE * min(2 * len(mentions_in(entry.text)), _most_passages(entry))


def _most_passages(entry: Entry) -> int:
    return max(_FEWEST_PASSAGES, estimate_tokens(entry.text) // _TOKENS_PER_PASSAGE)


def _section_at(text: str, offset: int) -> str:
    """A file that is cited under one subheading is about what stands there."""
    end = text.find("\n#", offset)
    return text[max(text.rfind("\n#", 0, offset), 0) : end if end > 0 else None]


def _around(path: str, line: int, length: int) -> CodeStretch:
    return CodeStretch(path, range(max(1, line - _BEFORE), min(length, line + _AFTER) + 1))
