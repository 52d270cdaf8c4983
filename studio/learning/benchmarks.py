"""Finds the benchmark results that fell short and have not been learned from, and learns from them."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.layouts.base import Agent
from studio.learning.benchmark_results import BenchmarkResult, same_query
from studio.learning.budget import Material
from studio.learning.drafting import draft
from studio.learning.experience_context import IGNORED_CONTEXT, ExperienceContext
from studio.learning.feedback import lesson_brief
from studio.learning.quoting import evidence
from studio.learning.triggers import Shortfall
from studio.llm import Model
from studio.review import Inbox
from studio.settings import consent
from studio.storage import write_atomically
from studio.text.secrets import redact
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Proposal
from studio.workspace.stored import Stored

NEEDS_CONSENT = (
    "Git ignores these benchmark results, so they go to a model only with your consent. "
    "Give it once, in the Teach dialog or with --send-ignored."
)
_QUERIES_PER_JOB = 8


@dataclass(frozen=True)
class Scan:
    shortfalls: tuple[Shortfall, ...]  # The worst first.
    results: int
    learned: int
    ignored: frozenset[str]  # Knowledge-store and benchmark files that git ignores.
    problems: tuple[str, ...]


class _Barren(Stored):
    """Results in which a model found nothing to learn. The others are known from their proposals."""

    sources: tuple[str, ...] = ()


def scan_benchmarks(workspace: Workspace, snapshot: Snapshot, agent: Agent, control: Control) -> Scan:
    around = ExperienceContext(workspace, agent, control)
    failed = [result for result in around.results if result.faults]
    fresh = list(_not_learned_from(workspace, snapshot, agent, failed)) if failed else []
    by_query: dict[str, list[BenchmarkResult]] = defaultdict(list)
    for result in sorted(fresh, key=lambda result: 1.0 if result.score is None else result.score):
        by_query[same_query(result.query)].append(result)
    shortfalls = tuple(Shortfall(kind="benchmark", agent=agent.id, results=tuple(each)) for each in by_query.values())
    return Scan(
        shortfalls, len(around.results), len(failed) - len(fresh), frozenset(around.ignored), tuple(around.problems)
    )


def by_likely_cause(shortfalls: Sequence[Shortfall]) -> list[Shortfall]:
    """Queries that failed alike go to the model together, so that it can give one lesson for one cause."""
    alike: dict[object, list[Shortfall]] = defaultdict(list)
    for each in shortfalls:
        uncalled = frozenset(tool.casefold() for result in each.results for tool in result.missing_tools)
        alike[uncalled or any(result.hallucinations or result.missed_facts for result in each.results)].append(each)
    batches = [
        same[at : at + _QUERIES_PER_JOB] for same in alike.values() for at in range(0, len(same), _QUERIES_PER_JOB)
    ]
    return [
        batch[0].model_copy(update={"results": tuple(result for each in batch for result in each.results)})
        for batch in batches
    ]


def _not_learned_from(
    workspace: Workspace, snapshot: Snapshot, agent: Agent, results: list[BenchmarkResult]
) -> Iterator[BenchmarkResult]:
    inbox = Inbox(workspace)
    decided = [part.proposal for decision in inbox.decisions(snapshot) for part in decision.proposals]
    known = {key for proposal in (*decided, *inbox.pending(snapshot).proposals) for key in proposal.sources}
    known.update(_barren(workspace).sources)
    # An agent's own harness leaves only a log record. Ours have keys, which tell a later run that fails alike apart.
    logged = set(_logged(snapshot, agent)) - {(each.query, each.engine, each.grounding_score) for each in decided}
    return (r for r in results if r.key not in known and (r.query, r.engine, r.score) not in logged)


def _logged(snapshot: Snapshot, agent: Agent) -> Iterator[tuple[str, str, float]]:
    logs = (snapshot.document(info.path) for info in agent.documents if info.access == "log")
    for entry in (entry for log in logs for entry in log.entries):
        with suppress(ValueError, KeyError, TypeError):
            record = json.loads(entry.text)
            yield str(record["query"]), str(record.get("engine", "")), float(record["grounding_score"])


def learn_from_shortfall(
    workspace: Workspace, snapshot: Snapshot, given: Shortfall, model: Model, control: Control
) -> Proposal:
    results, worst = given.results, given.results[0]
    ignored = workspace.repository.ignored(result.path for result in results)
    if ignored and not consent(workspace.folder, IGNORED_CONTEXT):
        raise StudioError(NEEDS_CONSENT)
    told = [
        Material(f"Benchmark result in {result.path}", result.describe(4_000), essential=True) for result in results
    ]
    keys = tuple(result.key for result in results)
    agent, guidance = snapshot.agent(given.agent), "benchmarks" if len(given.queries) > 1 else ""
    brief = lesson_brief(workspace, agent, told, control, without=keys, guidance=guidance)
    drafted = draft(workspace, snapshot, brief, model, control)
    if not drafted.changes and not drafted.skipped:
        with workspace.repository.lock():
            write_atomically(_barren_file(workspace), _Barren(sources=_barren(workspace).sources + keys).dump())
    is_gap = any(result.scored_low or result.hallucinations for result in results)
    by_query: dict[str, list[tuple[str, str]]] = {}
    for result in results:
        shown = by_query.setdefault(same_query(result.query), [("Asked", result.query), ("Answered", result.response)])
        shown.append(("Fell short", f"{' · '.join(result.faults)} ({result.path})"))
    return drafted.proposal(
        drafted.summary or worst.query,
        "benchmark",
        trigger="benchmark_gap" if is_gap else "self_correction",
        query=redact(worst.query),
        engine=worst.engine,
        grounding_score=worst.score,
        sources=keys,
        evidence=evidence(*(note for notes in by_query.values() for note in notes)),
    )


def _barren_file(workspace: Workspace) -> Path:
    return workspace.private / "nothing-to-learn.json"


def _barren(workspace: Workspace) -> _Barren:
    path = _barren_file(workspace)
    return _Barren.load(str(path), path.read_bytes()) if path.exists() else _Barren()
