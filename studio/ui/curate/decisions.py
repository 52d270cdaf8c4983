"""What each of the table's keys does to the selected lessons, before moving on to the next."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QDialog

from studio.actions.curating import CuratingPass
from studio.actions.lesson_table import LessonRow, Outcome, TableScope, key_of, rows_of
from studio.checks.finding import Finding
from studio.checks.similar_groups import near_twins
from studio.knowledge.entry import Locator
from studio.ui.curate.dialogs import MoveLessonsDialog, RemovalDialog, point_at
from studio.ui.curate.facets import findings, twins
from studio.ui.curate.merge_dialog import MOST_MERGED, MergeDialog
from studio.ui.curate.state import TableState
from studio.ui.curate.table import LessonTable
from studio.ui.knowledge.commit_dialog import review_and_commit
from studio.ui.knowledge.editor_host import EditorHost
from studio.ui.knowledge.typed_text import draft_of_entry, draft_of_text


class Decisions:
    def __init__(self, state: TableState, table: LessonTable, editor_host: EditorHost) -> None:
        self._state, self._table, self._editor_host = state, table, editor_host
        self._editing: LessonRow | None = None
        self._to_edit: list[Locator] = []
        editor_host.mode_changed.connect(self._editor_changed)

    def possible(self) -> dict[str, Callable[[], object]]:
        """The commands that can run now, by name."""
        state, lessons = self._state, self._table.selected()
        if self._editor_host.editor:
            return {"save": self._editor_host.save, "commit": self._editor_host.save}
        found: dict[str, Callable[[], object]] = {}
        if state.edited.undo or not state.is_settled:
            found["undo"] = state.undo
        if state.edited.redo:
            found["redo"] = partial(state.undo, redo=True)
        if state.edited.proposal or not state.is_settled:
            found["commit"] = partial(review_and_commit, state.shell)
        if not lessons:
            return found
        keys = [lesson.key for lesson in lessons]
        found |= {
            "next": partial(self._table.step, 1),
            "previous": partial(self._table.step, -1),
            "true": partial(self._confirm, lessons),
            "remove": partial(self._decide, partial(CuratingPass.remove, keys=keys), keys, "Remove"),
            "reason": lambda: self._ask(RemovalDialog(state, lessons), keys[-1]),
            "move": lambda: self._ask(MoveLessonsDialog(state, lessons), keys[-1]),
            "point": partial(point_at, state, lessons, partial(self._table.move_past, keys[-1])),
            "merge": partial(self._merge, lessons),
        }
        if standing := [lesson.key for lesson in lessons if lesson.now and lesson.outcome != "Remove"]:
            found["edit"] = partial(self._edit, standing)
        if loaded := [lesson.key for lesson in lessons if lesson.loaded]:
            found["demand"] = partial(
                self._decide, partial(CuratingPass.load_on_demand, keys=loaded), loaded, "On demand"
            )
        if any(lesson.outcome for lesson in lessons):
            found["back"] = partial(state.decide, partial(CuratingPass.take_back, keys=keys), keys)
        return found

    def _decide(self, act: Callable[[CuratingPass], object], keys: Sequence[Locator], outcome: Outcome) -> None:
        self._state.decide(act, keys, outcome)
        self._table.move_past(keys[-1])

    def _ask(self, dialog: QDialog, last: Locator) -> None:
        dialog.accepted.connect(partial(self._table.move_past, last))
        dialog.open()

    def _confirm(self, lessons: Sequence[LessonRow]) -> None:
        facts = self._state.facts[findings.FACET]
        doubts = {lesson.key: findings.doubts_in(facts.get(lesson.entry)) for lesson in lessons}
        self._decide(partial(CuratingPass.confirm, keys=list(doubts), doubts=doubts), list(doubts), "Still true")

    def merge_finding(self, finding: Finding) -> None:
        places = [each.locator for each in finding.related] + [finding.locator]
        keys = {key_of(self._state.edited.laid.work, place.path, place) for place in places if place}
        lessons = [lesson for key, lesson in self._state.rows.items() if key in keys and lesson.now]
        if len(lessons) > 1:
            self._merge(lessons)
        else:
            self._state.shell.banner.info("You have merged or removed these already. That waits for your commit.")

    def _merge(self, lessons: Sequence[LessonRow]) -> None:
        """One lesson alone is merged with its twins, in whichever of the agent's documents they are."""
        state, first, laid = self._state, lessons[0], self._state.edited.laid
        scope, fact = TableScope(state.scope.agent), state.facts[twins.FACET].get(first.entry)

        def with_twins() -> list[LessonRow]:
            alike = fact.value if fact else [entry for entry, _ in near_twins(laid.work, first.entry, 2)]
            rows = {row.entry: row for row in rows_of(laid, scope) if row.now and row.entry != first.entry}
            return [first, *(rows[entry] for entry in alike if entry in rows)]

        def ask(found: Sequence[LessonRow], ticked: int = MOST_MERGED) -> None:
            if not 2 <= len(found) <= MOST_MERGED:
                state.shell.banner.info(f"Select from 2 to {MOST_MERGED} lessons to merge, with Shift or Ctrl.")
                return
            dialog = MergeDialog(state.shell, scope, found, ticked)
            dialog.accepted.connect(lambda: self._merged([lesson.key for lesson in dialog.chosen]))
            dialog.open()

        if len(lessons) > 1:
            ask(lessons)
        else:
            done = partial(ask, ticked=MOST_MERGED if fact else 2)
            state.session.read("curate.merge", lambda _: with_twins(), done, owner=state)

    def _merged(self, keys: Sequence[Locator]) -> None:
        self._state.expect(keys, "Merge")
        self._table.move_past(keys[0])

    def _edit(self, keys: Sequence[Locator]) -> None:
        """Several lessons are edited in turn."""
        self._editing, self._to_edit = self._state.rows.get(keys[0]), list(keys[1:])
        if self._editing and (entry := self._editing.now):
            self._table.select(keys[0])
            if entry.kind == "file":
                self._editor_host.begin(partial(draft_of_text, path=entry.path))
            else:
                self._editor_host.begin(partial(draft_of_entry, path=entry.path, locator=entry.locator))

    def _editor_changed(self) -> None:
        if self._editor_host.editor or (before := self._editing) is None:
            return
        self._editing, after = None, self._state.rows.get(before.key)
        if after and after.now == before.now:  # It was cancelled, which also ends the turns.
            return
        if self._to_edit:
            self._edit(self._to_edit)
        else:
            self._table.move_past(before.key)
