"""Runs cohorts and the director in the background, and knows which are under way."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from studio.jobs import Control
from studio.lab.cohort_runner import run_cohort
from studio.lab.cohort_setup import CohortPlan
from studio.lab.director import review_cohort
from studio.lab.ledger import Cohort
from studio.llm import ModelChoice, open_model, require_model
from studio.ui.screen import Place
from studio.ui.shell import Shell


@dataclass(frozen=True)
class LiveCohort:
    cohort: Cohort
    control: Control

    @property
    def facts(self) -> str:
        header = self.cohort.header
        return f"Iteration {header.iteration} · {header.model} · {header.sandbox}"


class RunningCohorts(QObject):
    """The lab's work under way in this workspace. It goes on while other screens are shown."""

    changed = Signal()
    requested = Signal()
    started = Signal(str)
    progressed = Signal(object)

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._session = shell, shell.session
        self.running: dict[str, LiveCohort] = {}
        self.directing: set[str] = set()

    def run(self, plan: CohortPlan, workers: int, network: bool, again_after: str = "") -> None:
        workspace, soon = self._session.workspace, self._session.call_soon

        def work(control: Control) -> str:
            names = set()

            def report(cohort: Cohort) -> None:
                names.add(cohort.id)
                soon(lambda: self._note(LiveCohort(cohort, control)))

            model = require_model(ModelChoice.from_settings())
            try:
                return run_cohort(
                    workspace,
                    plan,
                    model,
                    control,
                    workers=workers,
                    network=network,
                    again_after=again_after,
                    on_change=report,
                )
            finally:
                soon(lambda: self._ended(names))

        self._session.job(f"Cohort on {plan.setup.tier.short_title}", work, self.direct)
        self.requested.emit()

    def direct(self, cohort: str) -> None:
        workspace, soon = self._session.workspace, self._session.call_soon

        def work(control: Control) -> str:
            soon(lambda: self._mark_directing(cohort, True))
            try:
                review_cohort(workspace, cohort, open_model(ModelChoice.from_settings()), control)
            finally:
                soon(lambda: self._mark_directing(cohort, False))
            return cohort

        self._mark_directing(cohort, True)
        self._session.job("Director's review", work, self._directed)

    def _directed(self, cohort: str) -> None:
        place = Place(detail=f"cohort:{cohort}")
        self._shell.banner.success("The cohort's package is ready.", ("Open", lambda: self._shell.go("lab", place)))

    def _mark_directing(self, cohort: str, directing: bool) -> None:
        (self.directing.add if directing else self.directing.discard)(cohort)
        self.changed.emit()

    def _note(self, live: LiveCohort) -> None:
        is_new = live.cohort.id not in self.running
        self.running[live.cohort.id] = live
        if is_new:
            self.started.emit(live.cohort.id)
        self.progressed.emit(live.cohort)

    def _ended(self, cohorts: set[str]) -> None:
        for cohort in cohorts:
            del self.running[cohort]
        self.changed.emit()
