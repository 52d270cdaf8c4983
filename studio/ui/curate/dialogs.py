"""The dialogs that a decision needs: a reason to remove, a place to move to, and a file to point to."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit

from studio.actions.curating import CuratingPass
from studio.actions.lesson_table import LessonRow
from studio.checks.code_evidence import CitedFile
from studio.knowledge.entry import Landing
from studio.ui.code_cards import reader_of
from studio.ui.curate.state import TableState
from studio.ui.knowledge.nodes import entry_label
from studio.ui.saving_dialog import SavingDialog
from studio.ui.widgets.labels import ElidedLabel
from studio.ui.widgets.layout import column, form
from studio.ui.widgets.path_field import PathField
from studio.ui.widgets.place_picker import picker_for_a_move
from studio.wording import counted

_MOST_PATHS = 6


class _DecisionDialog(SavingDialog):
    """It stays open, with what was typed, until the decision has been stored."""

    def __init__(self, state: TableState, lessons: Sequence[LessonRow], title: str, verb: str) -> None:
        about = entry_label(lessons[0].latest) if len(lessons) == 1 else counted(len(lessons), "lesson")
        super().__init__(state.shell, title, about, verb)
        self._state, self._keys = state, [lesson.key for lesson in lessons]

    def _decide(self, act: Callable[[CuratingPass], object]) -> None:
        self.hold()
        self._state.decide(act, done=self.accept, failed=self.show_error, owner=self)


class RemovalDialog(_DecisionDialog):
    def __init__(self, state: TableState, lessons: Sequence[LessonRow]) -> None:
        super().__init__(state, lessons, "Remove with a reason", "Remove")
        self._reason = QLineEdit(placeholderText="The history keeps it beside the removal.")
        self.body.addLayout(form(("Why", self._reason)))
        self._reason.setFocus()

    def submit(self) -> None:
        self._decide(partial(CuratingPass.remove, keys=self._keys, reason=self._reason.text()))


class MoveLessonsDialog(_DecisionDialog):
    def __init__(self, state: TableState, lessons: Sequence[LessonRow]) -> None:
        super().__init__(state, lessons, "Move to…", "Move")
        self._picker = picker_for_a_move(state.session, state.edited.snapshot, state.scope.agent)
        self._picker.add_to(self, self.button)
        self._picker.setFocus()

    def submit(self) -> None:
        landing = Landing(self._picker.place.path, self._picker.place.group)
        self._decide(partial(CuratingPass.move, keys=self._keys, landing=landing))


class _PointDialog(_DecisionDialog):
    def __init__(self, state: TableState, lessons: Sequence[LessonRow], cited: Sequence[CitedFile]) -> None:
        super().__init__(state, lessons, "Point to this file", "Point to it")
        self._fields: dict[str, PathField] = {}
        for each in cited[:_MOST_PATHS]:
            field = PathField(state.session, lambda path: not path.startswith(".studio/"), "Type part of its name")
            field.setText(each.successor)
            field.setAccessibleName(caption := f"In place of {each.written}")
            self.body.addLayout(column(ElidedLabel(caption, tone="muted"), field, spacing=3))
            self._fields[each.written] = field
        next(iter(self._fields.values())).setFocus()

    def submit(self) -> None:
        paths = {old: new for old, field in self._fields.items() if (new := field.text().strip(" `"))}
        self._decide(partial(CuratingPass.point, keys=self._keys, paths=paths))


def point_at(state: TableState, lessons: Sequence[LessonRow], then: Callable[[], object] = lambda: None) -> None:
    """Asks what takes the place of the files that are gone or, if none is, of any that the lessons name."""
    snapshot, reader = state.session.snapshot, reader_of(state.shell)

    def read() -> list[CitedFile]:
        cited = {each.written: each for lesson in lessons for each in reader.cited_files(snapshot, lesson.latest)}
        return [each for each in cited.values() if not each.path] or list(cited.values())

    def ask(cited: list[CitedFile]) -> None:
        if not cited:
            state.shell.banner.info("No file is named there. Edit a lesson to name one.")
            return
        dialog = _PointDialog(state, lessons, cited)
        dialog.accepted.connect(then)
        dialog.open()

    state.session.read("curate.point", lambda _: read(), ask, owner=state)
