"""The figures of a cohort that ran elsewhere, as a person or a model takes them from its written review."""

import datetime
import re
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel, ConfigDict, Field

from studio.errors import StudioError
from studio.jobs import Control
from studio.lab.assignment_files import TIER_NAME
from studio.lab.ledger import Cohort
from studio.lab.records import EnteredResult
from studio.lab.request_parts import instructions
from studio.learning.budget import Material, TokenBudget, pack
from studio.llm import Message, Model, estimate_tokens
from studio.settings import Settings
from studio.text.times import read_date

MOST = 9999
_KEPT_AS_THEY_ARE = {"workers", "passed", "without_verdict", "at_goal", "hints_by_level", "minutes", "filled_in_by"}
_DAY = re.compile(r"(?<!\d)(20\d\d)-?(\d\d)-?(\d\d)(?!\d)")


class ReportedResult(BaseModel):
    """Figures that wait for a person to confirm them. None is a figure that is not stated."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    review: str = ""
    tier: str = ""
    iteration: int | None = Field(default=None, ge=0, le=MOST)
    date: str = ""
    workers: int | None = Field(default=None, ge=1, le=MOST)
    passed: int | None = Field(default=None, ge=0, le=MOST)
    without_verdict: int = Field(default=0, ge=0, le=MOST)
    at_goal: int | None = Field(default=None, ge=0, le=MOST)
    hints: int | None = Field(default=None, ge=0, le=MOST)
    hints_by_level: tuple[int, int, int] = (0, 0, 0)
    self_corrections: int | None = Field(default=None, ge=0, le=MOST)
    minutes: float | None = Field(default=None, ge=0, le=MOST)
    filled_in_by: str = ""
    quote: str = ""

    @classmethod
    def of(cls, cohort: Cohort, entered: EnteredResult) -> "ReportedResult":
        header = cohort.header
        return cls(
            review=entered.written_review,
            tier=header.tier,
            iteration=header.iteration,
            date=header.started_at.astimezone().date().isoformat(),
            hints=cohort.figures.stuck_hints if entered.hints_stated else None,
            self_corrections=entered.self_corrections if entered.corrections_stated else None,
            **entered.model_dump(include=_KEPT_AS_THEY_ARE),
        )

    def checked(self) -> tuple[datetime.date, EnteredResult]:
        """Or what is missing or cannot be true."""
        if not self.tier.strip():
            raise StudioError("Name the tier.")
        if (day := read_date(self.date)) is None or day.year < 2000:
            raise StudioError("Give the day of the run, as YYYY-MM-DD.")
        if (day - datetime.date.today()).days > 1:
            raise StudioError(f"{day} is in the future.")
        if self.workers is None or self.passed is None:
            raise StudioError("Say how many workers there were, and how many passed.")
        if self.passed + self.without_verdict > self.workers:
            unjudged = f", with {self.without_verdict} unjudged" if self.without_verdict else ""
            raise StudioError(f"{self.passed} cannot have passed out of {self.workers}{unjudged}.")
        if (self.at_goal or 0) > self.passed:
            raise StudioError(f"{self.at_goal} cannot have met the goal if {self.passed} passed.")
        levelled = sum(self.hints_by_level)
        if min(self.hints_by_level) < 0 or (self.hints is not None and levelled > self.hints):
            raise StudioError(f"The hints by level do not fit {self.hints} hints in all.")
        return day, EnteredResult(
            written_review=self.review,
            hints_without_level=(self.hints or levelled) - levelled,
            hints_stated=self.hints is not None or levelled > 0,
            self_corrections=self.self_corrections or 0,
            corrections_stated=self.self_corrections is not None,
            **self.model_dump(include=_KEPT_AS_THEY_ARE),
        )


class ReviewFigures(BaseModel):
    quote: str
    tier: str
    iteration: int | None
    date: str
    workers: int | None
    passed: int | None
    without_verdict: int | None
    at_goal: int | None
    hint_levels: list[int] | None
    self_corrections: int | None
    worker_minutes: list[float]


def first_guess(review: str, text: str) -> ReportedResult:
    """Only the tier and the day, which a review's title or file name gives."""
    title = text.strip().partition("\n")[0]
    tier = TIER_NAME.search(title) or TIER_NAME.search(Path(review).stem)
    day = _DAY.search(title) or _DAY.search(Path(review).stem)
    return ReportedResult(
        review=review, tier=f"Tier {tier[1].lower()}" if tier else "", date="-".join(day.groups()) if day else ""
    )


def read_by_model(review: str, text: str, model: Model, control: Control) -> ReportedResult:
    told = instructions("written-review")

    def ask(tokens: int) -> ReviewFigures:
        material = pack([Material(Path(review).name, text, essential=True)], tokens - estimate_tokens(told))
        return model.ask(told, [Message("user", material.text)], ReviewFigures, control).value

    def count(value: int | None, lowest: int = 0) -> int | None:
        return value if value is not None and lowest <= value <= MOST else None

    found, guess = TokenBudget(Settings.load().token_budget).fit(ask), first_guess(review, text)
    levels, minutes = (found.hint_levels or [])[:MOST], [each for each in found.worker_minutes if 0 < each <= MOST]
    return ReportedResult(
        review=review,
        tier=found.tier.strip() or guess.tier,
        iteration=count(found.iteration),
        date=found.date if read_date(found.date) else guess.date,
        workers=count(found.workers, 1),
        passed=count(found.passed),
        without_verdict=count(found.without_verdict) or 0,
        at_goal=count(found.at_goal),
        hints=None if found.hint_levels is None else len(levels),
        hints_by_level=(levels.count(1), levels.count(2), levels.count(3)),
        self_corrections=count(found.self_corrections),
        minutes=round(fmean(minutes), 1) if minutes else None,
        filled_in_by=model.name,
        quote=found.quote.strip() if found.quote.strip() in text else "",
    )
