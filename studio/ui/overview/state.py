"""The Overview's figures as far as they are known. The quick ones are read first, and the others fill in behind."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from studio.actions.committed import BranchWithLessons, branches_with_lessons, unreviewed_by_agent
from studio.actions.reporting.attention import Backlog, Doubts, backlog_of, doubts_of
from studio.actions.reporting.course import DatedChange, Steps, dated_changes, steps_by_agent
from studio.actions.reporting.figures import PeriodFigures, period_figures
from studio.actions.reporting.period import Period
from studio.actions.reporting.scores import Scores, scores_of
from studio.errors import StudioError
from studio.jobs import Control
from studio.repository.branches import branches
from studio.review import Inbox
from studio.ui.session import Session

T = TypeVar("T")


class OverviewState(QObject):
    changed = Signal(str)
    """The name of the attribute that has a new value."""
    failed = Signal(object)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._inbox = Inbox(session.workspace)
        self.period: Period | None = None
        self.backlog: Backlog | None = None
        self.doubts: Doubts | None = None
        self.branches: list[BranchWithLessons] | None = None
        self._compared: tuple[object, list[BranchWithLessons]] = (None, [])
        self._forget_the_period()

    def _forget_the_period(self) -> None:
        self.figures: PeriodFigures | None = None
        self.unreviewed: int | None = None
        self.steps: dict[str, Steps] | None = None
        self.changes: list[DatedChange] | None = None
        self.scores: list[Scores] | None = None

    def set_period(self, period: Period) -> None:
        self.period = period
        self._forget_the_period()
        self.changed.emit("period")
        self.read_figures()

    def read_backlog(self) -> None:
        work = self._session.snapshot
        self._read("backlog", lambda _: backlog_of(self._inbox, work))

    def read_doubts(self) -> None:
        if findings := self._session.findings:
            self._read("doubts", partial(doubts_of, findings, self._session.snapshot))

    def read_branches(self) -> None:
        workspace = self._session.workspace

        def read(control: Control) -> list[BranchWithLessons]:
            """Comparing many branches is slow, so it is done again only when one has moved."""
            tips = (workspace.repository.commit_id(), branches(workspace.repository, unmerged=True))
            if self._compared[0] != tips:
                self._compared = tips, branches_with_lessons(workspace, control)
            return self._compared[1]

        self._read("branches", read)

    def read_figures(self) -> None:
        """One after another, since threads that all compute would only slow each other and the painting."""
        if not (period := self.period):
            return
        workspace, work, history = self._session.workspace, self._session.snapshot, self._session.history

        def in_turn(*parts: tuple[str, Callable[[Control], object]]) -> None:
            if parts:
                self._read(*parts[0], lambda _: in_turn(*parts[1:]), key="period")
            else:
                self.read_branches()

        def the_rest(found: PeriodFigures) -> None:
            in_turn(
                ("scores", partial(scores_of, workspace, work, period)),
                ("steps", partial(steps_by_agent, workspace, period, found.agents, found.end.revision)),
                ("changes", partial(dated_changes, history, found.agents, found.start, found.end)),
                ("unreviewed", lambda _: unreviewed_by_agent(workspace, self._inbox, period.start).total()),
            )

        self._read("figures", partial(period_figures, workspace, work, period), the_rest, key="period")

    def _read(
        self, name: str, work: Callable[[Control], T], then: Callable[[T], object] | None = None, key: str = ""
    ) -> None:
        """Of the reads that share a key, a new one ends the last."""

        def take(found: T) -> None:
            setattr(self, name, found)
            self.changed.emit(name)
            if then:
                then(found)

        self._session.read(("overview", key or name), work, take, self._fail, owner=self)

    def _fail(self, error: StudioError) -> None:
        self.failed.emit(error)
