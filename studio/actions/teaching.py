"""Teaching an agent. A job ends in a proposal, in nothing to learn, or in a failure that keeps its trigger."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from studio.errors import StudioError
from studio.jobs import Control, Jobs, Lane, Status, as_studio_error
from studio.knowledge.layouts.base import Agent
from studio.learning.benchmarks import NEEDS_CONSENT, by_likely_cause, learn_from_shortfall, scan_benchmarks
from studio.learning.conversation_reading import learn_from_piece, pieces_to_read
from studio.learning.corrections import find_corrections
from studio.learning.experience_context import IGNORED_CONTEXT
from studio.learning.feedback import corrections_to_learn, learn_from_corrections, learn_from_feedback
from studio.learning.quoting import headline
from studio.learning.reflection import reflect
from studio.learning.revising import AlreadyDecided, revise
from studio.learning.triggers import (
    ConversationPiece,
    Corrections,
    Feedback,
    SentBack,
    Shortfall,
    Trigger,
    forget,
    keep,
)
from studio.llm import Failure, Model, ModelError
from studio.review import Inbox
from studio.settings import Settings, consent
from studio.wording import counted
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Proposal


def teach(workspace: Workspace, trigger: Trigger, model: Model | None, control: Control) -> Proposal | None:
    """The proposal as it was filed, or None when there was nothing to learn."""
    keep(workspace, trigger)
    try:
        proposal = _run(workspace, trigger, model, control)
    except AlreadyDecided:
        forget(workspace, trigger)
        raise
    except Exception as error:
        failure = as_studio_error(error)
        keep(workspace, trigger, failure.message)
        raise failure from None
    forget(workspace, trigger)
    return proposal


def _run(workspace: Workspace, trigger: Trigger, model: Model | None, control: Control) -> Proposal | None:
    snapshot = workspace.snapshot()
    if isinstance(trigger, Feedback):
        proposal = learn_from_feedback(workspace, snapshot, trigger, model, control)
    elif isinstance(trigger, Corrections):
        proposal = learn_from_corrections(workspace, snapshot, trigger, model, control)
    elif model is None:
        raise ModelError(Failure.NO_MODEL)
    elif isinstance(trigger, SentBack):
        return revise(workspace, snapshot, trigger, model, control)
    elif isinstance(trigger, ConversationPiece):
        proposal = learn_from_piece(workspace, snapshot, trigger, model, control)
    elif isinstance(trigger, Shortfall):
        proposal = learn_from_shortfall(workspace, snapshot, trigger, model, control)
    else:
        proposal = reflect(workspace, snapshot, trigger, model, control)
    control.check()
    if proposal.changes:
        return Inbox(workspace).file(proposal, snapshot)
    if proposal.skipped:
        causes = "\n".join(f"{note.label}\n  {note.text}" for note in proposal.skipped)
        raise StudioError(f"No update from {proposal.model} could be used. {proposal.skipped[0].text}", causes)
    return None


def teach_all(
    workspace: Workspace, triggers: Sequence[Trigger], model: Model | None, *, in_turn: bool = False
) -> list[Status[Proposal | None]]:
    """Runs the jobs, side by side unless `in_turn`, and waits for them all."""
    for trigger in triggers:
        keep(workspace, trigger)
    jobs = Jobs(1 if in_turn else Settings.load().concurrency)
    started = [
        jobs.submit(Lane.MODEL, headline(each.title), partial(teach, workspace, each, model)) for each in triggers
    ]
    try:
        return [job.wait() for job in started]
    finally:
        jobs.shutdown()


def new_shortfalls(workspace: Workspace, snapshot: Snapshot, agent: Agent, notes: list[str]) -> list[Trigger]:
    scan = scan_benchmarks(workspace, snapshot, agent, Control())
    if not scan.results:
        raise StudioError(" ".join([f"{agent.name} has no benchmark results under benchmarks/.", *scan.problems[:3]]))
    paths = {result.path for shortfall in scan.shortfalls for result in shortfall.results}
    if paths & scan.ignored and not consent(workspace.folder, IGNORED_CONTEXT):
        raise StudioError(NEEDS_CONSENT)
    notes += scan.problems
    return [*by_likely_cause(scan.shortfalls)]


def corrections_in(source: Path | bytes, agent: Agent, model: Model | None, notes: list[str]) -> Sequence[Trigger]:
    """For someone who is not there to pick: a model reads it all, and without one the wording has to tell."""
    found = find_corrections(source, Control())
    if model:
        pieces = pieces_to_read(agent, found, Settings.load().token_budget)
        notes += [f"{note}." for note in found.notes]
        return pieces
    notes += [f"Found {counted(len(found.corrections), 'correction')}.", *(f"{note}." for note in found.notes)]
    return corrections_to_learn(agent, found, found.corrections)
