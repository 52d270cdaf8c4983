"""Drop-down lists, and the field for a day."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from PySide6.QtCore import QDate, QSignalBlocker, Qt
from PySide6.QtGui import QTextCharFormat
from PySide6.QtWidgets import QComboBox, QDateEdit

from studio.knowledge.layouts.base import Agent


class ChoiceBox(QComboBox):
    """`choices` maps a key, which `currentData` gives back, to what is shown for it."""

    def __init__(self, name: str, choices: Mapping[Any, str] | None = None, chosen: object = None) -> None:
        super().__init__()
        self.choices: Mapping[Any, str] = {}
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.set_choices(choices or {}, chosen)

    def set_choices(self, choices: Mapping[Any, str], chosen: object = None) -> None:
        """Without `chosen`, the choice stays for as long as it is on offer. No signal is emitted."""
        chosen = self.currentData() if chosen is None else chosen
        with QSignalBlocker(self):
            if list(choices.items()) != list(self.choices.items()):
                self.choices = choices
                self.clear()
                for key, text in choices.items():
                    self.addItem(text, key)
            self.setCurrentIndex(max(self.findData(chosen), 0))


class NarrowBox(ChoiceBox):
    def __init__(self, name: str, characters: int = 12) -> None:
        """It always has room for this many `characters`, and a long item does not widen it."""
        super().__init__(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)


def distinct_names(agents: Sequence[Agent]) -> dict[str, str]:
    """By id. Namesakes have theirs added."""
    names = Counter(agent.name for agent in agents)
    return {agent.id: agent.name if names[agent.name] == 1 else f"{agent.name} ({agent.id})" for agent in agents}


class AgentBox(NarrowBox):
    def __init__(self, agents: Sequence[Agent], chosen_id: str = "") -> None:
        """`agents` must not be empty."""
        super().__init__("Agent", 16)
        self._agents = {agent.id: agent for agent in agents}
        self.set_choices(distinct_names(agents), chosen_id)

    @property
    def agent(self) -> Agent:
        return self._agents[self.currentData()]


class DayField(QDateEdit):
    def __init__(self, day: date) -> None:
        super().__init__(QDate(day.year, day.month, day.day))
        self.setDisplayFormat("yyyy-MM-dd")
        self.setCalendarPopup(True)
        for weekday in (Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday):
            self.calendarWidget().setWeekdayTextFormat(weekday, QTextCharFormat())  # Red is for what was removed.

    @property
    def day(self) -> date:
        return date.fromisoformat(self.date().toString("yyyy-MM-dd"))
