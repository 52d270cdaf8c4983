"""Where an agent with benchmarks is strong and weak: by query and engine, and from run to run."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property
from statistics import fmean
from typing import NamedTuple

from studio.actions.reporting.period import Period
from studio.jobs import Control
from studio.knowledge.layouts import layout_of
from studio.learning.benchmark_results import PASS_MARK, BenchmarkResult, same_query
from studio.repository.log import latest_commits
from studio.text.times import read_date
from studio.wording import counted
from studio.workspace import Snapshot, Workspace

_DAY_IN_NAME = re.compile(r"(?<!\d)(20\d\d)[-_]?(0[1-9]|1[0-2])(?:[-_]?([0-3]\d))?(?:(?!\d)|(?=\d{6}(?!\d)))")


class Scored(NamedTuple):
    day: date
    score: float
    result: BenchmarkResult


@dataclass(frozen=True)
class Scores:
    agent: str  # Its name.
    results: tuple[Scored, ...]  # Oldest first.
    problems: tuple[str, ...] = ()

    @cached_property
    def engines(self) -> list[str]:
        return sorted({each.result.engine for each in self.results})

    @cached_property
    def by_query(self) -> dict[str, dict[str, list[Scored]]]:
        """By query and then by engine, oldest first. The queries whose latest scores are lowest come first."""
        found: dict[str, dict[str, list[Scored]]] = defaultdict(dict)
        wordings: dict[str, str] = {}
        for each in self.results:
            query = wordings.setdefault(same_query(each.result.query), each.result.query)
            found[query].setdefault(each.result.engine, []).append(each)
        return dict(sorted(found.items(), key=lambda item: min(runs[-1].score for runs in item[1].values())))

    def over_time(self, engine: str) -> dict[date, float]:
        """The mean score of each day with a run."""
        days: dict[date, list[float]] = defaultdict(list)
        for each in (each for each in self.results if each.result.engine == engine):
            days[each.day].append(each.score)
        return {day: fmean(scores) for day, scores in days.items()}

    @property
    def summary(self) -> str:
        weak = sum(any(runs[-1].score < PASS_MARK for runs in each.values()) for each in self.by_query.values())
        queries = counted(len(self.by_query), "query", "queries")
        return f"Strong on {len(self.by_query) - weak:,} of {queries}. A score under {PASS_MARK:.0%} is weak."


def movement(runs: list[Scored]) -> str:
    """In points, since the run before."""
    moved = round(100 * runs[-1].score) - round(100 * runs[-2].score) if runs[1:] else 0
    return f"{'↑' if moved > 0 else '↓'} {abs(moved)}" if moved else ""


def scores_of(workspace: Workspace, work: Snapshot, period: Period, control: Control) -> list[Scores]:
    """Every run up to the period's end, since a score stands until the next. Shared benchmarks are given once."""

    @cache
    def day_of(path: str) -> date:
        for year, month, day in reversed(_DAY_IN_NAME.findall(path.rpartition("benchmarks/")[2])):
            with suppress(ValueError):
                return date(int(year), int(month), int(day or 1))
        if work.revision and work.is_committed(path) and path not in work.status:
            return latest_commits(workspace.repository, work.revision, path)[0].date.date()
        return date.fromtimestamp((workspace.folder / path).stat().st_mtime)

    found, seen = [], set()
    for agent in (agent for agent in work.agents if layout_of(agent).answers_questions):
        from studio.learning.experience_context import ExperienceContext  # It brings in the models' code.

        around = ExperienceContext(workspace, agent, control)
        if around.benchmark_paths in seen:
            continue
        seen.add(around.benchmark_paths)
        dated = (
            Scored(read_date(each.timestamp) or day_of(each.path), each.score, each)
            for each in reversed(around.results)
            if each.score is not None
        )
        if results := sorted((each for each in dated if each.day <= period.last_day), key=lambda each: each.day):
            found.append(Scores(agent.name, tuple(results), tuple(around.problems)))
    return found
