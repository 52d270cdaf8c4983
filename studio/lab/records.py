"""What the lab keeps under .studio/lab, besides run records."""

import posixpath
import re
from textwrap import indent
from typing import Literal

from pydantic import Field

from studio.knowledge.entry_form import slug_of
from studio.lab.field_types import Moment
from studio.text.invisible import reveal
from studio.workspace.stored import Record, Stored, new_id, now

Audience = Literal["expert", "doc_writer", "director"]
PhaseName = Literal["cold_start", "calibrating", "reliable", "autonomous"]
Outcome = Literal["graduate", "run_again", "new_experiment"]
AUDIENCES: dict[str, str] = {"expert": "Expert", "doc_writer": "Doc writer", "director": "Director"}
OUTCOMES: dict[str, str] = {"graduate": "Graduated", "run_again": "Run again", "new_experiment": "New experiment"}
UNGRADUATE = "ungraduate"
STRICTNESS = {"stricter": "Stricter", "same": "About right", "milder": "Milder"}


def slug(text: str) -> str:
    return slug_of(text.casefold())


def natural_order(name: str) -> list[str]:
    """Sorts worker-10 after worker-9."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


class Tier(Stored):
    """Folders are relative to the workspace. They are copied into the sandbox, never mounted."""

    id: str = Field(default="", exclude=True)  # The file's name.
    title: str
    expert: str = ""
    assignment: str = ""
    criteria: tuple[str, ...] = ()
    check: str = ""
    docs: str = ""
    starter: str = ""
    programs: str = ""
    service: str = ""
    source: str = ""  # The assignment file that it was made from.

    @property
    def short_title(self) -> str:
        """“Tier 2” of “Tier 2: A consumer”."""
        return self.title.partition(": ")[0] or self.id

    @property
    def disclosure(self) -> str:
        """All that it runs and reads, which a user accepts before the first run and after any change."""
        parts = {
            "Service, started in the sandbox": self.service,
            "Check, run in the sandbox at each review": self.check,
            "Programs on the PATH": self.programs,
            "Starter files": self.starter,
            "Docs": self.docs,
        }
        shown = [f"{title}:\n{indent(reveal(text), '    ')}" for title, text in parts.items() if text]
        return "\n".join(shown)

    @property
    def docs_are_online(self) -> bool:
        return self.docs.lower().startswith(("http://", "https://"))

    def page_of(self, path: str) -> str:
        """The path within the docs folder, however the tier's file spells that."""
        return path.removeprefix(posixpath.normpath(self.docs.strip().replace("\\", "/")) + "/")


class EnteredResult(Record):
    """A cohort that ran elsewhere and left only its totals."""

    workers: int = Field(ge=1)
    passed: int = Field(ge=0)
    hints_by_level: tuple[int, int, int] = (0, 0, 0)
    self_corrections: int = Field(default=0, ge=0)
    written_review: str = ""
    without_verdict: int = Field(default=0, ge=0)
    at_goal: int | None = Field(default=None, ge=0)
    hints_without_level: int = Field(default=0, ge=0)
    hints_stated: bool = True
    corrections_stated: bool = True
    minutes: float | None = Field(default=None, ge=0)  # For one worker, on average.
    filled_in_by: str = ""  # The model that read the figures from the written review, if one did.


class CohortHeader(Stored):
    tier: str
    letter: str
    expert: str = ""
    iteration: int | None = None
    started_at: Moment
    source: Literal["run", "imported", "entered"]
    model: str = ""
    sandbox: str = ""
    fiction: bool = False
    entered: EnteredResult | None = None
    variant: str = ""  # The other assignment, which the runs that name a variant were given.
    rerun_of: str = ""  # The cohort whose doc patches this one tries.
    patched: tuple[str, ...] = ()  # The pages of those patches.
    draft_docs: bool = False  # Some were not approved yet, so these were not the tier's own docs.


class Pattern(Record):
    title: str
    detail: str = ""
    runs: tuple[str, ...] = ()


class DraftedChange(Record):
    """A change as the director first drafted it. The live one is in the inbox, under the same ids."""

    kind: Literal["docs", "knowledge"]
    proposal: str
    change: str
    path: str
    before: str = ""
    after: str = ""
    reason: str = ""


class Analysis(Stored):
    """The director's review of a cohort."""

    at: Moment
    model: str = ""
    summary: str = ""
    patterns: tuple[Pattern, ...] = ()
    next_experiment: str = ""
    drafts: tuple[DraftedChange, ...] = ()
    left_out: tuple[str, ...] = ()


class LabNote(Stored):
    """One thing a person decided or wrote. Notes only grow, each in its own file, so they never conflict.

    kind        about            value                                  text
    verdict     cohort, worker   PASS or FAIL                           why
    decision    tier, cohort     an outcome, or ungraduate              why, or the experiment
    strictness  tier, cohort     stricter, same or milder               in what
    phase       tier             a phase, or empty to count again       why
    feedback    cohort, or none  expert, doc_writer or director         the feedback; empty withdraws what it replaces
    """

    id: str = Field(default_factory=lambda: f"{now():%Y%m%dT%H%M%S}-{new_id()}", exclude=True)
    kind: Literal["verdict", "decision", "phase", "feedback", "strictness"]
    author: str = ""
    at: Moment
    tier: str = ""
    cohort: str = ""
    worker: str = ""
    value: str = ""
    text: str = ""
    replaces: str = ""
    proposal: str = ""
