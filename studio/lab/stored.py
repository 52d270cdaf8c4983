"""What the lab keeps under .studio/lab, besides run records."""

import re
import secrets
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from studio.lab.spellings import Moment

Audience = Literal["expert", "doc_writer", "director"]
PhaseName = Literal["cold_start", "calibrating", "reliable", "autonomous"]
Outcome = Literal["graduate", "run_again", "new_experiment"]
AUDIENCES: dict[Audience, str] = {"expert": "Expert", "doc_writer": "Doc writer", "director": "Director"}
OUTCOMES: dict[Outcome, str] = {"graduate": "Graduated", "run_again": "Run again", "new_experiment": "New experiment"}


def now() -> datetime:
    return datetime.now(UTC)


def slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.casefold()))[:60].strip("-")


def natural_order(name: str) -> list[str]:
    """Sorts worker-10 after worker-9."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class Stored(_Value):
    format: int = 1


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

    @property
    def docs_are_online(self) -> bool:
        return self.docs.lower().startswith(("http://", "https://"))


class EnteredResult(_Value):
    """A cohort that ran elsewhere and left only its totals."""

    workers: int = Field(ge=1)
    passed: int = Field(ge=0)
    hints_by_level: tuple[int, int, int] = (0, 0, 0)
    self_corrections: int = Field(default=0, ge=0)
    written_review: str = ""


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


class Pattern(_Value):
    title: str
    detail: str = ""
    runs: tuple[str, ...] = ()


class Draft(_Value):
    """A change as the director first drafted it. The live one is in the inbox, under the same ids."""

    kind: Literal["docs", "knowledge"]
    proposal: str
    change: str
    path: str
    before: str = ""
    after: str = ""
    reason: str = ""
    runs: tuple[str, ...] = ()


class Analysis(Stored):
    """The director's review of a cohort."""

    at: Moment
    model: str = ""
    summary: str = ""
    patterns: tuple[Pattern, ...] = ()
    next_experiment: str = ""
    drafts: tuple[Draft, ...] = ()
    left_out: tuple[str, ...] = ()


class Note(Stored):
    """One thing a person decided or wrote. Notes only grow, each in its own file, so they never conflict.

    kind      about            value                                   text
    verdict   cohort, worker   PASS or FAIL                            why
    decision  tier, cohort     graduate, run_again or new_experiment   why, or the experiment
    phase     tier             a phase, or empty to count again        why
    feedback  cohort, or none  expert, doc_writer or director          the feedback; empty withdraws what it replaces
    """

    id: str = Field(default_factory=lambda: f"{now():%Y%m%dT%H%M%S}-{secrets.token_hex(4)}", exclude=True)
    kind: Literal["verdict", "decision", "phase", "feedback"]
    author: str = ""
    at: Moment
    tier: str = ""
    cohort: str = ""
    worker: str = ""
    value: str = ""
    text: str = ""
    replaces: str = ""
    proposal: str = ""
