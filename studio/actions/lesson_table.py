"""The lessons of an agent or a document as rows, each with what My edits have decided about it, and their budget."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.knowledge.document import Document
from studio.knowledge.entry import Entry, Locator, digest_of
from studio.knowledge.memory_index import note_behind
from studio.knowledge.prompt import estimate_tokens
from studio.review.edit_folding import Laid
from studio.review.edits_summary import SIGNPOST_TIE, is_merge
from studio.workspace import Snapshot
from studio.workspace.marks import pinned_in
from studio.workspace.pending_marks import pending_mark

Outcome = Literal["", "Still true", "Edited", "New path", "Merge", "Remove", "Moved", "On demand", "New"]
_PATH_LIKE = re.compile(r"/|\w\.[A-Za-z]")


@dataclass(frozen=True)
class TableScope:
    """Whose lessons a table lists: an agent's, or those of one of its documents."""

    agent: str  # Its id.
    path: str = ""  # As a proposal names it.


@dataclass(frozen=True)
class LessonRow:
    key: Locator  # Under its proposal path, so that it stays the same whatever is decided.
    entry: Entry  # As the files have it, or as it was added.
    now: Entry | None  # With My edits. None once it is gone.
    outcome: Outcome = ""
    changes: tuple[Change, ...] = ()  # Those of My edits that led to it.
    loaded: bool = True  # Whether the agent is always given it.
    pinned: bool = False

    @property
    def latest(self) -> Entry:
        return self.now or self.entry

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.latest.text)


class Budget(NamedTuple):
    before: int
    now: int
    limit: int
    unit: str = "tokens"

    @property
    def is_over(self) -> bool:
        return self.now > self.limit


def key_of(snapshot: Snapshot, path: str, locator: Locator) -> Locator:
    return Locator(snapshot.proposal_path(path), locator.group, locator.digest, locator.occurrence)


def documents_of(snapshot: Snapshot, agent_id: str) -> dict[str, str]:
    """By the path that a proposal names, the documents that hold lessons which can be changed."""
    infos = [info for agent in snapshot.agents if agent.id == agent_id for info in agent.documents]
    named = {info.path: snapshot.proposal_path(info.path) for info in infos if not info.twin_of}
    held = [info.path for info in infos if info.access in ("open", "sealed") and info.path in named]
    return {named[path]: path for path in held if snapshot.locate(named[path]) == path}


def rows_of(laid: Laid, scope: TableScope) -> list[LessonRow]:
    """In the order of the files. A lesson that My edits remove or move keeps its row."""
    work, edited = laid.work, laid.snapshot
    were, are = (
        {named: path for named, path in documents_of(side, scope.agent).items() if scope.path in ("", named)}
        for side in (work, edited)
    )
    edits = _Edits(laid)
    loading = cache(Snapshot.loading)

    def is_loaded(entry: Entry, snapshot: Snapshot) -> bool:
        return loading(snapshot, entry.path).when == "always" and not snapshot.never_loaded(entry)

    rows = []
    for path in were.values():
        pinned = pinned_in(work, path)
        for entry in work.document(path).entries:
            key = key_of(work, path, entry.locator)
            now, changes = edits.fate(key, entry)
            always = is_loaded(now, edited) if now else is_loaded(entry, work)
            outcome = _outcome(entry, now, changes, put_away=not always and is_loaded(entry, work))
            rows.append(LessonRow(key, entry, now, outcome, changes, always, entry in pinned))
    for named in are:
        for entry, changes in edits.arrivals(named):
            key = Locator(named, entry.group, f"new {digest_of(entry.text)}", entry.occurrence)
            rows.append(LessonRow(key, entry, entry, "New", changes, is_loaded(entry, edited)))
    return rows


def listed_rows(laid: Laid, scope: TableScope) -> list[LessonRow]:
    """A note's row stands for its index line too. A table of the index alone lists the lines."""
    rows = rows_of(laid, scope)
    listed = {row.entry.path for row in rows}
    return [row for row in rows if note_behind(row.entry.path, row.entry.text) not in listed]


def always_loaded(laid: Laid, scope: TableScope) -> Budget | None:
    """None while one of the agent's documents cannot be read."""
    with suppress(StudioError):
        before, now = (
            sum(side.always_loaded(agent).tokens for agent in side.agents if agent.id == scope.agent)
            for side in (laid.work, laid.snapshot)
        )
        return Budget(before, now, laid.snapshot.config.prompt_tokens)
    return None


def document_budgets(laid: Laid, scope: TableScope) -> dict[str, Budget | None]:
    """By proposal path, in lines unless it is the tokens that are too many. Only what is always loaded has one."""
    config, were, are = laid.snapshot.config, *(documents_of(side, scope.agent) for side in (laid.work, laid.snapshot))
    budgets: dict[str, Budget | None] = dict.fromkeys(are)
    for named, path in are.items():
        if laid.snapshot.loading(path).when != "always":
            continue
        now = laid.snapshot.document(path)
        sides: tuple[Document, Document] = (laid.work.document(were.get(named, path)), now)
        lines = Budget(sides[0].line_count, now.line_count, config.lines, "lines")
        tokens = Budget(estimate_tokens(sides[0].text), estimate_tokens(now.text), config.file_tokens)
        budgets[named] = tokens if now.split == "json" or (tokens.is_over and not lines.is_over) else lines
    return budgets


def _outcome(entry: Entry, now: Entry | None, changes: Sequence[Change], *, put_away: bool) -> Outcome:
    if any(map(is_merge, changes)):
        return "Merge"
    if any(change.action == "move" for change in changes):
        return "On demand" if put_away else "Moved"
    if now is None:
        return "Remove"
    if now.text != entry.text:
        differing = set(entry.text.split()) ^ set(now.text.split())
        return "New path" if differing and all(map(_PATH_LIKE.search, differing)) else "Edited"
    return "Still true" if changes else ""


class _Edits:
    """Follows each entry through My edits. Every entry of the result is given out once."""

    def __init__(self, laid: Laid) -> None:
        self._edited = laid.snapshot
        self._changes = [laid.base.as_proposed(change) for change in laid.fitting]
        self._by_key = {
            key_of(laid.base, c.path, c.target): c for c in self._changes if _is_on_an_entry(c) and c.target
        }
        self._marks: dict[tuple[str, str], list[Change]] = defaultdict(list)
        for change in self._changes:
            if mark := pending_mark(change):
                self._marks[mark.path, mark.text].append(change)
        self._left: dict[str, dict[str, list[Entry]]] = {}

    def fate(self, key: Locator, entry: Entry) -> tuple[Entry | None, tuple[Change, ...]]:
        if change := self._by_key.get(key):
            now = self._take(change.destination, change.after) if change.after is not None else None
            changes = [change]
        elif now := self._take(key.path, entry.text):
            changes = []
        else:  # Its whole file was rewritten or deleted, or an addition has joined it.
            changes = [c for c in self._changes if key.path in c.paths and (c.on_file or c.action in ("add", "move"))]
            now = self._take(key.path, next((t for t in self._unclaimed(key.path) if _grew(entry, t)), ""))
            changes = [c for c in changes if c.on_file or (now and (c.after or "") in now.text)]
        marks = self._marks.get((self._edited.proposal_path(now.path), now.text), ()) if now else ()
        return now, (*changes, *marks)

    def arrivals(self, named: str) -> Iterator[tuple[Entry, tuple[Change, ...]]]:
        for text, entries in self._unclaimed(named).items():
            for entry in entries:
                bringing = [c for c in self._changes if c.destination == named and c.after == text]
                if not any(change.tie.startswith(SIGNPOST_TIE) for change in bringing):
                    yield entry, (*bringing, *self._marks.get((named, text), ()))

    def _unclaimed(self, named: str) -> dict[str, list[Entry]]:
        if named not in self._left:
            self._left[named] = defaultdict(list)
            for entry in self._edited.document(self._edited.locate(named)).entries:
                self._left[named][entry.text].append(entry)
        return self._left[named]

    def _take(self, named: str, text: str) -> Entry | None:
        entries = self._unclaimed(named).get(text)
        return entries.pop(0) if entries else None


def _is_on_an_entry(change: Change) -> bool:
    return not change.on_file and change.kind not in ("gap", "spacing")


def _grew(entry: Entry, text: str) -> bool:
    return entry.kind == "file" or text.startswith(entry.text)
