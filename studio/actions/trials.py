"""Keeping and importing cases, planning a trial, and overruling its scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.layouts.base import Agent
from studio.learning.benchmark_results import BenchmarkResult, read_queries, same_query
from studio.learning.experience_context import ExperienceContext
from studio.learning.trials.answers import MOST_REPEATS, AgentCommand, Answerer, ModelAnswerer, TrialSettings
from studio.learning.trials.cases import Case, read_cases
from studio.learning.trials.comparison import Comparison
from studio.learning.trials.run import TrialRun
from studio.llm import Model
from studio.review.writing import commit_records
from studio.text.secrets import find_secrets, redact
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Proposal
from studio.workspace.trials import Outcome, TrialStore


@dataclass(frozen=True)
class Importable:
    cases: tuple[Case, ...]
    problems: tuple[str, ...]


def save_cases(workspace: Workspace, cases: Sequence[Case]) -> None:
    for case in cases:
        if found := find_secrets("\n".join([case.question, *case.must_contain, *case.must_not_contain, case.rubric])):
            raise StudioError(f"The case holds a secret ({found[0].kind}), and cases are committed. Take it out.")
    subject = f"Keep a trial case: {cases[0].question}" if len(cases) == 1 else f"Keep {len(cases)} trial cases"
    commit_records(workspace, {case.path: case.dump() for case in cases}, subject)


def delete_case(workspace: Workspace, case: Case) -> None:
    commit_records(workspace, {case.path: None}, f"Delete a trial case: {case.question}")


def case_from(snapshot: Snapshot, proposal: Proposal) -> Case | None:
    """The question behind a lesson, with the feedback as a first rubric. If that case exists, it is the one to edit."""
    agent = next((owner for change in proposal.changes if (owner := snapshot.owner(change.path))), None)
    if agent is None:
        return None
    told = [note.text for note in proposal.evidence if note.label == "Feedback"]
    rubric = f"A good answer takes in this correction: {told[0]}" if told else ""
    existing = read_cases(snapshot).asking(agent, proposal.query)
    return existing or Case(agent=agent.id, question=redact(proposal.query), rubric=redact(rubric))


def importable(workspace: Workspace, snapshot: Snapshot, agent: Agent) -> Importable:
    """The agent's benchmark queries that are not cases yet."""
    around, existing = ExperienceContext(workspace, agent, Control()), read_cases(snapshot)
    results: dict[str, list[BenchmarkResult]] = {}
    for result in around.results:
        results.setdefault(same_query(result.query), []).append(result)
    questions = {same_query(query): redact(query) for query in read_queries(around.benchmark_files())}
    cases = [
        Case(agent=agent.id, question=question, rubric=redact(_rubric(results.get(key, []))))
        for key, question in questions.items()
        if not existing.asking(agent, question)
    ]
    return Importable(tuple(cases), tuple(dict.fromkeys(around.problems)))


def _rubric(results: Sequence[BenchmarkResult]) -> str:
    facts = [f"A good answer includes this: {fact}" for result in results for fact in result.missed_facts]
    errors = [f"A good answer avoids this error: {claim}" for result in results for claim in result.hallucinations]
    return "\n".join(dict.fromkeys(facts + errors))


def plan_trial(
    comparison: Comparison,
    folder: Path,
    model: Model | None,
    *,
    own_agent: bool = False,
    repeats: int | None = None,
    fresh: bool = False,
) -> TrialRun:
    """The model answers, unless `own_agent` is set or there is no model. Either way, it judges the rubrics."""
    comparison.require_cases()
    settings = TrialSettings.load()
    repeats = settings.repeats if repeats is None else repeats
    if not 1 <= repeats <= MOST_REPEATS:
        raise StudioError(f"Repeats must be between 1 and {MOST_REPEATS}.")
    answerer: Answerer
    if model and not own_agent:
        answerer = ModelAnswerer(model)
    elif settings.agent_command:
        answerer = AgentCommand(settings.agent_command, folder, settings.agent_timeout)
    elif own_agent:
        raise StudioError("No agent command is set. Enter one in Settings, under Trials.")
    else:
        raise StudioError("A trial needs someone to answer. Choose a model in Settings, or enter your agent’s command.")
    return TrialRun(comparison, answerer, model, repeats, fresh=fresh)


def overrule_score(comparison: Comparison, case: Case, outcome: Outcome) -> None:
    store = TrialStore(comparison.private_folder)
    if trial := store.load(comparison.subject):
        store.save(comparison.subject, trial.overrule(case.id, outcome))
