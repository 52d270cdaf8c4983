"""A drop-down list of a workspace's agents."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from studio.ui.widgets.narrow_box import NarrowBox

if TYPE_CHECKING:
    from studio.knowledge.layouts.base import Agent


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
