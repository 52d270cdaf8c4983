"""What a command returns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from studio.knowledge.entry import Entry
    from studio.knowledge.layouts.base import Agent

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Output:
    data: object  # Printed for --json. Its keys are a public contract.
    text: str
    warnings: Sequence[str] = ()  # For standard error.
    exit_code: int = 0
    newline: bool = True

    def printable(self, *, for_terminal: bool) -> str:
        """A lesson must not be able to steer a terminal with escape codes."""
        return _CONTROL.sub(lambda found: repr(found[0])[1:-1], self.text) if for_terminal else self.text


def entry_row(agent: "Agent", entry: "Entry") -> dict[str, object]:
    return {
        "agent": agent.name,
        "layout": agent.layout,
        "path": entry.path,
        "field": entry.group,
        "title": entry.title,
        "text": entry.text,
        "line": entry.line,
    }
