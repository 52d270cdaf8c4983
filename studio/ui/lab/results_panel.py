"""A tier's results across the expert's iterations, and the Iterations screen's panel that chooses the tier."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from studio.lab.cohort_figures import Figures
from studio.lab.ledger import Ledger, TierRecord
from studio.lab.store import LabStore
from studio.ui.session import Changed
from studio.ui.shell import Shell
from studio.ui.widgets.cards import Card, Strip
from studio.ui.widgets.drop_downs import ChoiceBox
from studio.ui.widgets.labels import Chip, ElidedLabel, Glyph
from studio.ui.widgets.layout import STRETCH, column, row
from studio.ui.widgets.line_chart import LineChart, Point, Series
from studio.wording import counted

_MEASURES = ("Pass rate", "Hints by level", "Self-corrections", "Agreement")
_LEVELS = {"a direction": "accent", "specific": "warning", "the answer": "danger"}
_GOAL = "Goal: no hints, and a pass at the first review."


def chart_agreement(chart: LineChart, by_expert: Mapping[str, Mapping[int, Figures]]) -> None:
    """The share of the verdicts that people checked with which they agreed."""
    numbers = sorted({number for results in by_expert.values() for number in results})

    def line(name: str, results: Mapping[int, Figures]) -> Series:
        checked = [(numbers.index(number), f) for number, f in results.items() if f.checked]
        return Series(
            name or "Agreement", [Point(x, f.agreed / f.checked, f"{f.agreed}/{f.checked}") for x, f in checked]
        )

    ticks = [(float(x), f"Iteration {number}") for x, number in enumerate(numbers)]
    chart.set_series([line(*each) for each in by_expert.items()], ticks, top=1, format_y="{:.0%}".format)


class ResultsChart(Card):
    """`beside` stands next to the choice of measure."""

    def __init__(self, *beside: QWidget) -> None:
        self._results: dict[int, Figures] = {}
        self._measure = ChoiceBox("Measure")
        self._measure.addItems(_MEASURES)
        self._phase = Chip()
        self._advice = ElidedLabel(role="small", tone="muted")
        self._flag = Glyph("flag", size=13)
        self._goal = ElidedLabel(role="small", tone="muted")
        self.chart = LineChart("Results by iteration", 150)
        super().__init__(
            row(self._measure, *beside, STRETCH, self._phase, self._advice),
            self.chart,
            row(self._flag, self._goal, STRETCH, spacing=6),
            margins=(12, 8, 12, 9),
            spacing=4,
        )
        self._measure.currentIndexChanged.connect(self._draw)

    def show_tier(self, record: TierRecord) -> None:
        self._results = record.results
        self._phase.setText(record.phase.title)
        self._advice.setText(record.phase.advice)
        number, latest = max(self._results.items(), default=(0, Figures()))
        known = latest.at_goal is not None
        standing = (
            f" Iteration {number}: {latest.at_goal} of {counted(latest.goal_of, 'worker')} met it." if known else ""
        )
        self._goal.setText(_GOAL + standing)
        self._flag.set_icon("flag", "success" if latest.met_goal else "muted")
        self._draw()

    def _draw(self) -> None:
        results = list(enumerate(self._results.values()))
        ticks = [(float(x), f"Iteration {number}") for x, number in enumerate(self._results)]
        measure = self._measure.currentText()
        if measure == "Pass rate":
            rates = [Point(x, f.passed / f.judged, f"{f.passed}/{f.judged}") for x, f in results if f.judged]
            self.chart.set_series([Series(measure, rates)], ticks, top=1, format_y="{:.0%}".format, goal=(1, "Goal"))
        elif measure == "Agreement":
            chart_agreement(self.chart, {"": self._results})
        elif measure == "Hints by level":
            results = [(x, f) for x, f in results if f.hints_stated or f.stuck_hints]
            levels = [
                Series(f"Level {at}: {gives}", [Point(x, f.hints_by_level[at - 1]) for x, f in results], tone)
                for at, (gives, tone) in enumerate(_LEVELS.items(), 1)
            ]
            self.chart.set_series(levels, ticks, goal=(0, "Goal"))
        else:
            results = [(x, f) for x, f in results if f.corrections_stated or f.self_corrections]
            counts = [Point(x, f.self_corrections, str(f.self_corrections)) for x, f in results]
            self.chart.set_series([Series(measure, counts)], ticks)


class ResultsPanel(QWidget):
    summaries_changed = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._session = shell.session
        self._expert: str | None = None
        self._tiers: list[TierRecord] = []
        self._choice = ChoiceBox("Tier")
        self._choice.setMaximumWidth(200)
        self._chart = ResultsChart(self._choice)
        self._nothing = Strip(
            "No cohort has tried this expert yet.",
            "neutral",
            ("Open the Lab", lambda: shell.go("lab")),
            icon="flask-conical",
        )
        self.setLayout(column(self._chart, self._nothing))
        self._chart.hide()
        self._nothing.hide()
        self._choice.activated.connect(self._show_chosen)
        self._session.changed.connect(self._changed)

    def show_expert(self, folder: str) -> None:
        if folder != self._expert:
            self._expert = folder
            self._load()

    def summary(self, iteration: int) -> str:
        """For the chosen tier, such as "2 of 3 passed". Empty if it was not run on that iteration."""
        figures = self._chosen.results.get(iteration) if self._chosen else None
        return figures.passed_text if figures and figures.judged else ""

    @property
    def _chosen(self) -> TierRecord | None:
        return next((record for record in self._tiers if record.tier.id == self._choice.currentData()), None)

    def _changed(self, changed: Changed) -> None:
        if changed.head:
            self._load()

    def _load(self) -> None:
        if self._expert is not None and self._session.is_open:
            store = LabStore(self._session.workspace)
            self._session.read(("lab results", id(self)), lambda _: store.ledger(), self._show)

    def _show(self, ledger: Ledger) -> None:
        self._tiers = [r for r in ledger.tiers if r.results and r.tier.expert in ("", self._expert)]
        shown = self._chosen or max(self._tiers, key=lambda record: record.cohorts[-1].header.started_at, default=None)
        self._choice.set_choices({each.tier.id: each.tier.short_title for each in self._tiers}, shown and shown.tier.id)
        self._chart.setVisible(bool(self._tiers))
        self._nothing.setVisible(not self._tiers)
        self._show_chosen()

    def _show_chosen(self) -> None:
        if self._chosen:
            self._chart.show_tier(self._chosen)
        self.summaries_changed.emit()
