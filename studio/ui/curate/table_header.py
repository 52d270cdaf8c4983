"""Above the table: whose lessons these are, and the filters."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from studio.actions.lesson_table import TableScope
from studio.checks.finding import brief
from studio.knowledge.paths import label_of
from studio.ui.curate.columns import ALL, filter_counts
from studio.ui.curate.state import TableState
from studio.ui.curate.table import LessonTable
from studio.ui.knowledge.view_switch import ViewSwitch
from studio.ui.screen import Place
from studio.ui.theme import color
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import ElidedLabel, Label, chip_width, paint_chip
from studio.ui.widgets.layout import STRETCH, column, row
from studio.ui.widgets.menus import PopupMenu, add_item, under
from studio.wording import counted


class _FilterButton(Button):
    def sizeHint(self) -> QSize:
        return QSize(chip_width(self.text()) + 2, 22)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_chip(painter, self.rect(), self.text(), "accent" if self.isChecked() else "neutral")
            if self.hasFocus():
                painter.setPen(color("accent"))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 4, 4)


class TableHeader(QWidget):
    def __init__(self, state: TableState, table: LessonTable) -> None:
        super().__init__()
        self._state, self._table = state, table
        self._title, self._count = ElidedLabel(role="title"), Label(tone="muted")
        self._choose = Button(on_click=self._offer_scopes, icon="chevron-down", kind="quiet", tip="Agent or document")
        self.words = QLineEdit(placeholderText="Find a lesson", clearButtonEnabled=True)
        self.words.setAccessibleName("Find a lesson")
        self.words.setFixedWidth(140)
        self.words.textEdited.connect(lambda words: table.narrow(table.filter, words))
        self.words.returnPressed.connect(table.setFocus)
        self._filters = {name: _FilterButton(name, partial(self.narrow, name)) for name in filter_counts(state)}
        self._more = Button(on_click=self._offer_filters, icon="list-filter", kind="quiet", tip="Sort and filter")
        self.switch = ViewSwitch(state.shell, is_table=True, place=self._place)
        buttons = filter(None, (facet.button(state) for facet in state.facets))
        top = row(self._title, self._choose, self._count, STRETCH, self.switch, *buttons, spacing=4)
        filters = row(*self._filters.values(), self._more, STRETCH, self.words, spacing=6)
        self.setLayout(column(top, filters, spacing=6, margins=(12, 12, 12, 4)))
        self.setMinimumWidth(1)
        for signal in (state.rows_changed, state.facts_changed):
            signal.connect(self._show)
        table.chosen.connect(self._show_choice)

    def narrow(self, name: str) -> None:
        self._table.narrow(name, self.words.text())
        self._table.setFocus()
        self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show()

    def _label_of(self, path: str) -> str:
        info = self._state.edited.snapshot.info(path)
        return " › ".join(filter(None, (info.section, info.label))) if info else label_of(path)

    def _place(self) -> Place:
        agent, lesson = self._state.scope.agent, self._table.current()
        return Place(agent, lesson.latest.path, lesson.latest.locator) if lesson else Place(agent)

    def _show_choice(self) -> None:
        if self.words.text() != self._table.words:
            self.words.setText(self._table.words)
        for name, button in self._filters.items():
            button.setCheckable(True)
            button.setChecked(name == self._table.filter)

    def _show(self) -> None:
        state, scope = self._state, self._state.contents.scope
        names = [agent.name for agent in state.edited.snapshot.agents if agent.id == scope.agent]
        self._title.setText(" › ".join([*names, *([self._label_of(scope.path)] if scope.path else [])]))
        self._count.setText(counted(len(state.rows), "lesson") if names else "")
        self._show_choice()
        counts, room = filter_counts(state), self.width() - 220
        for name in sorted(counts, key=lambda name: name not in (ALL, self._table.filter)):
            button = self._filters[name]
            button.setText(name if name == ALL else f"{name} {counts[name]:,}")
            fits = 0 < counts[name] < counts[ALL] and button.sizeHint().width() <= room
            button.setVisible(fits or name in (ALL, self._table.filter))
            room -= (button.sizeHint().width() + 6) * (not button.isHidden())

    def _offer_filters(self) -> None:
        menu = PopupMenu(self)
        for name, count in filter_counts(self._state).items():
            menu.addAction(f"{name} ({count:,})", partial(self.narrow, name)).setEnabled(bool(count))
        menu.addSeparator()
        menu.addAction("In the Order of the Files", partial(self._table.sort_by, None))
        for each in self._table.columns:
            menu.addAction(f"Sort by {each.heading}", partial(self._table.sort_by, each))
        menu.popup(under(self._more))

    def _offer_scopes(self) -> None:
        state, menu = self._state, PopupMenu(self)

        def offer(text: str, scope: TableScope) -> None:
            add_item(menu, brief(text), partial(state.open, scope), checked=scope == state.scope)

        offer("All of its documents", TableScope(state.scope.agent))
        for path, budget in state.contents.documents.items():
            over = f" ({budget.now:,} of {budget.limit:,} {budget.unit})" if budget and budget.is_over else ""
            offer(self._label_of(path) + over, TableScope(state.scope.agent, path))
        menu.addSeparator()
        for agent in state.edited.snapshot.agents:
            if agent.id != state.scope.agent:
                offer(agent.name, TableScope(agent.id))
        menu.popup(under(self._choose))
