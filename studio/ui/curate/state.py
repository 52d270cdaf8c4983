"""What the table shows, kept in step with the workspace and My edits through workers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from studio.actions.curating import CuratingPass
from studio.actions.lesson_table import (
    Budget,
    LessonRow,
    Outcome,
    TableScope,
    always_loaded,
    document_budgets,
    key_of,
    listed_rows,
)
from studio.checks.finding import Fix
from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.change import Change
from studio.knowledge.entry import Entry, Locator
from studio.review.edit_folding import lay_over
from studio.review.my_edits import Edited, MyEdits
from studio.ui.code_cards import reader_of
from studio.ui.curate.facts import Fact, Flag, Reading
from studio.ui.knowledge.nodes import Spot
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.workspace import Snapshot, Workspace


class Facet(ABC):
    """Adds a column, filters, chips, a card or a button to the table."""

    order: int
    column = ""  # Its heading, if it has one.
    about = ""  # The heading's tooltip.
    filters: tuple[str, ...] = ()

    @abstractmethod
    def read(self, reading: Reading) -> Mapping[Entry, Fact]:
        """On a worker, whenever the files or the findings change or `TableState.read_facts` is called."""

    def card(self, state: TableState, lesson: LessonRow, fact: Fact) -> QWidget | None:
        """Shown beside the selected lesson, so it must be quick."""
        return None

    def button(self, state: TableState) -> QWidget | None:
        """Stands above the table."""
        return None


@dataclass(frozen=True)
class _Contents:
    edited: Edited
    scope: TableScope
    rows: Sequence[LessonRow] = ()
    loaded: Budget | None = None
    documents: Mapping[str, Budget | None] = field(default_factory=dict)


def _read_contents(workspace: Workspace, snapshot: Snapshot, scope: TableScope) -> _Contents:
    edited = MyEdits(workspace).view(snapshot)
    laid = edited.laid
    if not any(agent.id == scope.agent for agent in (*laid.snapshot.agents, *snapshot.agents)):
        return _Contents(edited, scope)
    return _Contents(edited, scope, listed_rows(laid, scope), always_loaded(laid, scope), document_budgets(laid, scope))


class TableState(QObject):
    rows_changed = Signal()
    facts_changed = Signal()
    wanted = Signal(object)
    """The key of a row to select."""

    def __init__(self, shell: Shell, facets: Sequence[Facet], parent: QObject) -> None:
        super().__init__(parent)
        self.shell, self.session = shell, shell.session
        self.scope = TableScope("")
        self.facets = facets
        self.facts: dict[Facet, Mapping[Entry, Fact]] = {facet: {} for facet in self.facets}
        self.edited = Edited(lay_over(self.session.snapshot, ()))
        self.contents = _Contents(self.edited, self.scope)
        self.rows: dict[Locator, LessonRow] = {}
        self._expected: dict[Locator, Outcome] = {}  # Decisions that are shown before they have been stored.
        self._writing = 0
        self._facts_are_of: object = None
        self.session.findings_changed.connect(self.read_facts)

    @property
    def is_settled(self) -> bool:
        return not self._writing and self.contents.scope == self.scope

    def open(self, scope: TableScope) -> None:
        self.scope, self.session.browsed_agent = scope, scope.agent
        self.refresh()

    def refresh(self) -> None:
        if not self._writing:  # Each write brings its own rows, and is followed by another refresh.
            read = partial(_read_contents, self.session.workspace, self.session.snapshot, self.scope)
            self.session.read("curate.rows", lambda _: read(), self._refreshed, owner=self)

    def read_facts(self) -> None:
        session, entries = self.session, [row.entry for row in self.rows.values()]
        if not self.shell.is_showing("curate"):
            self._facts_are_of = None
            return
        reading = Reading(session.workspace, session.snapshot, entries, session.findings, reader_of(self.shell))
        for facet in self.facets:
            read, done = partial(_read_facet, facet, reading), partial(self._take_facts, facet)
            session.read(("curate.facts", facet.order), read, done, owner=self)

    def facts_of(self, row: LessonRow) -> list[tuple[Facet, Fact]]:
        return [(facet, fact) for facet, facts in self.facts.items() if (fact := facts.get(row.entry))]

    def flag_of(self, row: LessonRow) -> Flag | None:
        flags = (flag for _, fact in self.facts_of(row) for flag in fact.flags)
        return max(flags, key=lambda flag: flag.urgency, default=None)

    def row_of(self, entry: Entry) -> LessonRow | None:
        return self.rows.get(key_of(self.edited.laid.work, entry.path, entry.locator))

    def show_entry(self, entry: Entry) -> None:
        if row := self.row_of(entry):
            self.wanted.emit(row.key)
        else:
            self.shell.go("curate", Place(agent=self.scope.agent, locator=entry.locator))

    def decide(
        self,
        act: Callable[[CuratingPass], object],
        keys: Sequence[Locator] = (),
        outcome: Outcome = "",
        done: Callable[[], object] | None = None,
        failed: Callable[[StudioError], object] | None = None,
        owner: QObject | None = None,
    ) -> None:
        """The rows with these keys show `outcome` at once. `done` and `failed` are called only while `owner` lives."""
        curating = CuratingPass(self.session.workspace, self.scope)
        self._write(lambda: act(curating), done, failed, owner)
        self.expect(keys, outcome)

    def expect(self, keys: Sequence[Locator], outcome: Outcome) -> None:
        """Shows a decision until the rows are next read."""
        self._expected |= dict.fromkeys(keys, outcome)
        self._show(self.contents)

    def fix(self, row: LessonRow, fix: Fix) -> None:
        self.decide(lambda curating: curating.fix(row.key, fix))

    def undo(self, *, redo: bool = False) -> None:
        """Then goes to the first row that this changed."""
        edits = MyEdits(self.session.workspace)
        before = {(row.key, row.outcome, row.latest.text) for row in self.rows.values()}

        def show() -> None:
            if changed := [key for key, row in self.rows.items() if (key, row.outcome, row.latest.text) not in before]:
                self.wanted.emit(changed[0])

        self._write(edits.redo if redo else edits.undo, show, None)

    def go(self, spot: Spot) -> None:
        if spot.locator and (key := key_of(self.edited.laid.work, spot.path, spot.locator)) in self.rows:
            self.wanted.emit(key)

    def edit(
        self,
        label: str,
        build: Callable[[Snapshot], Change | None],
        done: Callable[[], object],
        failed: Callable[[StudioError], object],
        *,
        afterwards: Callable[[], object],
    ) -> None:
        edits = MyEdits(self.session.workspace)
        self._write(lambda: (edits.make(label, build), afterwards()), done, failed)

    def _write(
        self,
        act: Callable[[], object],
        done: Callable[[], object] | None,
        failed: Callable[[StudioError], object] | None,
        owner: QObject | None = None,
    ) -> None:
        workspace, snapshot, scope = self.session.workspace, self.session.snapshot, self.scope

        def work(_: Control) -> _Contents:
            act()
            return _read_contents(workspace, snapshot, scope)

        def finish(result: _Contents | StudioError) -> None:
            self._writing -= 1
            if not self._writing:
                self._expected.clear()
            self._show(self.contents if isinstance(result, StudioError) else result)
            is_heard = owner is None or isValid(owner)
            if isinstance(result, StudioError):
                (failed if failed and is_heard else self.shell.banner.error)(result)
            elif done and is_heard:
                done()

        self._writing += 1
        self.session.write("Saving your decision", work, finish, finish, owner=self)

    def _refreshed(self, contents: _Contents) -> None:
        if not self._writing:
            self._expected.clear()
            self._show(contents)

    def _show(self, contents: _Contents) -> None:
        if contents.scope != self.scope:
            return
        self.contents, self.edited = contents, contents.edited
        self.rows = {
            row.key: replace(row, outcome=self._expected[row.key]) if row.key in self._expected else row
            for row in contents.rows
        }
        self.rows_changed.emit()
        if (about := (self.session.snapshot.revision, [row.entry for row in contents.rows])) != self._facts_are_of:
            self._facts_are_of = about
            self.read_facts()

    def _take_facts(self, facet: Facet, facts: Mapping[Entry, Fact]) -> None:
        if facts != self.facts[facet]:
            self.facts[facet] = facts
            self.facts_changed.emit()


def _read_facet(facet: Facet, reading: Reading, _: Control) -> Mapping[Entry, Fact]:
    return facet.read(reading)
