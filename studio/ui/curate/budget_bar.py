"""The foot of the table: the budgets as they will be, how far the pass has come, and its commit."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from studio.actions.lesson_table import Budget, LessonRow
from studio.knowledge.paths import label_of
from studio.ui.curate.state import TableState
from studio.ui.theme import color
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import ElidedLabel, Label, plain_tooltip
from studio.ui.widgets.layout import STRETCH, Pane, column, row
from studio.wording import counted


class _Gauge(QWidget):
    """Its length is the larger of the size and the budget, and a notch marks the budget."""

    def __init__(self) -> None:
        super().__init__()
        self.budget = Budget(0, 0, 1)
        self.setFixedHeight(8)

    def paintEvent(self, event: QPaintEvent) -> None:
        budget = self.budget
        scale = self.width() / max(budget.before, budget.now, budget.limit, 1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for length, tone in (
                (self.width(), "border"),
                (budget.now * scale, "warning" if budget.is_over else "success"),
            ):
                painter.setBrush(color(tone))
                painter.drawRoundedRect(QRectF(0, 2, length, 4), 2, 2)
            painter.fillRect(QRectF(min(budget.limit * scale, self.width() - 2), 0, 2, 8), color("text"))


class _Meter(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._text, self._gauge = ElidedLabel(role="small"), _Gauge()
        self.setLayout(column(self._text, self._gauge, spacing=3))
        self.setMaximumWidth(290)

    def show_budget(self, name: str, budget: Budget | None) -> None:
        self.setVisible(budget is not None)
        if budget:
            was = f"{budget.before:,} → " if budget.before != budget.now else ""
            self._text.setText(f"{name}: {was}{budget.now:,} of {budget.limit:,} {budget.unit}")
            self.setAccessibleName(self._text.text())
            self._gauge.budget = budget
            self._gauge.update()


class BudgetBar(Pane):
    def __init__(self, state: TableState, commit: Callable[[], object]) -> None:
        self._state = state
        self._loaded, self._document = _Meter(), _Meter()
        self._loaded.setToolTip(plain_tooltip("What the agent reads before every task. A token is about ¾ of a word."))
        self._progress = Label(tone="muted")
        self._undo = Button(on_click=state.undo, icon="undo-2", kind="quiet", tip="Undo")
        tip = "Look over your decisions, and save them to the history in one step"
        self._commit = Button("Review and commit", commit, key="Ctrl+Return", kind="primary", tip=tip)
        items = (self._loaded, 12, self._document, STRETCH, self._progress, self._undo, self._commit)
        layout = row(*items, margins=(14, 8, 14, 8))
        layout.setStretch(0, 12)
        layout.setStretch(2, 10)
        super().__init__(layout, edge="top")

    def show_for(self, lesson: LessonRow | None, *, is_editing: bool) -> None:
        """The second meter is that of the lesson's document, or of one that is still too long."""
        state, documents = self._state, self._state.contents.documents
        own = lesson.key.path if lesson else state.scope.path
        over = [path for path, budget in documents.items() if budget and budget.is_over]
        path = own if own in over or state.scope.path or not over else over[0]
        others = len(over) - (path in over)
        self._loaded.show_budget("Always loaded", state.contents.loaded)
        info = state.edited.snapshot.info(path)
        self._document.show_budget(info.label if info else label_of(path), documents.get(path))
        self._document.setToolTip(plain_tooltip(f"{counted(others, 'other document')} over budget" if others else ""))
        decided = sum(bool(each.outcome) for each in state.rows.values())
        self._progress.setText(f"{decided:,} of {len(state.rows):,} decided")
        self._undo.setEnabled(bool(state.edited.undo) and not is_editing)
        self._commit.setEnabled(bool(state.edited.proposal or decided) and not is_editing)
