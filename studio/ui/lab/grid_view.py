"""Every tier against the expert's iterations, and how often people agreed with the expert."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QMenu, QSizePolicy, QVBoxLayout, QWidget

from studio.lab.cohort_figures import Figures
from studio.lab.field_types import day_text
from studio.lab.grid import GOAL, Grid, GridRow, grid_of, iteration_title
from studio.lab.ledger import Ledger
from studio.ui.lab.results_panel import chart_agreement
from studio.ui.theme import color
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card, Hairline
from studio.ui.widgets.labels import Chip, ElidedLabel, Label, paint_line, plain_tooltip
from studio.ui.widgets.layout import STRETCH, ScrollPage, clear, column, row
from studio.ui.widgets.line_chart import LineChart
from studio.ui.widgets.menus import add_item, under

_NAME_WIDTH, _CELL_WIDTH, _AROUND, _LINE = 116, 134, 76, 16
_TONES = {"success": "All passed", "warning": "Some passed", "danger": "None passed"}


class GridCell(QAbstractButton):
    def __init__(self, name: str, figures: Figures) -> None:
        super().__init__()
        unjudged = figures.workers - figures.judged if figures.judged else 0
        self._lines = [figures.passed_text, *figures.brief[1:], *([f"{unjudged} unjudged"] if unjudged else [])]
        passed = "success" if figures.passed == figures.judged else "warning" if figures.passed else "danger"
        self._tone = passed if figures.judged else "neutral"
        self.setText(", ".join(figures.brief))
        self.setAccessibleName(name)
        self.setAccessibleDescription(self.text())
        self.setToolTip(plain_tooltip(f"{name}: {self.text()}"))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)

    def sizeHint(self) -> QSize:
        return QSize(_CELL_WIDTH, _LINE * len(self._lines) + 14)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            marked = self.hasFocus() or self.underMouse()
            painter.setPen(QPen(color("accent"), 1.5) if marked else QPen(Qt.PenStyle.NoPen))
            painter.setBrush(color(f"{self._tone}_soft"))
            painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 6, 6)
            for at, line in enumerate(self._lines):
                tone = self._tone if not at else "text" if line[0].isdigit() else "muted"
                area = QRect(9, 6 + _LINE * at + bool(at), self.width() - 13, _LINE)
                paint_line(painter, area, line, "small" if at else "strong", tone)


class GridView(ScrollPage):
    def __init__(self, go: Callable[[str], object]) -> None:
        self._go = go
        self._ledger: Ledger | None = None
        self._grid = Grid((), (), {}, Figures())
        self._fitting, self._later_hidden = 3, 0
        self._earlier = Button("Earlier", partial(self._turn, 1), icon="chevron-left", tip="Earlier iterations")
        self._later = Button("Later", partial(self._turn, -1), icon="chevron-right", tip="Later iterations")
        self._cells = column()
        key = row(*(Chip(words, tone) for tone, words in _TONES.items()), STRETCH, spacing=6)
        self._agreement = Label(tone="muted", wrap=True)
        self._chart = LineChart("Agreement with the expert", 150)
        super().__init__(
            row(ElidedLabel("Results of all tiers", "title"), STRETCH, self._earlier, self._later),
            Card(self._cells, Hairline(), key, Label(GOAL, "small", "muted", wrap=True), spacing=8),
            Card(Label("Agreement with the expert's verdicts", "strong"), self._agreement, self._chart),
        )

    def show_grid(self, ledger: Ledger) -> None:
        if ledger != self._ledger:
            self._ledger, self._grid = ledger, grid_of(ledger)
            self._agreement.setText(self._grid.overall.agreement)
            self._chart.setVisible(bool(self._grid.agreement))
            chart_agreement(self._chart, self._grid.agreement)
            self._fill()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if (fitting := max(1, (self.width() - _AROUND - _NAME_WIDTH) // _CELL_WIDTH)) != self._fitting:
            self._fitting = fitting
            self._fill()

    def _turn(self, back: int) -> None:
        self._later_hidden += back * self._fitting
        self._fill()

    def _fill(self) -> None:
        numbers = self._grid.iterations
        spare = max(len(numbers) - self._fitting, 0)
        self._later_hidden = min(max(self._later_hidden, 0), spare)
        shown = numbers[spare - self._later_hidden :][: self._fitting]
        for button, more in ((self._earlier, self._later_hidden < spare), (self._later, self._later_hidden > 0)):
            button.setVisible(spare > 0)
            button.setEnabled(more)
        clear(self._cells)
        table = QGridLayout()
        self._cells.addLayout(table)
        table.setSpacing(4)
        table.setColumnMinimumWidth(0, _NAME_WIDTH)
        table.setColumnStretch(0, int(len(shown) < self._fitting))
        for place, number in enumerate(shown, 1):
            table.addWidget(ElidedLabel(iteration_title(number), "small", "muted"), 0, place)
            table.setColumnStretch(place, 1)
        for line, each in enumerate(self._grid.rows, 1):
            table.addLayout(_name(each), line, 0)
            if not each.cells:
                links = Button("Not run yet", partial(self._go, f"tier:{each.record.tier.id}"), kind="link")
                table.addWidget(links, line, 1, 1, max(len(shown), 1))
            for place, number in enumerate(shown, 1):
                if number in each.cells:
                    table.addWidget(self._cell(each, number), line, place)

    def _cell(self, each: GridRow, number: int | None) -> QWidget:
        cell = GridCell(f"{each.title}, {iteration_title(number).lower()}", each.cells[number])
        cohorts = each.cohorts(number)
        if len(cohorts) == 1:
            cell.clicked.connect(lambda: self._go(f"cohort:{cohorts[0].id}"))
            return cell
        menu = QMenu(cell)
        for cohort in cohorts:
            text = f"{cohort.title}, {day_text(cohort.header.started_at)}: {cohort.groups[each.group].passed_text}"
            add_item(menu, text, partial(self._go, f"cohort:{cohort.id}"))
        cell.clicked.connect(lambda: menu.popup(under(cell)))
        return cell


def _name(each: GridRow) -> QVBoxLayout:
    tier = each.record.tier
    detail = each.group or tier.title.partition(": ")[2]
    words = column(STRETCH, ElidedLabel(tier.short_title, "body" if each.group else "strong"), spacing=1)
    if detail:
        words.addWidget(Label(detail, "small", "muted", wrap=True))
    if each.record.graduated and not each.group:
        words.addWidget(Chip("Graduated", "success"))
    words.addStretch(1)
    return words
