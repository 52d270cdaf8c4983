"""What the table knows of its lessons besides their text. Each module here ends with `FACET = Name()`."""

from __future__ import annotations

import importlib
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtWidgets import QWidget

from studio.actions.lesson_table import LessonRow
from studio.checks.code_evidence import EvidenceReader
from studio.checks.report import Report
from studio.knowledge.entry import Entry
from studio.workspace import Snapshot, Workspace

if TYPE_CHECKING:
    from studio.ui.curate.state import TableState

OUT_OF_DATE, ALIKE = "May be out of date", "Alike"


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


class Facet(ABC):
    order: int
    column = ""  # Its heading, if it has one.
    about = ""  # The heading's tooltip.
    filters: tuple[str, ...] = ()

    @abstractmethod
    def read(self, reading: Reading) -> Mapping[Entry, Fact]:
        """On a worker, whenever the files or the findings change or `TableState.read_facts` is called."""

    def card(self, state: TableState, lesson: LessonRow, fact: Fact) -> QWidget | None:
        """Shown beside the selected lesson, so it must be quick."""
        return None

    def button(self, state: TableState) -> QWidget | None:
        """Stands above the table."""
        return None


def all_facets() -> list[Facet]:
    modules = (importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return sorted((module.FACET for module in modules), key=lambda facet: facet.order)
