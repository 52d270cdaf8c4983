"""One tier's results across the expert's iterations."""

from PySide6.QtWidgets import QComboBox, QWidget

from studio.lab.cohort_figures import Figures
from studio.lab.ledger import TierRecord
from studio.ui.widgets.cards import Card
from studio.ui.widgets.labels import Chip, ElidedLabel, Glyph
from studio.ui.widgets.layout import STRETCH, row
from studio.ui.widgets.line_chart import LineChart, Point, Series

_MEASURES = ("Pass rate", "Hints by level", "Self-corrections")
_LEVELS = {"a direction": "accent", "specific": "warning", "the answer": "danger"}
_GOAL = "Goal: no hints, and a pass at the first review."


class ResultsChart(Card):
    """`beside` stands next to the choice of measure."""

    def __init__(self, *beside: QWidget) -> None:
        self._results: dict[int, Figures] = {}
        self._measure = QComboBox()
        self._measure.setAccessibleName("Measure")
        self._measure.addItems(_MEASURES)
        self._measure.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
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
        standing = f" Iteration {number}: {latest.share(latest.at_goal or 0)} met it." if known else ""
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
        elif measure == "Hints by level":
            levels = [
                Series(f"Level {at}: {gives}", [Point(x, f.hints_by_level[at - 1]) for x, f in results], tone)
                for at, (gives, tone) in enumerate(_LEVELS.items(), 1)
            ]
            self.chart.set_series(levels, ticks, goal=(0, "Goal"))
        else:
            counts = [Point(x, f.self_corrections, str(f.self_corrections)) for x, f in results]
            self.chart.set_series([Series(measure, counts)], ticks)
