"""The code that a lesson is about: as it is today, and what has changed there since the lesson was written."""

import re
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, product
from typing import Literal, NamedTuple

from rapidfuzz import fuzz

from studio.checks.cited import Citation, citations_of
from studio.checks.scope import Scope
from studio.history.file_history import FileHistory
from studio.history.renames import moved_to
from studio.knowledge.entry import Entry
from studio.knowledge.lesson import read_lesson
from studio.knowledge.mentions import mentions_in
from studio.knowledge.word_diff import Span, changed_spans, diff_rows
from studio.repository.log import Commit, Touch
from studio.text.encoding import decode, with_lf
from studio.text.words import content_words
from studio.workspace import Snapshot, Workspace

_MOST_FILES, _WINDOW, _LONGEST_LINE, _LARGEST_FILE = 3, 8, 240, 400_000
_NAME_WEIGHT = 4
_LONG_LESSON, _LINES_AROUND = 1500, 2
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}|\d{2,}")


class CodeLine(NamedTuple):
    number: int  # Today's. A removed line has that of the line after it.
    text: str
    sign: Literal["", "+", "-"] = ""
    marks: Sequence[Span] = ()


@dataclass(frozen=True)
class CodeExcerpt:
    path: str
    lines: tuple[CodeLine, ...]
    commit: Commit | None = None  # The one that changed these lines.
    commits: int = 0  # How many have changed the file since the lesson was written.
    is_gone: bool = False

    @property
    def is_change(self) -> bool:
        return any(line.sign for line in self.lines)


class CitedFile(NamedTuple):
    written: str  # As the lesson spells it.
    path: str  # Empty if it is gone.
    line: int = 0
    successor: str = ""


@dataclass(frozen=True)
class CodeEvidence:
    written: Commit | None = None
    files: tuple[CitedFile, ...] = ()
    excerpts: tuple[CodeExcerpt, ...] = ()
    claim: str = ""  # What the lesson says beyond its title, or the part of that which was asked about.


class EvidenceReader:
    """Keeps the history from one lesson to the next. For workers, of which several may call it at once."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._scope: Scope | None = None
        self._lock = threading.Lock()

    def scope(self, snapshot: Snapshot) -> Scope:
        with self._lock:
            known = self._scope
            if known is None or known.snapshot is not snapshot:
                fresh = Scope(snapshot, self._workspace, history=self._workspace.is_repository)
                if known and known.snapshot.revision == snapshot.revision:
                    fresh.past = known.past
                    if known.snapshot.listing.keys() == snapshot.listing.keys():
                        fresh.files = known.files
                _ = fresh.past
                known = self._scope = fresh
            return known

    def cited_files(self, snapshot: Snapshot, entry: Entry) -> tuple[CitedFile, ...]:
        scope = self.scope(snapshot)
        return _cited_files(scope, entry, citations_of(self._workspace, snapshot, entry, scope.files))

    def read(self, snapshot: Snapshot, entry: Entry, line: int = 0) -> CodeEvidence:
        """A long lesson names much code, so with a `line` of its file only the passage there is looked up."""
        scope = self.scope(snapshot)
        written = scope.written(entry)
        claim = "" if entry.kind == "bullet" and "\n" not in entry.text.strip() else read_lesson(entry.text).body
        if line and len(entry.text) > _LONG_LESSON:
            lines = snapshot.document(entry.path).text.split("\n")
            entry = replace(entry, text="\n".join(lines[max(line - 1 - _LINES_AROUND, 0) : line + _LINES_AROUND]))
            claim = "… " + "\n".join(lines[line - 1 : line + _LINES_AROUND])
        citations = citations_of(self._workspace, snapshot, entry, scope.files)
        files, subject = _cited_files(scope, entry, citations), _Subject(entry)
        named = [
            citation.places[0].path for citation in citations if citation.mention.kind == "name" and citation.places
        ]
        # Of a cited folder, the files that hold the lesson's names say more than its first.
        wanted = {each.path or each.written: each for each in files if not each.path.endswith("/")}
        wanted |= {path: CitedFile(path, path) for path, _ in Counter(named).most_common() if path not in wanted}
        wanted.pop(entry.path, None)
        found = [
            excerpt
            for cited in list(wanted.values())[:_MOST_FILES]
            for excerpt in _excerpts(scope, entry, cited, written, subject)
        ]
        return CodeEvidence(written, files, tuple(sorted(found, key=lambda excerpt: not excerpt.is_change)), claim)


class _Subject:
    """Scores lines of code by the names and words of a lesson. What is rare in the file counts most."""

    def __init__(self, entry: Entry) -> None:
        lesson = read_lesson(entry.text)
        self._words = set(filter(content_words, _words_in(f"{lesson.title}\n{lesson.body}")))
        names = {mention.target for mention in mentions_in(entry.text) if mention.kind == "name"}
        self._names = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)" if names else r"(?!)")

    def scores(self, lines: Sequence[CodeLine]) -> list[float]:
        hits = [(_words_in(line.text) & self._words, set(self._names.findall(line.text))) for line in lines]
        spread = Counter(hit for words, names in hits for hit in (*words, *names))
        return [
            sum(spread[word] ** -0.5 for word in words) + sum(_NAME_WEIGHT * spread[name] ** -0.25 for name in names)
            for words, names in hits
        ]

    def spans(self, text: str) -> list[Span]:
        return [found.span() for found in self._names.finditer(text)]


def _words_in(text: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in _WORD.findall(text)}


def _cited_files(scope: Scope, entry: Entry, citations: Sequence[Citation]) -> tuple[CitedFile, ...]:
    found: dict[str, CitedFile] = {}
    for mention, places in ((c.mention, c.places) for c in citations if c.mention.kind != "name"):
        if len(places) > 1 and mention.kind == "path":
            found.setdefault(mention.target, CitedFile(mention.target, places[0].path.rpartition("/")[0] + "/"))
        elif len(places) == 1:  # A bare name that many files have, such as mod.rs, is evidence of nothing.
            found.setdefault(mention.target, CitedFile(mention.target, *places[0]))
    present = {citation.mention.target for citation in citations if citation.places}
    for mention in mentions_in(entry.text):
        if mention.kind != "name" and mention.target not in present:
            former = _former(scope, entry, mention.target)
            if former or mention.declared:
                moved = moved_to(scope.past, former) if scope.past and former else None
                successor = moved.path if moved else scope.files.most_like(mention.target)
                found[mention.target] = CitedFile(mention.target, "", successor=successor)
    return tuple({each.path or each.written: each for each in found.values()}.values())


def _former(scope: Scope, entry: Entry, cited: str) -> str:
    paths = scope.former_files.find(cited, entry.path)
    return paths[0] if len(paths) == 1 else ""


def _excerpts(
    scope: Scope, entry: Entry, cited: CitedFile, written: Commit | None, subject: _Subject
) -> Iterator[CodeExcerpt]:
    past, path = scope.past, cited.path or cited.successor
    was_at = cited.path or _former(scope, entry, cited.written)
    data = (scope.snapshot.read(path) or b"") if path else b""
    touches = past.since(was_at, written) if past and written else []
    now = with_lf(decode(data)[0])
    then = now
    if past and touches:
        then = past.text(touches[-1].old) or now
    elif past and written and was_at in scope.snapshot.status and was_at in past.touches:
        then = past.text(past.touches[was_at][0].new) or now
    if max(len(now), len(then)) > _LARGEST_FILE or "\0" in now + then or not (now or then):
        return
    lines = _unified(then, now)
    scores = subject.scores(lines)
    for at, line in enumerate(lines):
        if line.number == cited.line and line.sign != "-":
            scores[at] += 10 * _NAME_WEIGHT
    # What was taken out is what the lesson described. What was only added seldom makes it untrue.
    weights = {"-": 1.0, "+": 0.3, "": 0.0}
    changed = [score * weights[line.sign] for line, score in zip(lines, scores, strict=True)]
    shown: list[CodeLine] = []
    if max(changed, default=0) >= max(1, max(scores) / 2) or not now:
        shown = _marked(lines[_best_window(changed)])
        commit = _commit_behind(past, touches, shown) if past else None
        yield CodeExcerpt(path or was_at, tuple(shown), commit, len(touches), is_gone=not path)
    standing = [at for at, line in enumerate(lines) if line.sign != "-"]
    today = [lines[at] for at in standing[_best_window([scores[at] for at in standing])]]
    if today and not {line.number for line in today} & {line.number for line in shown}:
        plain = (CodeLine(line.number, line.text, marks=subject.spans(line.text)) for line in today)
        yield CodeExcerpt(path, tuple(plain), commits=len(touches))


def _unified(then: str, now: str) -> list[CodeLine]:
    """Today's lines, with the removed ones before those that took their place."""
    if then == now:
        return [CodeLine(number, text[:_LONGEST_LINE]) for number, text in enumerate(now.rstrip("\n").split("\n"), 1)]
    lines, number = [], 1
    for is_changed, group in groupby((r for r in diff_rows(then, now) if not r.continues), lambda row: row.changed):
        run = list(group)
        lines += [CodeLine(number, r.before[:_LONGEST_LINE], "-") for r in run if is_changed and r.before is not None]
        for text in (row.after for row in run if row.after is not None):
            lines.append(CodeLine(number, text[:_LONGEST_LINE], "+" if is_changed else ""))
            number += 1
    return lines


def _best_window(scores: Sequence[float]) -> slice:
    """Around the best line, of which the neighbours have a say."""
    if not any(scores):
        return slice(0, _WINDOW)
    best = max(range(len(scores)), key=lambda at: 2 * scores[at] + bool(scores[at]) * sum(scores[at : at + 5]))
    start = max(0, min(best - 2, len(scores) - _WINDOW))
    return slice(start, start + _WINDOW)


def _marked(lines: list[CodeLine]) -> list[CodeLine]:
    """With the words that differ between each removed line and the added one that answers it."""
    removed, added = ([at for at, line in enumerate(lines) if line.sign == sign] for sign in "-+")
    pairs = sorted(product(removed, added), key=lambda pair: -fuzz.ratio(lines[pair[0]].text, lines[pair[1]].text))
    for old, new in pairs:
        is_one_change = old < new and all(line.sign for line in lines[old:new])
        if lines[old].marks or lines[new].marks or not is_one_change:
            continue
        old_spans, new_spans = changed_spans(lines[old].text, lines[new].text)
        lines[old], lines[new] = lines[old]._replace(marks=old_spans), lines[new]._replace(marks=new_spans)
    return lines


def _commit_behind(past: FileHistory, touches: Sequence[Touch], lines: Sequence[CodeLine]) -> Commit | None:
    line = max((line for line in lines if line.sign), key=lambda line: (line.sign == "-", len(line.text)), default=None)
    for touch in touches if line else ():
        if line and _count(line, past.text(touch.old)) != _count(line, past.text(touch.new)):
            return touch.commit
    return None


def _count(line: CodeLine, text: str) -> int:
    """As a whole line, since the one that took its place may well contain it."""
    return sum(each[:_LONGEST_LINE] == line.text for each in text.split("\n"))
