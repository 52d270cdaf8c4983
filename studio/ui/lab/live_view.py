"""The workers of a cohort that is running."""

from PySide6.QtWidgets import QWidget

from studio.lab.ledger import Cohort
from studio.lab.run_timeline import length_of
from studio.lab.runs import Run
from studio.ui.lab.running_cohorts import LiveCohort, RunningCohorts
from studio.ui.lab.worker_card import TimelineLegend, WorkerCard
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import Chip, ElidedLabel, Label
from studio.ui.widgets.layout import STRETCH, ScrollPage, column, row

_SHORTEST_SPAN = 60  # Seconds.


class LiveView(QWidget):
    def __init__(self, activity: RunningCohorts, live: LiveCohort) -> None:
        super().__init__()
        self._id = live.cohort.id
        self._cards: dict[str, WorkerCard] = {}
        self._runs: dict[str, Run] = {}
        self._span = _SHORTEST_SPAN
        title = row(
            ElidedLabel(live.cohort.full_title, "title"),
            Chip("Running", "accent"),
            STRETCH,
            Button("Cancel cohort", live.control.cancel, icon="square"),
        )
        self._page = ScrollPage(column(title, Label(live.facts, tone="muted", wrap=True), spacing=2), TimelineLegend())
        self.setLayout(column(self._page))
        activity.progressed.connect(self._progressed)
        self._progressed(live.cohort)

    def _progressed(self, cohort: Cohort) -> None:
        if cohort.id != self._id:
            return
        changed = [run for run in cohort.runs if run is not self._runs.get(run.worker_id)]
        # The scale grows in jumps, so that one worker's step seldom redraws the others.
        while any(length_of(run) > self._span for run in changed):
            self._span, changed = self._span * 2, list(cohort.runs)
        for run in changed:
            name = run.worker_id
            if name not in self._cards:
                self._cards[name] = WorkerCard(name)
                self._page.body.addWidget(self._cards[name])
            self._runs[name] = run
            self._cards[name].show_run(run, run.passed, self._span, live=run.completed_at is None)
