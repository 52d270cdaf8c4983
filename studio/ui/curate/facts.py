"""What a facet of the table reads, and what it finds out about each lesson."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from studio.checks.report import Report
from studio.knowledge.entry import Entry
from studio.workspace import Snapshot, Workspace
from studio.workspace.marks import all_marks

if TYPE_CHECKING:
    from studio.checks.code_evidence import EvidenceReader

OUT_OF_DATE, ALIKE, NOT_REVIEWED = "May be out of date", "Alike", "Not reviewed"


class Flag(NamedTuple):
    """A chip under "Needs a look". The most urgent of a row's flags is shown, and sorts the table."""

    text: str
    tone: str
    urgency: float  # About 3 for an error, 2 for a warning, 1 for a hint.


@dataclass(frozen=True)
class Fact:
    cell: str = ""
    order: float = 0.0  # Sorts the column.
    flags: tuple[Flag, ...] = ()
    filters: tuple[str, ...] = ()  # The names of those that list this lesson.
    value: Any = None  # For the facet's own card.


@dataclass(frozen=True)
class Reading:
    workspace: Workspace
    snapshot: Snapshot
    entries: Sequence[Entry]  # One agent's, as the files have them.
    findings: Report | None
    evidence: EvidenceReader

    def last_vouched_for(self) -> dict[str, datetime]:
        """By text, when a person last marked a lesson as still true."""
        marks = sorted(
            (mark for mark in all_marks(self.snapshot) if mark.kind == "still_true"), key=lambda m: m.created
        )
        return {mark.text: mark.created for mark in marks}
