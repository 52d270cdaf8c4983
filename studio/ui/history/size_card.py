"""The chart of how much each agent knew over time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time
from functools import partial
from itertools import accumulate

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu

from studio.history import Commit, Filter, History
from studio.history.agent_colors import agent_color
from studio.history.sizes import Size
from studio.jobs import Control
from studio.knowledge.layouts.base import Agent
from studio.knowledge.paths import name_of
from studio.ui.session import Session
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card
from studio.ui.widgets.drop_downs import ChoiceBox
from studio.ui.widgets.labels import ElidedLabel, Label
from studio.ui.widgets.layout import STRETCH, row
from studio.ui.widgets.line_chart import LineChart, Point, Series
from studio.ui.widgets.menus import add_item
from studio.ui.wording import day_in_words
from studio.wording import shortened

_MOST_LINES = 4
_LONGEST_NAME = 22
_TICKS = 5


@dataclass(frozen=True)
class _Charted:
    only: Filter
    lines: Sequence[tuple[Agent, list[Size]]] = ()
    others: Sequence[Agent] = ()  # Every agent that could be charted.
    about: str = ""


def _read(history: History, only: Filter, picked: Sequence[str], control: Control) -> _Charted:
    index = history.commit_index()
    agents = {agent.id: agent for agent in index.known.agents}
    changes: Counter[str] = Counter()
    for commit, paths in history.commits(only, control.check):
        touched = (touch.path for touch in index.touched[commit.id] if paths is None or touch.path in paths)
        changes.update(list(dict.fromkeys(owner.id for owner in map(index.known.owner, touched) if owner)))
    usual = [only.agent] if only.agent else [each for each, _ in changes.most_common(_MOST_LINES)]
    lines = [(agents[each], history.sizes(each, control.check, only)) for each in picked or usual if each in agents]
    about = f"the {_MOST_LINES} most changed of {len(changes):,}" if len(changes) > _MOST_LINES else ""
    about = "" if picked or only.agent else about
    about = name_of(only.path) or (lines[0][0].name if len(lines) == 1 else about)
    return _Charted(only, lines, sorted(agents.values(), key=lambda agent: agent.name.casefold()), about)


class SizeCard(Card):
    commit_chosen = Signal(str)

    def __init__(self, session: Session) -> None:
        self._session = session
        self._only = Filter()
        self._charted = _Charted(self._only)
        self._picked: list[str] = []  # By the person, in place of those that the filters suggest.
        self._marked: Commit | None = None
        self._commits: dict[Point, str] = {}
        self._measure = ChoiceBox("Measure of size", {"entries": "Entries", "tokens": "Tokens"})
        self._about = ElidedLabel(role="small", tone="muted")
        self._agents = Button("Agents", kind="quiet", tip="Choose which agents are charted")
        self._menu = QMenu(self._agents)
        self._menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
        self._menu.aboutToShow.connect(self._offer_agents)
        self._agents.setMenu(self._menu)
        self.chart = LineChart("Size over time", 160)
        heading = row(Label("Size over time", "strong"), self._measure, STRETCH, self._about, self._agents)
        super().__init__(heading, self.chart, margins=(12, 8, 12, 6), spacing=4)
        self._measure.currentIndexChanged.connect(self._draw)
        self.chart.point_clicked.connect(self._point_clicked)

    def follow(self, only: Filter) -> None:
        """Charts the filter's agent or document, or else the agents that it shows most, over its period."""
        if (only.agent, only.path) != (self._only.agent, self._only.path):
            self._picked = []
        self._only = only
        self._session.read("sizes", partial(_read, self._session.history, only, tuple(self._picked)), self._show)

    def mark(self, commit: Commit | None) -> None:
        self._marked = commit
        drawn = (point.x for point, each in self._commits.items() if commit and each == commit.id)
        self.chart.mark(min(drawn, default=commit.date.timestamp()) if commit else None)

    def _offer_agents(self) -> None:
        self._menu.clear()
        shown = [agent.id for agent, _ in self._charted.lines]
        for agent in self._charted.others:
            picked = [each for each in shown if each != agent.id] if agent.id in shown else [*shown, agent.id]
            add_item(self._menu, agent.name, partial(self._pick, picked), checked=agent.id in shown)

    def _pick(self, agent_ids: list[str]) -> None:
        self._picked = agent_ids
        self.follow(self._only)

    def _show(self, charted: _Charted) -> None:
        self._charted = charted
        self._about.setText(charted.about)
        self._agents.setVisible(len(charted.others) > 1 and not charted.only.path)
        self._draw()

    def _draw(self) -> None:
        series, self._commits = [], {}
        unit, only = self._measure.currentData(), self._charted.only
        lines = [(agent, sizes) for agent, sizes in self._charted.lines if sizes]
        dates = [size.commit.date for _, sizes in lines for size in sizes]
        # The list shows each author's own day, so the axis keeps to an author's time zone too.
        zone = max(dates).tzinfo if dates else None
        start = min(dates).timestamp() if dates else 0
        start = max(start, datetime.combine(only.since, time.min, zone).timestamp()) if only.since else start
        end = max([start, *(moment.timestamp() for moment in dates)])
        if only.since or only.until:
            today = datetime.now(zone)
            end = max(end, min(today, datetime.combine(only.until or today, time.max, zone)).timestamp())
        for agent, sizes in lines:
            points = []
            # A rebased commit can be dated before its parent, which would fold the line back on itself.
            moments = accumulate((max(start, size.commit.date.timestamp()) for size in sizes), max)
            for size, moment in zip(sizes, moments, strict=True):
                amount = size.entries if unit == "entries" else size.tokens
                label = f"{agent.name}: {amount:,} {unit}, {day_in_words(size.commit.date)}"
                points.append(Point(moment, amount, label))
                if not only.since or size.commit.date.date() >= only.since:
                    self._commits[points[-1]] = size.commit.id
            if points[-1].x < end:
                points.append(Point(end, points[-1].y, points[-1].label))
            tone = agent_color(self._session.snapshot.agents, agent.name)
            series.append(Series(shortened(agent.name, _LONGEST_NAME), points, tone, steps=True))
        spread = [start + (end - start) * at / (_TICKS - 1) for at in range(_TICKS)] if series else []
        ticks = {day_in_words(datetime.fromtimestamp(moment, zone)): moment for moment in reversed(spread)}
        self.chart.set_series(series, [(moment, text) for text, moment in ticks.items()])
        self.mark(self._marked)

    def _point_clicked(self, point: Point) -> None:
        if point in self._commits:
            self.commit_chosen.emit(self._commits[point])
