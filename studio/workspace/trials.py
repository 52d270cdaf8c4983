"""What a trial found. It waits in the private folder, and is copied into the decision on its proposal."""

import hashlib
import json
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from studio.errors import StudioError
from studio.storage import write_atomically

Outcome = Literal["better", "worse", "same", "unscored"]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Answer(_Frozen):
    text: str
    score: float | None = None  # The share of the case's demands that it met; None when nothing could score it.
    notes: tuple[str, ...] = ()


class CaseResult(_Frozen):
    case: str
    agent: str
    question: str
    before: tuple[Answer, ...]
    after: tuple[Answer, ...]
    method: str
    scored: Outcome
    overruled: Outcome | None = None
    problem: str = ""

    @property
    def outcome(self) -> Outcome:
        return self.overruled or self.scored


class Trial(_Frozen):
    format: Literal[1] = 1
    prompts: str  # A digest of the prompts compared, which shows when the result is out of date.
    changes: tuple[str, ...] = ()
    answered_by: str
    judged_by: str = ""
    ran_at: datetime
    cases: tuple[CaseResult, ...]

    def count(self, outcome: Outcome) -> int:
        return sum(case.outcome == outcome for case in self.cases)

    @property
    def summary(self) -> str:
        counts = f"{self.count('better')} better, {self.count('worse')} worse, {self.count('same')} same"
        return f"{counts}, {self.count('unscored')} unscored" if self.count("unscored") else counts

    @property
    def warning(self) -> str:
        worse = [case.question for case in self.cases if case.outcome == "worse"]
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
            return Trial.model_validate_json(self._path(subject).read_bytes())
        except (OSError, ValueError):
            return None

    def save(self, subject: str, trial: Trial) -> None:
        path = self._path(subject)
        if _is_newer(path):
            raise StudioError("A newer Knowledge Studio ran the last trial of this. Update before running another.")
        try:
            write_atomically(path, trial.model_dump_json(indent=2).encode())
        except OSError as error:
            raise StudioError(f"The trial's result could not be saved: {error}") from error

    def _path(self, subject: str) -> Path:
        return self._folder / f"{hashlib.sha256(subject.encode()).hexdigest()[:24]}.json"


def _is_newer(path: Path) -> bool:
    try:
        return bool(json.loads(path.read_bytes())["format"] > 1)
    except (OSError, ValueError, KeyError, TypeError):
        return False
