"""A curator's decisions on the rows of a table. Each is one step of My edits, however many lessons it is about."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from studio.actions import editing
from studio.actions.health import still_true_mark
from studio.actions.lesson_table import LessonRow, TableScope, rows_of
from studio.checks.citations import FileIndex
from studio.checks.finding import Finding, Fix, brief
from studio.errors import StudioError
from studio.knowledge.change import Change, edit_entry, file_change
from studio.knowledge.document import File
from studio.knowledge.entry import Entry, Landing, Locator
from studio.knowledge.lesson import format_related, read_lesson, rewrite_lesson
from studio.knowledge.markdown_spans import title_of
from studio.knowledge.memory_index import NOTE_TIE
from studio.learning.on_demand import idle_signposts, put_away
from studio.review.edit_folding import Laid
from studio.review.edits_summary import MERGE_TIE, is_merge
from studio.review.my_edits import MyEdits
from studio.workspace import Snapshot, Workspace
from studio.workspace.marks import Mark
from studio.workspace.pending_marks import is_marking
from studio.workspace.stored import new_id

Keys = Collection[Locator]
_Build = Callable[[Snapshot, list[LessonRow]], Sequence[Change]]


class CuratingPass:
    """A later decision on a row takes the place of any earlier one that it contradicts."""

    def __init__(self, workspace: Workspace, scope: TableScope) -> None:
        self._workspace, self._scope = workspace, scope

    def confirm(self, keys: Keys, doubts: Mapping[Locator, Sequence[Finding]]) -> None:
        """Marks the lessons as still true, which also answers the findings in `doubts`."""

        def build(snapshot: Snapshot, rows: list[LessonRow]) -> list[Change]:
            changes = []
            for row in rows:
                # A finding is about the text that was checked, so an edited lesson is checked afresh.
                answered = doubts.get(row.key, ()) if row.latest.text == row.entry.text else ()
                mark = still_true_mark(snapshot, answered[0], self._curator) if answered else self._plain_mark()
                mark = mark.model_copy(update={"more_evidence": tuple(finding.key for finding in answered[1:])})
                changes.append(_marking(snapshot, row, mark))
            return changes

        self._decide("Still True", keys, build, _removes_or_marks)

    def remove(self, keys: Keys, reason: str = "") -> None:
        def build(snapshot: Snapshot, rows: list[LessonRow]) -> list[Change]:
            return [replace(_removal(snapshot, row.now), reasoning=reason.strip()) for row in rows if row.now]

        self._decide("Remove", keys, build, lambda _: True)

    def merge(self, keys: Sequence[Locator], text: str, reason: str = "") -> None:
        """The first lesson gets `text`, and the others go. The changes land together or not at all."""
        if len(set(keys)) < 2 or not text.strip():
            raise StudioError("A merge needs two lessons or more, and the text that takes their place.")

        def build(snapshot: Snapshot, rows: list[LessonRow]) -> list[Change]:
            if len(rows) < len(keys):
                raise StudioError("One of these lessons has just changed. Look at them again.")
            kept, *others = (row.latest for row in rows)
            document, entry = editing.find_entry(snapshot, kept.path, kept.locator)
            why = reason.strip() or f"Merged with {', '.join(f'“{brief(other.title)}”' for other in others)}."
            title = read_lesson(text).title or (kept.title if kept.kind == "file" else title_of(text))
            into = reason.strip() or f"Merged into “{brief(title)}”."
            edit = edit_entry(document, entry, text, reasoning=why)
            changes = [edit if edit.after != edit.before else _marking(snapshot, rows[0], self._plain_mark())]
            changes += [replace(_removal(snapshot, other), reasoning=into) for other in others]
            snapshot.apply(changes)
            # A lesson that has been merged already brings that merge along.
            earlier = (change.tie for row in rows for change in row.changes if is_merge(change))
            tie = next(earlier, MERGE_TIE + new_id())
            return [replace(change, tie=tie) for change in changes]

        self._decide("Merge", keys, build, _removes_or_marks)

    def move(self, keys: Keys, landing: Landing) -> None:
        def build(snapshot: Snapshot, rows: list[LessonRow]) -> list[Change]:
            moves = [editing.move(snapshot, entry.path, entry.locator, landing) for entry in _movable(rows)]
            if moves := [move for move in moves if move.to or (move.target and move.target.group != move.group)]:
                return moves
            raise StudioError("That is the present place. Choose another.")

        self._decide("Move", keys, build, _removes_or_marks)

    def load_on_demand(self, keys: Keys) -> None:
        self._decide(
            "Load on Demand", keys, lambda snapshot, rows: put_away(snapshot, _movable(rows)), _removes_or_marks
        )

    def point(self, keys: Keys, paths: Mapping[str, str]) -> None:
        """Each lesson that spells out a key of `paths` gets its value there."""
        if not paths:
            raise StudioError("Name the file that the lesson should point to.")

        def build(snapshot: Snapshot, rows: list[LessonRow]) -> list[Change]:
            changes, files = [], FileIndex(snapshot.listing)
            for row in rows:
                document, entry = editing.find_entry(snapshot, row.latest.path, row.latest.locator)
                text, used = _repointed(entry.text, paths)
                if absent := [paths[old] for old in used if not files.find(paths[old], entry.path)]:
                    raise StudioError(f"There is no {absent[0]} in this workspace.")
                if text != entry.text:
                    why = " ".join(f"{old} is now {paths[old]}." for old in used)
                    changes.append(edit_entry(document, entry, text, reasoning=why))
            if not changes:
                raise StudioError("No chosen lesson would change. Name another file.")
            return changes

        self._decide("Point to a File", keys, build, _removes_or_marks)

    def fix(self, key: Locator, fix: Fix) -> None:
        """A finding's own fix, or a suggested wording. It was written against the files, so earlier edits give way."""

        def build(snapshot: Snapshot, _: list[LessonRow]) -> Sequence[Change]:
            snapshot.apply(fix.changes)
            return fix.changes

        self._decide(fix.label, [key], build, lambda _: True)

    def take_back(self, keys: Keys) -> None:
        self._decide("Take Back", keys, lambda *_: [], lambda _: True)

    @cached_property
    def _curator(self) -> str:
        return self._workspace.repository.identity()[0]

    def _plain_mark(self) -> Mark:
        return Mark(kind="still_true", path="", by=self._curator)

    def _decide(self, label: str, keys: Keys, build: _Build, gives_way: Callable[[Change], bool]) -> None:
        def chosen(laid: Laid) -> list[LessonRow]:
            rows = {row.key: row for row in rows_of(laid, self._scope)}
            return [rows[key] for key in keys if key in rows]

        def replaced(laid: Laid) -> set[str]:
            if len(rows := chosen(laid)) < len(keys):
                raise StudioError("A chosen lesson has just changed in its file. Look at it again, then repeat this.")
            ids = {change.id for row in rows for change in row.changes if gives_way(change)}
            notes = {change.tie for change in laid.fitting if change.id in ids and change.tie.startswith(NOTE_TIE)}
            ids |= {change.id for change in laid.fitting if change.tie in notes}
            return ids | idle_signposts([change for change in laid.fitting if change.id not in ids])

        MyEdits(self._workspace).make_many(label, lambda laid: build(laid.snapshot, chosen(laid)), replaced)


def merged_draft(entries: Sequence[Entry]) -> str:
    """The first lesson with the others' related files, for a person to finish."""
    lessons = [read_lesson(entry.text) for entry in entries]
    first = lessons[0]
    more = dict.fromkeys(path for lesson in lessons[1:] for path in lesson.paths if path not in first.paths)
    if not more or not first.related or "\n" in first.related:
        return entries[0].text
    return rewrite_lesson(entries[0].text, replace(first, related=f"{first.related}, {format_related(more)}"))


def _removes_or_marks(change: Change) -> bool:
    return change.action in ("remove", "delete") or (is_marking(change) and not is_merge(change))


def _marking(snapshot: Snapshot, row: LessonRow, mark: Mark) -> Change:
    mark = mark.on(snapshot, row.latest)
    about = f"“{brief(mark.title)}” in {row.latest.path} was checked."
    return file_change(mark.file, None, File(mark.dump()), reasoning=about)


def _removal(snapshot: Snapshot, entry: Entry) -> Change:
    if entry.kind == "file":
        return editing.deletion(snapshot, entry.path)
    return editing.removal(snapshot, entry.path, entry.locator)


def _movable(rows: Sequence[LessonRow]) -> list[Entry]:
    if fixed := next((row.latest for row in rows if row.latest.kind in ("file", "field")), None):
        raise StudioError(f"“{brief(fixed.title)}” is a whole {fixed.kind}, so it cannot be moved as a lesson can.")
    return [row.latest for row in rows]


def _repointed(text: str, paths: Mapping[str, str]) -> tuple[str, list[str]]:
    spellings = "|".join(map(re.escape, sorted(paths, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![\w/.-])(?:{spellings})(?![\w/-]|\.\w)")
    return pattern.sub(lambda found: paths[found[0]], text), list(dict.fromkeys(pattern.findall(text)))
