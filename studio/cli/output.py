"""What a command returns, and how it is printed."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from studio.invisible import reveal
from studio.wording import counted

if TYPE_CHECKING:
    from studio.knowledge.entry import Entry
    from studio.knowledge.layouts.base import Agent
    from studio.workspace.records import Proposal


@dataclass(frozen=True)
class Output:
    data: object  # Printed for --json. Its keys are a public contract.
    text: str
    warnings: Sequence[str] = ()  # For standard error.
    exit_code: int = 0
    exact: bool = False  # The text is for a program, so it is printed as it is.


def for_people(text: str) -> str:
    """A lesson, a file's name or a model's reply must not be able to hide text, even from a pager or a log."""
    return reveal(text.replace("\r\n", "\n"))


def tell(message: str) -> None:
    """On standard error, which is for people even when it is not a terminal."""
    print(for_people(message), file=sys.stderr, flush=True)


def filed(proposal: "Proposal") -> str:
    return f"Filed {proposal.id}: {proposal.title} ({counted(len(proposal.changes), 'change')})"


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
