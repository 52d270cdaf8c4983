"""Chooses the Overview's period."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

from PySide6.QtCore import QDate
from PySide6.QtWidgets import QMenu

from studio.actions.reporting.period import Period
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.drop_downs import DayField
from studio.ui.widgets.layout import form
from studio.ui.wording import day_in_words

_DAYS = {"Last 7 days": 7, "Last 30 days": 30, "Last 90 days": 90, "Last 12 months": 365}
_USUAL, _ALL = "Last 30 days", "All time"


def _periods() -> dict[str, Period]:
    today = date.today()
    month_before = today.replace(day=1) - timedelta(1)
    return {
        **{name: Period(today - timedelta(days)) for name, days in _DAYS.items()},
        _ALL: Period(),
        "This month": Period(today.replace(day=1)),
        "Last month": Period(month_before.replace(day=1), month_before),
    }


class PeriodButton(Button):
    def __init__(self, chosen: Callable[[Period], object]) -> None:
        super().__init__(_USUAL, name="Period")
        self._chosen = chosen
        self._period = _periods()[_USUAL]
        menu = QMenu(self)
        for name in _periods():
            menu.addAction(name, partial(self.choose, name))
            if name == _ALL:
                menu.addSeparator()
        menu.addAction("Between two dates…", self._ask)
        self.setMenu(menu)

    def choose(self, name: str, period: Period | None = None) -> None:
        self._period = period or _periods()[name]
        self.setText(name)
        self.setAccessibleDescription(name)
        self._chosen(self._period)

    def reach_back_to(self, day: date | None) -> None:
        """The usual period. If that would miss this day, it starts as long before the day instead."""
        length = timedelta(_DAYS[_USUAL])
        if day and date(1972, 1, 1) < day < date.today() - length:
            self.choose(f"Since {day_in_words(day - length)}", Period(day - length))
        else:
            self.choose(_USUAL)

    def _ask(self) -> None:
        dialog, fields = Dialog(self, "Choose a period", "Both days are included.", width=380), []
        for day in (self._period.since or self._period.last_day - timedelta(30), self._period.last_day):
            field = DayField(day)
            field.setDateRange(QDate(1971, 1, 1), QDate.currentDate())
            fields.append(field)

        def show() -> None:
            since, until = sorted(each.day for each in fields)
            dialog.accept()
            self.choose(f"{day_in_words(since)} to {day_in_words(until)}", Period(since, until))

        dialog.body.addLayout(form(*zip(("From", "Until"), fields, strict=True)))
        dialog.add_button("Show", show)
        dialog.open()
