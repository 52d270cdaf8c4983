"""The choices that narrow the History screen."""

from collections.abc import Mapping
from datetime import date, timedelta

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from studio.history import Filter
from studio.history.events import ORIGIN_LABELS
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.drop_downs import DayField, NarrowBox
from studio.ui.widgets.labels import ElidedLabel, Glyph
from studio.ui.widgets.layout import boxed, column, form, row

_CHOSEN_DATES = "dates"
_PERIODS = {"7": "Last 7 days", "30": "Last 30 days", "365": "Last year", _CHOSEN_DATES: "Between…"}
_NOT_REVIEWED = "not reviewed"


class _Choice(NarrowBox):
    def __init__(self, name: str, anything: str) -> None:
        super().__init__(name, 4)
        self.setMaxVisibleItems(18)
        self.set_choices({"": anything})

    @property
    def key(self) -> str:
        return str(self.currentData())

    def offer(self, options: Mapping[str, str], key: str | None = None) -> None:
        """What is chosen stays on offer, so that the list never shows something other than what filters it."""
        key = self.key if key is None else key
        choices = {"": self.choices[""], **options}
        choices.setdefault(key, self.choices.get(key, key))
        self.set_choices(choices, key)

    def choose(self, key: str) -> None:
        self.offer(self.choices, key)


class FilterBar(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._path = ""
        self._agent, self._person = _Choice("Agent", "All agents"), _Choice("Person", "Anyone")
        self._origin, self._period = _Choice("Origin", "Any origin"), _Choice("Date", "Any time")
        origins = dict(sorted(ORIGIN_LABELS.items(), key=lambda option: option[1]))
        self._origin.offer({_NOT_REVIEWED: "Not reviewed"} | origins)
        self._period.offer(_PERIODS)
        self._dates = QWidget()
        self._date_fields: list[DayField] = []
        self._document = ElidedLabel(role="small", tone="accent")
        drop = Button("", self._drop_path, icon="x", kind="quiet", tip="Show every document")
        self._only = boxed(
            row(4, Glyph("file-text", "accent", 14), self._document, drop, spacing=6, grow=self._document)
        )
        pairs = (row(self._agent, self._person, spacing=6), row(self._origin, self._period, spacing=6))
        self.setLayout(column(*pairs, self._dates, self._only, spacing=6))
        for choice in (self._agent, self._person, self._origin, self._period):
            choice.currentIndexChanged.connect(self._announce)
        self._show_parts()

    @property
    def filter(self) -> Filter:
        period, since, until = self._period.key, None, None
        if period == _CHOSEN_DATES:
            since, until = sorted(each.day for each in self._date_fields)
        elif period:
            since = date.today() - timedelta(int(period))
        unreviewed = self._origin.key == _NOT_REVIEWED
        origin = "" if unreviewed else self._origin.key
        return Filter(self._agent.key, self._path, self._person.key, origin, since, until, unreviewed)

    def offer(self, agents: Mapping[str, str], people: Mapping[str, str]) -> None:
        self._agent.offer(agents)
        self._person.offer(people)

    def reset(self, agent: str = "", path: str = "") -> None:
        self._path = path
        self._agent.choose(agent)
        for choice in (self._person, self._origin, self._period):
            choice.choose("")
        self._announce()

    def _make_date_fields(self) -> None:
        """Only when they are asked for, since their calendars are slow to build."""
        for days_ago in (90, 0):
            field = DayField(date.today() - timedelta(days_ago))
            field.dateChanged.connect(self._announce)
            self._date_fields.append(field)
        lines = form(*zip(("From", "Until"), self._date_fields, strict=True))
        lines.setVerticalSpacing(6)
        self._dates.setLayout(lines)

    def _drop_path(self) -> None:
        self._path = ""
        self._announce()

    def _show_parts(self) -> None:
        if self._period.key == _CHOSEN_DATES and not self._date_fields:
            self._make_date_fields()
        self._dates.setVisible(self._period.key == _CHOSEN_DATES)
        self._document.setText("Only " + "/".join(self._path.split("/")[-2:]))
        self._only.setVisible(bool(self._path))

    def _announce(self) -> None:
        self._show_parts()
        self.changed.emit()
