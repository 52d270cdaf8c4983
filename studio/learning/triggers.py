"""What a learning job starts from. A trigger is kept on disk until its job succeeds, so that none is ever lost."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field

from studio.errors import StudioError
from studio.knowledge.entry import digest_of
from studio.knowledge.layouts.base import LessonPlace
from studio.learning import KEPT_TRIGGERS
from studio.learning.benchmark_results import BenchmarkResult, same_query
from studio.learning.corrections import Correction
from studio.learning.passages import ConversationPassage
from studio.learning.task_diff import FileDiff
from studio.storage import write_atomically
from studio.workspace import Workspace
from studio.workspace.stored import Record, Stored, now

FeedbackKind = Literal["explicit_feedback", "self_correction", "new_pattern"]
CORRECTIONS_PER_JOB = 8


class Feedback(Record):
    kind: Literal["feedback"]
    agent: str
    feedback: str
    query: str = ""
    response: str = ""
    trigger: FeedbackKind = "explicit_feedback"
    place: LessonPlace | None = None  # Where their own words go when there is no model. None is the best match.

    @property
    def title(self) -> str:
        return f"Learning: {self.feedback}"


class Shortfall(Record):
    """The failed benchmark results of one query, or of several that failed alike."""

    kind: Literal["benchmark"]
    agent: str
    results: tuple[BenchmarkResult, ...] = Field(min_length=1)

    @property
    def title(self) -> str:
        others = len(self.queries) - 1
        return f"Benchmark: {self.results[0].query}" + (f" and {others} more" if others else "")

    @property
    def queries(self) -> set[str]:
        return {same_query(result.query) for result in self.results}


class Corrections(Record):
    kind: Literal["transcript"]
    agent: str
    name: str
    corrections: tuple[Correction, ...] = Field(min_length=1)
    notes: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return f"Learning from {self.name}"


class ConversationPiece(Record):
    kind: Literal["conversation"]
    agent: str
    name: str
    passages: tuple[ConversationPassage, ...] = Field(min_length=1)
    part: str = ""  # Such as "2 of 5".
    notes: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return f"Reading {self.name}" + (f", piece {self.part}" if self.part else "")


class FinishedTask(Record):
    kind: Literal["reflection"]
    agent: str
    task: str
    implemented: bool
    notes: str = ""
    revisions: str = ""
    files: tuple[FileDiff, ...] = ()  # Held here, since an uncommitted diff may be gone by the time of a retry.
    left_out: tuple[str, ...] = ()
    conversation: tuple[ConversationPassage, ...] = ()
    conversation_name: str = ""

    @property
    def title(self) -> str:
        return f"Reflecting: {self.agent.rpartition('/')[2]}"


class SentBack(Record):
    kind: Literal["revision"]
    proposal: str
    change: str
    comment: str

    @property
    def title(self) -> str:
        return f"Revising: {self.comment}"


Trigger = Feedback | Shortfall | Corrections | ConversationPiece | FinishedTask | SentBack


class Unfinished(Stored):
    trigger: Annotated[Trigger, Field(discriminator="kind")]
    failure: str = ""
    kept: AwareDatetime = Field(default_factory=now)


def keep(workspace: Workspace, trigger: Trigger, failure: str = "") -> None:
    write_atomically(_file(workspace, trigger), Unfinished(trigger=trigger, failure=failure).dump())


def forget(workspace: Workspace, trigger: Trigger) -> None:
    _file(workspace, trigger).unlink(missing_ok=True)


def unfinished(workspace: Workspace, problems: list[str] | None = None) -> list[Unfinished]:
    """Triggers whose jobs failed, were cancelled or are still running, oldest first."""
    found = []
    for path in (workspace.private / KEPT_TRIGGERS).glob("*.json") if workspace.is_repository else ():
        try:
            with suppress(FileNotFoundError):
                found.append(Unfinished.load(str(path), path.read_bytes()))
        except StudioError as error:
            if problems is not None:
                problems.append(error.message)
    return sorted(found, key=lambda each: each.kept)


def _file(workspace: Workspace, trigger: Trigger) -> Path:
    # Named by content, so that giving the same feedback again keeps one copy.
    return workspace.private / KEPT_TRIGGERS / f"{digest_of(trigger.model_dump_json(exclude_defaults=True))}.json"
