"""The benchmark results that fell short, by query."""

from collections.abc import Sequence

from studio.errors import StudioError
from studio.knowledge.layouts import layout_of
from studio.knowledge.paths import name_of
from studio.learning.benchmarks import Scan, by_likely_cause, scan_benchmarks
from studio.learning.triggers import Shortfall, Trigger, Unfinished, unfinished
from studio.ui.session import Session
from studio.ui.teach.dialog_data import TeachData
from studio.ui.teach.pick_list import Pick, PickList
from studio.ui.teach.start_jobs import is_under_way
from studio.ui.teach.tab import MARGINS, Tab
from studio.ui.widgets.cards import EmptyState, OptionalStrip
from studio.ui.widgets.drop_downs import AgentBox
from studio.ui.widgets.layout import column, form
from studio.wording import counted

_WHERE = "Results are JSON files in a folder named benchmarks, above an agent's experience tree."


class BenchmarksTab(Tab):
    name = "Benchmarks"
    needs_model = True

    def __init__(self, session: Session, teach_data: TeachData) -> None:
        super().__init__(session, teach_data)
        trees = [agent for agent in teach_data.snapshot.agents if layout_of(agent).answers_questions]
        self._agents = AgentBox(trees or teach_data.snapshot.agents, teach_data.chosen)
        self._agents.currentIndexChanged.connect(self.activate)
        self._list = PickList("Results that fell short")
        self._list.changed.connect(self.changed)
        self._empty = EmptyState("chart-line", "Reading the results…")
        self._problems = OptionalStrip()
        self._ignored: frozenset[str] = frozenset()
        filling = column(self._list, self._empty)
        self.setLayout(column(form(("Agent", self._agents)), self._problems, filling, margins=MARGINS, grow=filling))
        self._list.hide()
        self.first_focus = self._agents

    def activate(self) -> None:
        workspace, snapshot, agent = self.teach_data.workspace, self.teach_data.snapshot, self._agents.agent
        self._list.show_picks([])
        self.session.read(
            "teach.benchmarks",
            lambda control: (scan_benchmarks(workspace, snapshot, agent, control), unfinished(workspace)),
            lambda found: self._show(*found),
            self.failed.emit,
            owner=self,
        )

    def verb(self) -> str:
        number = len(self._list.ticked())
        return f"Learn from {counted(number, 'query', 'queries')}" if number else "Learn"

    def triggers(self) -> Sequence[Trigger]:
        if ticked := self._list.ticked():
            return by_likely_cause(ticked)
        raise StudioError("Tick the results to learn from." if self._list.picks else "There is nothing to learn from.")

    def needs_consent(self) -> bool:
        return any(result.path in self._ignored for each in self._list.ticked() for result in each.results)

    def _show(self, scan: Scan, kept: list[Unfinished]) -> None:
        self._ignored = scan.ignored
        running = [each.trigger for each in kept if is_under_way(self.session, each.trigger)]
        taken = {result.key for each in running if isinstance(each, Shortfall) for result in each.results}
        picks = [_pick(each) for each in scan.shortfalls if each.results[0].key not in taken]
        summary = f"{counted(scan.results, 'result')} read"
        summary += f", {scan.learned} already learned from" if scan.learned else ""
        self._list.show_picks(picks, f"{counted(len(picks), 'query', 'queries')} fell short · {summary}")
        self._list.setVisible(bool(picks))
        self._empty.setVisible(not picks)
        self._empty.title.setText("Nothing new fell short" if scan.results else "No benchmark results")
        self._empty.text.setText(f"{summary}." if scan.results else _WHERE)
        more = f" And {len(scan.problems) - 2} more." if scan.problems[2:] else ""
        self._problems.show_notice(" ".join(scan.problems[:2]) + more)


def _pick(shortfall: Shortfall) -> Pick:
    details = [
        " · ".join(filter(None, [name_of(result.path), result.engine, *result.faults])) for result in shortfall.results
    ]
    return Pick(shortfall, shortfall.results[0].query, tuple(details))
