"""The Overview screen."""

from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from studio.actions.reporting.course import last_learned
from studio.actions.reporting.growth import summary_of
from studio.actions.reporting.period import Period
from studio.actions.reporting.scores import Scores
from studio.errors import StudioError
from studio.ui.health.monitor import monitor_of
from studio.ui.overview.activity_cards import ChangesCard, ReviewersCard
from studio.ui.overview.agents_card import AgentsCard
from studio.ui.overview.period_button import PeriodButton
from studio.ui.overview.scores_card import ScoresCard
from studio.ui.overview.state import OverviewState
from studio.ui.overview.tiles import TileRow
from studio.ui.screen import Page
from studio.ui.session import Changed
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card, EmptyState, OptionalStrip
from studio.ui.widgets.file_chooser import choose_path
from studio.ui.widgets.labels import ElidedLabel, Label
from studio.ui.widgets.layout import STRETCH, ScrollPage, boxed, clear, column, row

_TOOLS_WIDTH, _GAP = 300, 14


class OverviewPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.session, shell.stack)
        self._shell = shell
        self.state = OverviewState(self.session, self)
        self._period = PeriodButton(self.state.set_period)
        self._summary = ElidedLabel(tone="muted")
        self._summary.setAccessibleName("Summary")
        export = Button("Export report", self.export, icon="download", tip="Save this period as one page to send")
        heading = row(Label("Overview", "title"), 6, self._summary, self._period, export, grow=self._summary)
        self.tiles = TileRow(shell, self.state)
        self.changes, self.reviewers = ChangesCard(shell, self.state), ReviewersCard(shell, self.state)
        self.agents = AgentsCard(shell, self.state, self.changes.show_changes)
        starter = ("Add a starter…", partial(shell.go, "starter"))
        self._nobody = Card(EmptyState("bot", "No agent here yet", "Start one, and see here what it learns.", starter))
        activity = column(self.changes, self.reviewers, STRETCH, spacing=_GAP)
        lower = row(activity, spacing=_GAP, grow=activity)
        self._tools = column(STRETCH)
        self._has_the_rest = False
        if not self.session.workspace.repository.is_private:
            lower.addWidget(beside := boxed(self._tools))
            beside.setFixedWidth(_TOOLS_WIDTH)
        self._scores, self._problem = column(spacing=_GAP), OptionalStrip()
        self._scores_shown: list[Scores] = []
        parts = (heading, self.tiles, self._nobody, self.agents, self._problem, lower, self._scores)
        self.setLayout(column(ScrollPage(*parts, spacing=_GAP)))
        self.first_focus = self._period
        self.state.changed.connect(self._follow)
        self.state.failed.connect(self._show_error)
        self.session.findings_changed.connect(self._findings_changed)

    def refresh(self, changed: Changed) -> None:
        state, history, work = self.state, self.session.history, self.session.snapshot
        self._nobody.setVisible(not work.agents)
        self.agents.setVisible(bool(work.agents))
        state.read_backlog()
        if state.period is None:
            self.session.read("overview.latest", lambda _: last_learned(history, work), self._begin, self._show_error)
        else:
            state.read_figures()
            monitor_of(self._shell).catch_up()
        state.read_doubts()

    def _add_the_rest(self) -> None:
        """The tools' card and the checks would hold up the first figures."""
        from studio.ui.connect.tools_card import ToolsCard

        if not self._has_the_rest:
            self._has_the_rest = True
            monitor_of(self._shell).catch_up()
            if not self.session.workspace.repository.is_private:
                self._tools.insertWidget(0, ToolsCard(self._shell))

    def _begin(self, day: date | None) -> None:
        """A quiet workspace would otherwise open on a period in which nothing happened."""
        if self.state.period is None:
            self._period.reach_back_to(day)

    def _findings_changed(self) -> None:
        if self.isVisible():
            self.state.read_doubts()
        else:
            self._note_change(Changed())

    def _follow(self, part: str) -> None:
        found = self.state.figures
        if part in ("period", "figures"):
            self._summary.setText(summary_of(found.agents) if found else "")
            self._problem.show_notice(" ".join(found.problems[:3]) if found else "")
        if part == "figures":
            self.session.later(self._add_the_rest)
        if part == "scores" and (scores := self.state.scores or []) != self._scores_shown:
            self._scores_shown = scores
            clear(self._scores)
            for each in scores:
                self._scores.addWidget(ScoresCard(self._shell, each))

    def _show_error(self, error: StudioError) -> None:
        self._problem.show_notice(error.message, "danger", ("Try again", partial(self.refresh, Changed())))
        self._add_the_rest()

    def export(self) -> None:
        name = Path.home() / f"{self.session.folder.name}-report-{date.today()}.html"
        types = "Web page (*.html);;Markdown (*.md)"
        choose_path(self, "new file", "Export report", self._write, name, types)

    def _write(self, name: str) -> None:
        from studio.actions.reporting.report import export_report

        shell, file = self._shell, Path(name)

        def done(_: object) -> None:
            show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(file))
            shell.banner.success(f"The report is saved as {file.name}.", ("Open it", show))

        write = partial(export_report, self.session.history, self.state.period or Period(), file)
        self.session.job("Writing the report", write, done)
