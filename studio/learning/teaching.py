"""Runs the job for a trigger. It ends in a proposal, in nothing to learn, or in a failure that keeps the trigger."""

from collections.abc import Sequence
from functools import partial

from studio.errors import StudioError
from studio.jobs import Control, Jobs, Lane, Status, as_studio_error
from studio.learning.benchmarks import learn_from_shortfall
from studio.learning.feedback import learn_from_corrections, learn_from_feedback
from studio.learning.quoting import headline
from studio.learning.reflection import reflect
from studio.learning.revising import AlreadyDecided, revise
from studio.learning.triggers import Corrections, Feedback, SentBack, Shortfall, Trigger, forget, keep
from studio.llm import Failure, Model, ModelError
from studio.review import Inbox
from studio.settings import Settings
from studio.workspace import Workspace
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


def teach_all(workspace: Workspace, triggers: Sequence[Trigger], model: Model | None) -> list[Status[Proposal | None]]:
    """Runs the jobs side by side, and waits for them all."""
    for trigger in triggers:
        keep(workspace, trigger)
    jobs = Jobs(Settings.load().concurrency)
    started = [
        jobs.submit(Lane.MODEL, headline(each.title), partial(teach, workspace, each, model)) for each in triggers
    ]
    try:
        return [job.wait() for job in started]
    finally:
        jobs.shutdown()
