"""A cohort's figures. Code counts them; no model does."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from studio.lab.field_types import duration_text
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
    hints_stated: bool = True  # Entered totals may not say.
    corrections_stated: bool = True
    at_goal: int | None = None
    goal_of: int = 0  # The workers of whom it is known.
    seconds: tuple[float, ...] = ()  # For each worker that was timed.
    agreed: int = 0  # People's verdicts on the expert's.
    failed_a_pass: int = 0
    passed_a_fail: int = 0
    facts_in_docs: int = 0  # The expert's answers on what newcomers were missing.
    facts_not_in_docs: int = 0
    reviews: int = 0
    failed_reviews: int = 0
    median_correction_seconds: float | None = None
    doc_gaps: tuple[Tally, ...] = ()
    wrong_turns: tuple[Tally, ...] = ()

    @property
    def passed_text(self) -> str:
        return f"{self.passed} of {self.judged} passed" if self.judged else "no verdicts"

    @property
    def hints_text(self) -> str:
        if self.hints_stated:
            return counted(self.stuck_hints, "hint")
        return f"at least {counted(self.stuck_hints, 'hint')}" if self.stuck_hints else "hints not stated"

    @property
    def time_text(self) -> str:
        """For one worker, on average."""
        mean = fmean(self.seconds) if self.seconds else None
        return "" if mean is None else f"{mean / 60:,.0f} min" if mean >= 120 else duration_text(mean)

    @property
    def summary(self) -> str:
        corrections = counted(self.self_corrections, "self-correction")
        also = f" and {corrections}" if self.corrections_stated else ""
        return f"{self.passed_text.capitalize()}, with {self.hints_text}{also}."

    @property
    def brief(self) -> list[str]:
        """The four figures by which cohorts are compared."""
        unjudged = self.workers - self.judged if self.judged else 0
        return [
            self.passed_text + (f", {unjudged} unjudged" if unjudged else ""),
            "goal not stated" if self.at_goal is None else f"{self.at_goal} of {self.goal_of} met the goal",
            self.hints_text,
            f"{self.time_text} each" if self.seconds else "not timed",
        ]

    @property
    def checked(self) -> int:
        return self.agreed + self.failed_a_pass + self.passed_a_fail

    @property
    def agreement(self) -> str:
        if not self.checked:
            return "Nobody has checked the expert's verdicts yet."
        said = f"People agreed with {self.agreed} of {counted(self.checked, 'verdict')} that they checked."
        said += f" They failed {self.failed_a_pass} that the expert had passed." if self.failed_a_pass else ""
        return said + (f" They passed {self.passed_a_fail} that it had failed." if self.passed_a_fail else "")

    @property
    def met_goal(self) -> bool:
        """Every worker passed at its first review, with no hint."""
        return self.workers > 0 and self.at_goal == self.workers

    @property
    def reading(self) -> str:
        """What the expert said of the docs. A hint's level shows how lost a newcomer was, not what the docs hold."""
        there, missing = self.facts_in_docs, self.facts_not_in_docs
        said = [
            f"The expert says that the docs lack what a newcomer needed, in {counted(missing, 'case')}."
            * (missing > 0),
            f"The expert says that the docs have the fact and need a signpost, in {counted(there, 'case')}."
            * (there > 0),
        ]
        if there or missing:
            return " ".join(filter(None, said))
        if top := max((level for level, count in enumerate(self.hints_by_level, 1) if count), default=0):
            return f"Hints reached level {top}. The records do not say whether the missing facts are in the docs."
        return "No worker needed a hint." if self.hints_stated and not self.stuck_hints else ""

    def share(self, count: int) -> str:
        return f"{count} of {counted(self.workers, 'worker')}"


def count_runs(runs: Sequence[Run], verdicts: Mapping[str, bool | None], checked: Collection[str] = ()) -> Figures:
    """`verdicts` holds each worker's standing verdict: a person's for those in `checked`, else the expert's."""
    hints = [hint for run in runs for hint in run.hints]
    reviews = [review for run in runs for review in run.reviews]
    corrections = [turn for run in runs for turn in run.self_corrections]
    times = [time for turn in corrections if (time := seconds_in(turn.self_correction_time)) is not None]
    passed = [run for run in runs if verdicts[run.worker_id]]
    pairs = [(run.passed, verdicts[run.worker_id]) for run in runs if run.worker_id in checked]
    # The hints on one topic are one case, and the last answer stands.
    answers = {
        (run.worker_id, event.topic or at): event.fact_in_docs
        for run in runs
        for at, event in enumerate(run.interventions.events)
        if event.fact_in_docs is not None
    }
    return Figures(
        workers=len(runs),
        judged=sum(verdicts[run.worker_id] is not None for run in runs),
        passed=len(passed),
        hints_by_level=tuple(sum(hint.hint_level == level for hint in hints) for level in (1, 2, 3)),
        stuck_hints=len(hints),
        self_corrections=len(corrections),
        at_goal=sum(not run.hints and run.review_attempts <= 1 for run in passed),
        goal_of=len(runs),
        seconds=tuple(run.seconds for run in runs if run.seconds and verdicts[run.worker_id] is not None),
        agreed=pairs.count((True, True)) + pairs.count((False, False)),
        failed_a_pass=pairs.count((True, False)),
        passed_a_fail=pairs.count((False, True)),
        facts_in_docs=sum(answers.values()),
        facts_not_in_docs=len(answers) - sum(answers.values()),
        reviews=sum(run.review_attempts for run in runs),
        failed_reviews=sum(review.verdict == "NOT_PASSED" for review in reviews),
        median_correction_seconds=median(times) if times else None,
        doc_gaps=_tally((event.doc_gap, run.worker_id) for run in runs for event in run.interventions.events),
        wrong_turns=_tally((turn.what, run.worker_id) for run in runs for turn in run.swe.wrong_turns),
    )


def count_entered(result: EnteredResult) -> Figures:
    return Figures(
        workers=result.workers,
        judged=result.workers - result.without_verdict,
        passed=result.passed,
        hints_by_level=result.hints_by_level,
        stuck_hints=sum(result.hints_by_level) + result.hints_without_level,
        hints_stated=result.hints_stated,
        corrections_stated=result.corrections_stated,
        at_goal=result.at_goal,
        goal_of=0 if result.at_goal is None else result.workers,
        seconds=(result.minutes * 60,) * result.workers if result.minutes else (),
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
        goal_of=sum(figures.goal_of for figures in cohorts),
        hints_stated=all(figures.hints_stated for figures in cohorts),
        corrections_stated=all(figures.corrections_stated for figures in cohorts),
        seconds=tuple(each for figures in cohorts for each in figures.seconds),
        agreed=sum(figures.agreed for figures in cohorts),
        failed_a_pass=sum(figures.failed_a_pass for figures in cohorts),
        passed_a_fail=sum(figures.passed_a_fail for figures in cohorts),
    )


def _tally(sightings: Iterable[tuple[str, str]]) -> tuple[Tally, ...]:
    """Only equal wording counts as the same thing. Grouping paraphrases is the director's work."""
    groups: dict[str, tuple[str, dict[str, None]]] = {}
    for text, worker in sightings:
        if text:
            groups.setdefault(" ".join(text.casefold().split()).rstrip("."), (text, {}))[1][worker] = None
    tallies = [Tally(text, tuple(workers)) for text, workers in groups.values()]
    return tuple(sorted(tallies, key=lambda tally: -len(tally.workers)))
