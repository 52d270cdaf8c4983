"""A cohort's figures. Code counts them; no model does."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from studio.lab.records import EnteredResult
from studio.lab.runs import Run
from studio.text.times import seconds_in
from studio.wording import counted


@dataclass(frozen=True)
class Tally:
    """Something that one or more workers ran into."""

    text: str
    workers: tuple[str, ...]


@dataclass(frozen=True)
class Figures:
    workers: int = 0
    judged: int = 0
    passed: int = 0
    hints_by_level: tuple[int, ...] = (0, 0, 0)
    stuck_hints: int = 0
    self_corrections: int = 0
    # None where only totals were entered.
    at_goal: int | None = None
    reviews: int = 0
    failed_reviews: int = 0
    median_correction_seconds: float | None = None
    doc_gaps: tuple[Tally, ...] = ()
    wrong_turns: tuple[Tally, ...] = ()

    @property
    def passed_text(self) -> str:
        return f"{self.passed} of {self.judged} passed" if self.judged else "no verdicts"

    @property
    def summary(self) -> str:
        hints, corrections = counted(self.stuck_hints, "hint"), counted(self.self_corrections, "self-correction")
        return f"{self.passed_text.capitalize()}, with {hints} and {corrections}."

    @property
    def met_goal(self) -> bool:
        """Every worker passed at its first review, with no hint."""
        return self.workers > 0 and self.at_goal == self.workers

    @property
    def reading(self) -> str:
        """What the hints' levels say about the docs."""
        first, second, third = self.hints_by_level
        if not first + second + third:
            return "" if self.stuck_hints else "No worker needed a hint."
        # Each level 3 hint followed a level 2 and a level 1, which did not suffice and say nothing about signposts.
        if third:
            also = " Others stopped at level 1, where a signpost would do." if first > max(second, third) else ""
            return f"Hints reached level 3: the docs lack a fact.{also}"
        if first - second > second:
            return "Hints were mostly level 1: the facts are in the docs, which need signposts."
        return "Hints reached level 2: the docs have the facts but do not make them plain."

    def share(self, count: int) -> str:
        return f"{count} of {counted(self.workers, 'worker')}"


def count_runs(runs: Sequence[Run], verdicts: Mapping[str, bool | None]) -> Figures:
    """`verdicts` holds each worker's standing verdict: a person's where there is one, else the expert's."""
    hints = [hint for run in runs for hint in run.hints]
    reviews = [review for run in runs for review in run.reviews]
    corrections = [turn for run in runs for turn in run.self_corrections]
    times = [time for turn in corrections if (time := seconds_in(turn.self_correction_time)) is not None]
    passed = [run for run in runs if verdicts[run.worker_id]]
    return Figures(
        workers=len(runs),
        judged=sum(verdicts[run.worker_id] is not None for run in runs),
        passed=len(passed),
        hints_by_level=tuple(sum(hint.hint_level == level for hint in hints) for level in (1, 2, 3)),
        stuck_hints=len(hints),
        self_corrections=len(corrections),
        at_goal=sum(not run.hints and run.review_attempts <= 1 for run in passed),
        reviews=sum(run.review_attempts for run in runs),
        failed_reviews=sum(review.verdict == "NOT_PASSED" for review in reviews),
        median_correction_seconds=median(times) if times else None,
        doc_gaps=_tally((event.doc_gap, run.worker_id) for run in runs for event in run.interventions.events),
        wrong_turns=_tally((turn.what, run.worker_id) for run in runs for turn in run.swe.wrong_turns),
    )


def count_entered(result: EnteredResult) -> Figures:
    return Figures(
        workers=result.workers,
        judged=result.workers,
        passed=result.passed,
        hints_by_level=result.hints_by_level,
        stuck_hints=sum(result.hints_by_level),
        self_corrections=result.self_corrections,
    )


def pooled(cohorts: Sequence[Figures]) -> Figures:
    """The totals of several cohorts on one iteration."""
    known = [figures.at_goal for figures in cohorts if figures.at_goal is not None]
    return Figures(
        workers=sum(figures.workers for figures in cohorts),
        judged=sum(figures.judged for figures in cohorts),
        passed=sum(figures.passed for figures in cohorts),
        hints_by_level=tuple(sum(figures.hints_by_level[level] for figures in cohorts) for level in range(3)),
        stuck_hints=sum(figures.stuck_hints for figures in cohorts),
        self_corrections=sum(figures.self_corrections for figures in cohorts),
        at_goal=sum(known) if known else None,
    )


def _tally(sightings: Iterable[tuple[str, str]]) -> tuple[Tally, ...]:
    """Only equal wording counts as the same thing. Grouping paraphrases is the director's work."""
    groups: dict[str, tuple[str, dict[str, None]]] = {}
    for text, worker in sightings:
        if text:
            groups.setdefault(" ".join(text.casefold().split()).rstrip("."), (text, {}))[1][worker] = None
    tallies = [Tally(text, tuple(workers)) for text, workers in groups.values()]
    return tuple(sorted(tallies, key=lambda tally: -len(tally.workers)))
