"""A finished task, its code, and who took part in it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit

from studio.errors import StudioError
from studio.jobs import Control
from studio.learning.corrections import Conversation
from studio.learning.involvement import Involvement, who_can_reflect, who_was_involved
from studio.learning.reflection import finished_task
from studio.learning.task_diff import TaskDiff, task_diff
from studio.learning.triggers import Trigger
from studio.ui.session import Session
from studio.ui.teach.code_diff import CodeDiffDialog
from studio.ui.teach.conversation_file import choose_conversation, read_conversation
from studio.ui.teach.dialog_data import TeachData
from studio.ui.teach.pick_list import Pick, PickList
from studio.ui.teach.tab import MARGINS, Tab
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.drop_downs import AgentBox, NarrowBox
from studio.ui.widgets.labels import ElidedLabel
from studio.ui.widgets.layout import form, row
from studio.wording import counted, shortened

_PAUSE_IN_TYPING = 500
_MOST_SUGGESTED = 4


class ReflectionTab(Tab):
    name = "Reflection"
    needs_model = True
    sends_context = False

    def __init__(self, session: Session, teach_data: TeachData) -> None:
        super().__init__(session, teach_data)
        self._diff: TaskDiff | StudioError = StudioError("The code is still being read.")
        self._involved: list[Involvement] = []
        self._task = self.editor("Task", "What was done?", lines=2)
        self._notes = self.editor("Review notes", "What did the review find? Optional.", lines=2)
        self._code = NarrowBox("Code")
        self._code.addItem("Uncommitted changes", "")
        self._code.addItem("A range of commits", None)
        for commit, subject in teach_data.commits.items():
            self._code.addItem(f"Commit {commit}: {shortened(subject, 42)}", commit)
        self._range = QLineEdit(placeholderText="main..HEAD")
        self._range.setAccessibleName("Range")
        self._show_diff = Button("Reading…", self._open_diff, kind="link")
        self._conversation: Conversation | StudioError | None = None
        self._conversation_name = ElidedLabel(tone="muted")
        self._choose = Button("Add the conversation…", self._add_or_drop_conversation, kind="link")
        self._show_conversation(None)
        self._agents = who_can_reflect(teach_data.snapshot)
        self._implementer = AgentBox(self._agents)
        self._implementer.setAccessibleName("Implementer")
        self._reviewers = PickList("Reviewers")
        layout = form(
            ("Code", row(self._code, self._range, self._show_diff, grow=self._code)),
            ("Task", self._task),
            ("Review notes", self._notes),
            ("Conversation", row(self._choose, self._conversation_name, grow=self._conversation_name)),
            ("Implementer", self._implementer),
            ("Reviewers", self._reviewers),
        )
        layout.setContentsMargins(*MARGINS)
        layout.setRowVisible(self._reviewers, len(self._agents) > 1)
        self.setLayout(layout)
        self.first_focus = self._code
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_IN_TYPING)
        self._pause.timeout.connect(self.activate)
        self._range.textEdited.connect(self._wait_for_a_pause)
        self._code.currentIndexChanged.connect(self._choose_code)
        self._implementer.currentIndexChanged.connect(self._list_reviewers)
        self._reviewers.changed.connect(self.changed)

    def activate(self) -> None:
        teach_data, revisions = self.teach_data, self._revisions()

        def work(control: Control) -> tuple[TaskDiff, list[Involvement]]:
            diff = task_diff(teach_data.workspace, teach_data.snapshot, revisions, control)
            return diff, who_was_involved(teach_data.snapshot, [file.path for file in diff.files])

        self._range.setVisible(self._code.currentData() is None)
        self._set_diff(StudioError("The code is still being read."), "Reading…")
        self.session.read("teach.code", work, self._show, self._fail)

    def verb(self) -> str:
        others = len(self._reviewers.ticked())
        return f"Reflect with {1 + others} agents" if others else "Reflect"

    def triggers(self) -> Sequence[Trigger]:
        if isinstance(self._diff, StudioError):
            raise self._diff
        if isinstance(self._conversation, StudioError):
            raise self._conversation
        agents = [self._implementer.agent, *self._reviewers.ticked()]
        return finished_task(
            agents, self._task.text(), self._diff, self._revisions(), self._notes.text(), self._conversation
        )

    def read_conversation(self, file: Path) -> None:
        def failed(error: StudioError) -> None:
            self._show_conversation(None)
            self.failed.emit(error)

        self._conversation = StudioError("The conversation is still being read.")
        self._conversation_name.setText("Reading…")
        self.session.read("teach.story", partial(read_conversation, file), self._show_conversation, failed, owner=self)

    def _add_or_drop_conversation(self) -> None:
        if isinstance(self._conversation, Conversation):
            self._show_conversation(None)
        else:
            choose_conversation(self, self.read_conversation)

    def _show_conversation(self, found: Conversation | None) -> None:
        self._conversation = found
        self._choose.setText("Leave it out" if found else "Add the conversation…")
        self._conversation_name.setText(found.name if found else "Optional. It tells what went wrong on the way.")

    def _revisions(self) -> str:
        chosen: str | None = self._code.currentData()
        return self._range.text().strip() if chosen is None else chosen

    def _wait_for_a_pause(self) -> None:
        self._set_diff(StudioError("The code is still being read."), "Reading…")
        self._pause.start()

    def _choose_code(self) -> None:
        subjects = self.teach_data.commits
        if self._task.text() in ("", *subjects.values()):
            self._task.set_text(subjects.get(self._revisions(), ""))
        self.activate()

    def _set_diff(self, diff: TaskDiff | StudioError, summary: str) -> None:
        self._diff = diff
        self._show_diff.setText(summary)
        self._show_diff.setEnabled(isinstance(diff, TaskDiff) and bool(diff.files))

    def _fail(self, error: StudioError) -> None:
        self._set_diff(error, "No code")
        self.failed.emit(error)

    def _show(self, found: tuple[TaskDiff, list[Involvement]]) -> None:
        diff, self._involved = found
        self.failed.emit("")
        self._set_diff(diff, f"Show {counted(len(diff.files), 'changed file')}" if diff.files else "No code changed")
        if self._involved[0].why:
            self._implementer.setCurrentIndex(self._agents.index(self._involved[0].agent))
        self._list_reviewers()

    def _list_reviewers(self) -> None:
        others = [each for each in self._involved if each.agent != self._implementer.agent]
        picks = [
            Pick(each.agent, each.agent.name, (each.why,), bool(each.why) and at < _MOST_SUGGESTED)
            for at, each in enumerate(others)
        ]
        suggested = any(pick.ticked for pick in picks)
        self._reviewers.show_picks(picks, "Suggested from the changed files" if suggested else "Tick who reviewed it")

    def _open_diff(self) -> None:
        if isinstance(self._diff, TaskDiff):
            CodeDiffDialog(self, self.session, {file.path: file.patch for file in self._diff.files}).open()
