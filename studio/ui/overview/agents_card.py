"""Each agent's size, change and share reviewed."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QResizeEvent

from studio.actions.reporting.course import step_corners, tallest_of
from studio.actions.reporting.figures import PeriodFigures
from studio.actions.reporting.growth import TOKENS, AgentFigures, fastest_growing, kind_of
from studio.history.agent_colors import agent_colors
from studio.knowledge.layouts.base import Agent
from studio.ui.curate.facts import NOT_REVIEWED
from studio.ui.overview.figure_table import READING, Figure, FigureColumn, FigureTable, Phrase
from studio.ui.overview.lists import show_past_lessons, show_past_prompt
from studio.ui.overview.state import OverviewState
from studio.ui.prompt import show_prompt
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card, Hairline
from studio.ui.widgets.labels import ElidedLabel
from studio.ui.widgets.layout import row
from studio.wording import counted, day_and_year

_MOST_AT_FIRST = 8
_OVER_TIME, _CHANGE = 3, 4
_COLUMNS = (
    FigureColumn("Agent", is_number=False),
    FigureColumn("Always loaded, tokens", 156, about=f"{TOKENS} The bar is the share of its budget."),
    FigureColumn("Lessons", 78),
    FigureColumn("Over time", 110, False, "The number of lessons through the period. All lines have one scale."),
    FigureColumn("Change", 96, about="Lessons added and removed in the period."),
    FigureColumn("Reviewed", 86, about="The share of lessons whose wording has been approved or accepted."),
    FigureColumn("Warnings", 86, about="Today's errors and warnings in Health."),
)


class AgentsCard(Card):
    def __init__(self, shell: Shell, state: OverviewState, show_changes: Callable[[Agent], object]) -> None:
        self._shell, self._state, self._show_changes = shell, state, show_changes
        self.table = FigureTable("Agents", _COLUMNS, _CHANGE)
        self._shows_all = False
        self._colors: dict[str, str] = {}
        self._present: set[str] = set()
        self._more = Button("Show all", self._toggle, kind="link")
        note = ElidedLabel(TOKENS, "tiny", "muted")
        foot = row(note, self._more, margins=(13, 5, 13, 5), grow=note)
        super().__init__(self.table, Hairline(), foot, margins=0, spacing=0)
        state.changed.connect(self._follow)
        self._follow("period")

    def _toggle(self) -> None:
        self._shows_all = not self._shows_all
        self._follow("period")

    def _follow(self, part: str) -> None:
        if part not in ("period", "figures", "steps", "doubts"):
            return
        agents, most = self._shell.session.snapshot.agents, None if self._shows_all else _MOST_AT_FIRST
        self._present = {agent.id for agent in agents}
        if found := self._state.figures:
            self._colors = agent_colors(agents, *(each.agent.name for each in found.agents))
            leader, tallest = fastest_growing(found.agents), tallest_of(list((self._state.steps or {}).values()))
            rows = [self._row(found, each, tallest, is_leader=each is leader) for each in found.agents]
        else:
            rows = [[self._name(agent, kind_of(agent)), *[READING] * (len(_COLUMNS) - 1)] for agent in agents[:most]]
        total = len(found.agents if found else agents)
        self.table.set_rows(rows, most)
        self._more.setText("Show fewer" if self._shows_all else f"Show all {total:,}")
        self._more.setVisible(total > _MOST_AT_FIRST)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.table.setColumnWidth(_OVER_TIME, min(max(self.width() // 3 - 190, 80), 240))

    def _name(self, agent: Agent, kind: str, *, is_leader: bool = False) -> Figure:
        mark = Phrase("Grew fastest" * is_leader, "accent", "chip")
        show = partial(self._shell.go, "knowledge" if agent.id in self._present else "history", Place(agent.id))
        phrases = [Phrase(agent.name, role="strong"), Phrase(kind, "muted", "small", is_optional=True), mark]
        return Figure(phrases, show, agent.id, agent.name.casefold())

    def _row(self, found: PeriodFigures, each: AgentFigures, tallest: int, *, is_leader: bool) -> list[Figure]:
        lessons = partial(self._show_lessons, found, each.agent) if each.entries else None
        to_review = partial(lessons, unreviewed=bool(each.unreviewed)) if lessons else None
        share = 1 - each.unreviewed / each.entries if each.entries else -1
        return [
            self._name(each.agent, each.kind, is_leader=is_leader),
            self._tokens(found, each),
            Figure([Phrase(f"{each.entries:,}")], lessons, order=each.entries),
            self._line(each, tallest),
            self._change(each),
            Figure([Phrase(each.reviewed)], to_review, f"{counted(each.unreviewed, 'lesson')} not reviewed", share),
            self._warnings(each),
        ]

    def _tokens(self, found: PeriodFigures, each: AgentFigures) -> Figure:
        if each.tokens is None:
            health = partial(self._shell.go, "health", Place(each.agent.id))
            return Figure([Phrase("cannot be read", "danger", "small")], health, "\n".join(each.problems))
        budget = self._shell.session.snapshot.config.prompt_tokens
        show: Callable[[], object] | None = partial(show_prompt, self._shell, each.agent)
        if each.is_gone:
            show = None
        elif found.period.is_past:
            show = partial(show_past_prompt, self._shell, found.end, each.agent, _as_of(found))
        tip = f"{each.tokens:,} of a budget of {budget:,} tokens"
        return Figure([Phrase(f"{each.tokens:,}")], show, tip, each.tokens, each.tokens / max(budget, 1))

    def _line(self, each: AgentFigures, tallest: int) -> Figure:
        if not (steps := (self._state.steps or {}).get(each.agent.id)):
            return READING
        return Figure(
            open=partial(self._shell.go, "history", Place(each.agent.id)),
            tip=f"From {steps[0][1]:,} to {counted(steps[-1][1], 'lesson')}",
            order=each.growth,
            line=partial(step_corners, steps, tallest),
            line_tone=self._colors[each.agent.name],
        )

    def _change(self, each: AgentFigures) -> Figure:
        if not each.changes:
            return Figure([Phrase("none", "muted", "small")], order=float("-inf"))
        added, edited, removed = each.counts["added"], each.counts["edited"], each.counts["removed"]
        phrases = [
            Phrase(f"+{added:,}", "success" if added else "muted"),
            Phrase(f"−{removed:,}", "danger" if removed else "muted"),
        ]
        if not added and not removed:
            phrases = [Phrase(f"{edited:,} reworded", "muted", "small")]
        tip = f"{added:,} added, {removed:,} removed and {edited:,} reworded"
        return Figure(phrases, partial(self._show_changes, each.agent), tip, each.growth)

    def _warnings(self, each: AgentFigures) -> Figure:
        if not (doubts := self._state.doubts):
            return READING
        if not (number := doubts.warnings[each.agent.name]):
            return Figure()
        show = partial(self._shell.go, "health", Place(each.agent.name))
        return Figure([Phrase(f"{number:,}", "warning", "chip")], show, order=number)

    def _show_lessons(self, found: PeriodFigures, agent: Agent, *, unreviewed: bool = False) -> None:
        if found.period.is_past:
            show_past_lessons(self._shell, found.end, agent, _as_of(found), unreviewed=unreviewed)
        else:
            skill = next((info.path for info in agent.documents if info.role == "skill"), "")
            self._shell.go("curate", Place(agent.id, skill, detail=NOT_REVIEWED if unreviewed else None))


def _as_of(found: PeriodFigures) -> str:
    return f"As of {day_and_year(found.period.last_day)}."
