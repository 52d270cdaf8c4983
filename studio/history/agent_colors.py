"""The colour that an agent has in every chart, in the window and in a report."""

import zlib
from collections.abc import Iterable

from studio.knowledge.layouts.base import Agent

_COLORS = 10  # The themes name them series_0 and onwards.


def agent_color(agents: Iterable[Agent], name: str) -> str:
    """A colour of the theme. Pass today's `agents`, among which the first ten all differ. `name` may have gone.

    It follows from the name, so that a new agent seldom takes another's.
    """
    taken: set[int] = set()
    for each in (*sorted({agent.name for agent in agents}), name):
        taken = taken if len(taken) < _COLORS else set()
        wanted = zlib.crc32(each.encode(errors="replace"))
        number = next(free for step in range(_COLORS) if (free := (wanted + step) % _COLORS) not in taken)
        if each == name:
            break
        taken.add(number)
    return f"series_{number}"
