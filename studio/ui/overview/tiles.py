"""The row of figures that need a person."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from studio.ui.committed.dialogs import CatchUpDialog
from studio.ui.curate.facts import OUT_OF_DATE
from studio.ui.health.monitor import monitor_of
from studio.ui.overview.lists import RowsDialog
from studio.ui.overview.state import OverviewState
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card
from studio.ui.widgets.labels import ElidedLabel, Glyph, Label
from studio.ui.widgets.layout import STRETCH, column, row
from studio.ui.widgets.row_list import Row
from studio.ui.wording import age, day_in_words
from studio.wording import counted


class FigureTile(Card):
    def __init__(self, title: str, icon: str, tone: str, verbs: tuple[str, str], act: Callable[[], object]) -> None:
        """`verbs` name the link while there is something to do, and while there is not."""
        self._icon, self._tone, self._verbs, self._act = icon, tone, verbs, act
        self._glyph, self.number = Glyph(icon, tone, 14), Label(role="figure")
        self.number.setAccessibleName(title)
        self._detail, self._link = ElidedLabel(role="small", tone="muted"), Button(verbs[0], act, kind="link")
        name, detail = ElidedLabel(title, "small", "muted"), column(self._detail, margins=(0, 9, 0, 0))
        heading, figure = row(self._glyph, name, grow=name), row(self.number, detail, grow=detail)
        super().__init__(heading, figure, row(self._link, STRETCH), margins=(13, 12, 10, 9), spacing=3)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_figure(self, number: int | None, detail: str = "") -> None:
        self.number.setText("…" if number is None else f"{number:,}")
        self.number.set_tone("text" if number else "faint")
        self._detail.setText(detail)
        self._glyph.set_icon(*(("circle-check", "success") if number == 0 else (self._icon, self._tone)))
        self._link.setText(self._verbs[number == 0])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.rect().contains(event.position().toPoint()):
            self._act()


class TileRow(QWidget):
    def __init__(self, shell: Shell, state: OverviewState) -> None:
        super().__init__()
        self._shell, self._state = shell, state
        inbox, branches = partial(shell.go, "inbox"), partial(shell.commands.trigger, "review.branch")
        self.waiting = FigureTile("Waiting in the Inbox", "inbox", "accent", ("Review them", "Open the Inbox"), inbox)
        self.unreviewed = FigureTile(
            "Changed without review", "eye", "warning", ("Catch up", "Look further"), self._catch_up
        )
        self.doubtful = FigureTile(OUT_OF_DATE, "triangle-alert", "warning", ("Check them", "Open Health"), self._check)
        self.branches = FigureTile("Branches with lessons", "git-branch", "accent", ("Review a branch",) * 2, branches)
        self.setLayout(row(self.waiting, self.unreviewed, self.doubtful, self.branches, spacing=14))
        if shell.session.workspace.repository.is_private:
            self.branches.hide()
        state.changed.connect(self._show)
        monitor_of(shell).changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        state = self._state
        if not self._shell.session.is_open:
            return
        waiting, oldest, has_problems = state.backlog or (None, None, False)
        since = f"the oldest for {age(oldest)}".replace("the oldest for just now", "just arrived") if oldest else ""
        self.waiting.show_figure(waiting, "some cannot be shown" if has_problems else since)
        first_day = state.period and state.period.since
        self.unreviewed.show_figure(state.unreviewed, f"since {day_in_words(first_day)}" if first_day else "")
        doubtful = state.doubts.out_of_date.total() if state.doubts else None
        detail = "being checked" if doubtful is None else "the code has moved on" * bool(doubtful)
        self.doubtful.show_figure(doubtful, "the check failed" if monitor_of(self._shell).error else detail)
        changes = sum(each.changes for each in state.branches or ())
        number = None if state.branches is None else len(state.branches)
        self.branches.show_figure(number, f"with {counted(changes, 'change')}" if changes else "")

    def _catch_up(self) -> None:
        period = self._state.period
        CatchUpDialog(self._shell, period.since if period and self._state.unreviewed != 0 else None).open()

    def _check(self) -> None:
        shell, doubts = self._shell, self._state.doubts
        names = {agent.id: agent.name for agent in shell.session.snapshot.agents}

        def show(agent_id: str) -> None:
            shell.go("curate", Place(agent_id, detail=OUT_OF_DATE))

        rows = [
            Row(key, names.get(key, key), badge=counted(number, "lesson"), tone="warning", value=partial(show, key))
            for key, number in (doubts.out_of_date.most_common() if doubts else ())
        ]
        if not rows:
            shell.go("health")
        elif len(rows) == 1:
            show(rows[0].key)
        else:
            text = "These lessons name code that has gone or changed, or an agent has reported them as wrong."
            RowsDialog(shell, OUT_OF_DATE, text, rows, "Check them").open()
