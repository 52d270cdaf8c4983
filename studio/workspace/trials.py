"""What a trial found. It waits in the private folder, and is copied into the decision on its proposal."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime

from studio.errors import StudioError
from studio.storage import write_atomically
from studio.workspace.stored import NewerFormat, Record, Stored

Outcome = Literal["better", "worse", "same", "unscored"]

OWN_COMMAND = "the command "  # How the name of the user's own agent begins.
WITHOUT_TOOLS = "A model alone has no tools, so this cannot test how the agent uses them. Your own agent command can."


class TrialAnswer(Record):
    text: str
    score: float | None = None  # The share of the case's demands that it met; None when nothing could score it.
    notes: tuple[str, ...] = ()


class CaseResult(Record):
    case: str
    agent: str
    question: str
    before: tuple[TrialAnswer, ...]
    after: tuple[TrialAnswer, ...]
    method: str
    scored: Outcome
    overruled: Outcome | None = None
    problem: str = ""

    @property
    def outcome(self) -> Outcome:
        return self.overruled or self.scored


class Trial(Stored):
    prompts: str  # A digest of the prompts compared, which shows when the result is out of date.
    changes: tuple[str, ...] = ()
    answered_by: str
    judged_by: str = ""
    ran_at: AwareDatetime
    cases: tuple[CaseResult, ...]

    def count(self, outcome: Outcome) -> int:
        return sum(case.outcome == outcome for case in self.cases)

    @property
    def caveat(self) -> str:
        return "" if self.answered_by.startswith(OWN_COMMAND) else WITHOUT_TOOLS

    @property
    def summary(self) -> str:
        counts = f"{self.count('better')} better, {self.count('worse')} worse, {self.count('same')} same"
        return f"{counts}, {self.count('unscored')} unscored" if self.count("unscored") else counts

    @property
    def warning(self) -> str:
        return self.warning_about("worse")

    def warning_about(self, loss: Outcome) -> str:
        """Going the other way, it is the cases that got better which are lost."""
        worse = [case.question for case in self.cases if case.outcome == loss]
        if not worse:
            return ""
        others = f" and {len(worse) - 1} more" if len(worse) > 1 else ""
        return f"In its trial, the answer to “{worse[0]}”{others} got worse."

    def overrule(self, case_id: str, outcome: Outcome) -> "Trial":
        cases = tuple(
            case.model_copy(update={"overruled": None if outcome == case.scored else outcome})
            if case.case == case_id
            else case
            for case in self.cases
        )
        return self.model_copy(update={"cases": cases})


class TrialStore:
    """The latest trial of each subject: a proposal's id, or a pair of iterations."""

    def __init__(self, private_folder: Path) -> None:
        self._folder = private_folder / "trials"

    def load(self, subject: str) -> Trial | None:
        """A result that cannot be read counts as not tried: it must never stop a review."""
        try:
            return Trial.load("The last trial", self._path(subject).read_bytes())
        except (OSError, StudioError):
            return None

    def load_for(self, proposal_id: str, change_ids: Iterable[str]) -> Trial | None:
        """Only a trial that held one of these changes: "outside" and "my-edits" name one proposal after another."""
        trial = self.load(proposal_id)
        return trial if trial and not set(trial.changes).isdisjoint(change_ids) else None

    def save(self, subject: str, trial: Trial) -> None:
        path = self._path(subject)
        try:
            Trial.load("The last trial", path.read_bytes())
        except NewerFormat:
            raise
        except (OSError, StudioError):
            pass  # There is none worth keeping.
        try:
            write_atomically(path, trial.dump())
        except OSError as error:
            raise StudioError(f"The trial's result could not be saved: {error}") from error

    def _path(self, subject: str) -> Path:
        return self._folder / f"{hashlib.sha256(subject.encode()).hexdigest()[:24]}.json"
