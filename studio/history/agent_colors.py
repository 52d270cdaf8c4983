"""The colour that an agent has in every chart, in the window and in a report."""

import zlib
from collections.abc import Iterable

from studio.knowledge.layouts.base import Agent

_COLORS = 10  # The themes name them series_0 and onwards.


def agent_colors(agents: Iterable[Agent], *gone: str) -> dict[str, str]:
    """By name, colours of the theme. Pass today's `agents`, among which the first ten all differ.

    A colour follows from the name, so that a new agent seldom takes another's.
    """
    colors: dict[str, str] = {}
    taken: set[int] = set()
    for name in sorted({agent.name for agent in agents}):
        taken.add(number := _first_free(name, taken))
        colors[name] = f"series_{number}"
        taken = taken if len(taken) < _COLORS else set()
    return {name: f"series_{_first_free(name, taken)}" for name in gone} | colors


def agent_color(agents: Iterable[Agent], name: str) -> str:
    return agent_colors(agents, name)[name]


def _first_free(name: str, taken: set[int]) -> int:
    wanted = zlib.crc32(name.encode(errors="replace"))
    return next(free for step in range(_COLORS) if (free := (wanted + step) % _COLORS) not in taken)
