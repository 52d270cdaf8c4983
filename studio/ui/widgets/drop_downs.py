"""Drop-down lists that a long item cannot widen."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox

from studio.knowledge.layouts.base import Agent


class NarrowBox(QComboBox):
    def __init__(self, name: str, characters: int = 12) -> None:
        """It always has room for this many `characters`."""
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)


class AgentBox(NarrowBox):
    def __init__(self, agents: Sequence[Agent], chosen_id: str = "") -> None:
        """`agents` must not be empty."""
        super().__init__("Agent", 16)
        self._agents = tuple(agents)
        names = Counter(agent.name for agent in agents)
        self.addItems([agent.name if names[agent.name] == 1 else f"{agent.name} ({agent.id})" for agent in agents])
        self.setCurrentIndex(next((at for at, agent in enumerate(agents) if agent.id == chosen_id), 0))

    @property
    def agent(self) -> Agent:
        return self._agents[self.currentIndex()]
