"""The chart of how much each agent knew over time."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox

from studio.history import History
from studio.history.sizes import Size
from studio.jobs import Control
from studio.ui.session import Session
from studio.ui.widgets.cards import Card
from studio.ui.widgets.labels import ElidedLabel, Label
from studio.ui.widgets.layout import STRETCH, row
from studio.ui.widgets.line_chart import LineChart, Point, Series
from studio.ui.wording import day_in_words
from studio.wording import shortened

_MOST_LINES = 4
_LONGEST_NAME = 16
_TICKS = 5
Lines = Sequence[tuple[str, list[Size]]]


def _read(history: History, agent_id: str, control: Control) -> tuple[Lines, str]:
    chronicle = history.chronicle()
    changes = Counter(agent.id for each in chronicle.touched for agent in chronicle.agents_of(chronicle.commits[each]))
    names = {agent.id: agent.name for agent in chronicle.known.agents}
    lines = []
    for each in [agent_id] if agent_id else [each for each, _ in changes.most_common(_MOST_LINES)]:
        lines.append((names.get(each, each), history.sizes(each, control.check)))
    several = f"the {_MOST_LINES} most changed of {len(changes):,} agents" if len(changes) > _MOST_LINES else ""
    return [line for line in lines if line[1]], names.get(agent_id, "") if agent_id else several


class SizeCard(Card):
    commit_chosen = Signal(str)

    def __init__(self, session: Session) -> None:
        self._session = session
        self._lines: Lines = ()
        self._commits: dict[Point, str] = {}
        self._measure = QComboBox()
        self._measure.setAccessibleName("Measure of size")
        self._measure.addItems(("Entries", "Tokens"))
        self._about = ElidedLabel(role="small", tone="muted")
        self.chart = LineChart("Size over time", 160)
        heading = row(Label("Size over time", "strong"), self._measure, STRETCH, self._about)
        super().__init__(heading, self.chart, margins=(12, 8, 12, 6), spacing=4)
        self._measure.currentIndexChanged.connect(self._draw)
        self.chart.point_clicked.connect(self._point_clicked)

    def show_agent(self, agent_id: str) -> None:
        """Without one, the agents that changed most often."""
        history = self._session.history
        self._session.read("sizes", lambda control: _read(history, agent_id, control), self._show)

    def _show(self, found: tuple[Lines, str]) -> None:
        self._lines = found[0]
        self._about.setText(found[1])
        self._draw()

    def _draw(self) -> None:
        series, self._commits = [], {}
        unit = self._measure.currentText().lower()
        end = max((size.commit.date.timestamp() for _, sizes in self._lines for size in sizes), default=0)
        for name, sizes in self._lines:
            points = []
            # A rebased commit can be dated before its parent, which would fold the line back on itself.
            for size, moment in zip(sizes, accumulate((s.commit.date.timestamp() for s in sizes), max), strict=True):
                amount = size.entries if unit == "entries" else size.tokens
                points.append(Point(moment, amount, f"{name}: {amount:,} {unit}, {day_in_words(size.commit.date)}"))
                self._commits[points[-1]] = size.commit.id
            if points[-1].x < end:
                points.append(Point(end, points[-1].y, points[-1].label))
            series.append(Series(shortened(name, _LONGEST_NAME), points))
        start = min((line.points[0].x for line in series), default=0)
        moments = [start + (end - start) * at / (_TICKS - 1) for at in range(_TICKS)] if series else []
        # The list shows each author's own day, so the axis keeps to an author's time zone too.
        zone = next((sizes[-1].commit.date.tzinfo for _, sizes in self._lines), None)
        ticks = {day_in_words(datetime.fromtimestamp(moment, zone)): moment for moment in reversed(moments)}
        self.chart.set_series(series, [(moment, text) for text, moment in ticks.items()])

    def _point_clicked(self, point: Point) -> None:
        if point in self._commits:
            self.commit_chosen.emit(self._commits[point])
