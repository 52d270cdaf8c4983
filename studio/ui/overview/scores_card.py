"""Where an agent is strong and weak in its benchmarks."""

from functools import partial

from studio.actions.reporting.scores import Scored, Scores, movement
from studio.learning.benchmark_results import PASS_MARK
from studio.ui.overview.activity_cards import TitledCard
from studio.ui.overview.figure_table import Figure, FigureColumn, FigureTable, Phrase
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Hairline, Strip
from studio.ui.widgets.dialog import show_text
from studio.ui.widgets.labels import ElidedLabel
from studio.ui.widgets.layout import STRETCH, column, row
from studio.ui.widgets.line_chart import LineChart, Point, Series
from studio.ui.wording import day_in_words
from studio.wording import shortened

_MOST_AT_FIRST = 8
_ROOM_FOR_ENGINES = 520


class ScoresCard(TitledCard):
    def __init__(self, shell: Shell, scores: Scores) -> None:
        self._shell, self._scores = shell, scores
        width = min(130, _ROOM_FOR_ENGINES // len(scores.engines))
        engines = (FigureColumn(engine or "Score", width) for engine in scores.engines)
        table = FigureTable("Benchmarks", (FigureColumn("Query, weakest first", is_number=False), *engines))
        super().__init__(f"Benchmarks of {scores.agent}", table, ElidedLabel(scores.summary, "small", "muted"))
        self._rows = [self._row(query, runs) for query, runs in scores.by_query.items()]
        self.show_rows(self._rows, most=_MOST_AT_FIRST)
        if self._rows[_MOST_AT_FIRST:]:
            self._more = Button(f"Show all {len(self._rows):,} queries", self._show_all, kind="link")
            self.body.addLayout(row(self._more, STRETCH, margins=(13, 0, 13, 0)))
        self.chart = LineChart("Mean score of each run", 170)
        self._draw()
        self.body.addWidget(Hairline())
        caption = ElidedLabel("Mean score of each run", "small", "muted")
        self.body.addLayout(column(caption, self.chart, margins=(13, 9, 13, 6), spacing=2))
        if scores.problems:
            self.body.addWidget(Strip(" ".join(scores.problems[:3])))

    def _show_all(self) -> None:
        self.show_rows(self._rows)
        self.table.setFocus()
        self._more.hide()

    def _row(self, query: str, runs: dict[str, list[Scored]]) -> list[Figure]:
        everything = sorted((each for own in runs.values() for each in own), key=lambda each: each.day)
        figures = [Figure([Phrase(query)], partial(self._show_results, query, everything), query)]
        for own in (runs.get(engine) for engine in self._scores.engines):
            if not own:
                figures.append(Figure([Phrase("not run", "muted", "small")]))
                continue
            score = Phrase(f"{own[-1].score:.0%}", "success" if own[-1].score >= PASS_MARK else "danger", "chip")
            tip = "\n".join(f"{day_in_words(each.day)}: {each.score:.0%}" for each in own[-10:])
            show = partial(self._show_results, query, own)
            figures.append(Figure([Phrase(movement(own), "muted", "small"), score], show, tip))
        return figures

    def _draw(self) -> None:
        series, self._runs = [], dict[Point, list[Scored]]()
        for engine in self._scores.engines:
            points = []
            for day, mean in self._scores.over_time(engine).items():
                points.append(Point(day.toordinal(), mean, f"{mean:.0%}"))
                run = [each for each in self._scores.results if (each.day, each.result.engine) == (day, engine)]
                self._runs.setdefault(points[-1], []).extend(run)
            series.append(Series(shortened(engine or "Score", 20), points))
        ticks = {float(each.day.toordinal()): day_in_words(each.day) for each in self._scores.results}
        self.chart.set_series(series, list(ticks.items()), top=1, format_y="{:.0%}".format, goal=(PASS_MARK, "Strong"))
        self.chart.point_clicked.connect(self._show_run)

    def _show_run(self, point: Point) -> None:
        if run := self._runs.get(point):
            self._show_results(f"The run of {day_in_words(run[0].day)}", run)

    def _show_results(self, title: str, results: list[Scored]) -> None:
        told = (
            f"{day_in_words(day)}: {score:.0%}, in {result.path}\n{result.describe(2000)}"
            for day, score, result in reversed(results)
        )
        show_text(self._shell, shortened(title, 120), "\n\n".join(told))
