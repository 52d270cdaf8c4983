"""Jobs that failed, were cancelled or were cut short by quitting."""

from collections.abc import Sequence

from studio.errors import StudioError
from studio.jobs import Control
from studio.learning.triggers import FinishedTask, Trigger, Unfinished, forget
from studio.ui.session import Session
from studio.ui.teach.dialog_data import TeachData
from studio.ui.teach.pick_list import Pick, PickList
from studio.ui.teach.start_jobs import dismiss_stopped, is_under_way
from studio.ui.teach.tab import MARGINS, Tab
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Strip
from studio.ui.widgets.dialog import confirm
from studio.ui.widgets.layout import STRETCH, column, row
from studio.ui.wording import age
from studio.wording import counted


class UnfinishedTab(Tab):
    name = "Unfinished"

    def __init__(self, session: Session, teach_data: TeachData) -> None:
        super().__init__(session, teach_data)
        self._list = PickList("Unfinished jobs")
        self._discard = Button("Discard…", self._ask_to_discard, icon="trash-2")
        self._list.changed.connect(self._ticks_changed)
        problems = [Strip(problem) for problem in teach_data.problems[:2]]
        self.setLayout(column(*problems, self._list, row(self._discard, STRETCH), margins=MARGINS, grow=self._list))
        self.first_focus = self._list.view
        self._show([_pick(each) for each in teach_data.unfinished if not is_under_way(session, each.trigger)])

    @property
    def is_empty(self) -> bool:
        return not self._list.picks and not self.teach_data.problems

    def verb(self) -> str:
        number = len(self._list.ticked())
        return f"Retry {counted(number, 'job')}" if number else "Retry"

    def triggers(self) -> Sequence[Trigger]:
        if not self._list.ticked():
            raise StudioError("Tick the jobs to run again.")
        return self._list.ticked()

    def _show(self, picks: list[Pick]) -> None:
        self._list.show_picks(picks, "Each is kept until it succeeds or you discard it")

    def _ticks_changed(self) -> None:
        self._discard.setEnabled(bool(self._list.ticked()))
        self.changed.emit()

    def _ask_to_discard(self) -> None:
        title = f"Discard {counted(len(self._list.ticked()), 'job')}?"
        confirm(self, title, "Whatever was typed is deleted too.", "Discard", self._discard_ticked, danger=True)

    def _discard_ticked(self) -> None:
        workspace, triggers = self.teach_data.workspace, self._list.ticked()

        def work(_: Control) -> None:
            for trigger in triggers:
                forget(workspace, trigger)

        for trigger in triggers:
            dismiss_stopped(self.session, trigger)
        left = [pick for pick in self._list.picks if pick.value not in triggers]
        self.session.write("Discarding", work, lambda _: self._show(left), self.failed.emit, owner=self, refresh=False)


def _pick(kept: Unfinished) -> Pick:
    trigger = kept.trigger
    task = trigger.task if isinstance(trigger, FinishedTask) else ""
    return Pick(trigger, trigger.title, (task, f"{age(kept.kept)} · {kept.failure or 'Cancelled or interrupted.'}"))
