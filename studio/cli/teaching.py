"""Runs the jobs of `learn` and `reflect` side by side, and reports on them."""

from collections.abc import Sequence
from functools import partial

from studio.cli.output import Output, filed
from studio.jobs import Jobs, Lane
from studio.learning.quoting import headline
from studio.learning.teaching import teach
from studio.learning.triggers import Trigger, keep
from studio.llm import Model
from studio.settings import Settings
from studio.workspace import Workspace


def teach_all(
    workspace: Workspace, triggers: Sequence[Trigger], model: Model | None, notes: Sequence[str] = ()
) -> Output:
    for trigger in triggers:
        keep(workspace, trigger)
    jobs = Jobs(Settings.load().concurrency)
    started = [
        jobs.submit(Lane.MODEL, headline(each.title), partial(teach, workspace, each, model)) for each in triggers
    ]
    try:
        statuses = [job.wait() for job in started]
    finally:
        jobs.shutdown()
    proposals = [status.result for status in statuses if status.result]
    lines = []
    for proposal in proposals:
        lines.append(filed(proposal))
        lines += [f"  Skipped “{note.label}”: {note.text}" for note in proposal.skipped]
    failures = [
        f"{status.title}: {status.error.message}" if len(statuses) > 1 else status.error.message
        for status in statuses
        if status.error
    ]
    if failures:
        failures[-1] += " Nothing is lost: “learn --retry” runs it again."
    text = "\n".join(lines) or ("" if failures else "Nothing to learn.")
    return Output([{"id": proposal.id} for proposal in proposals], text, [*notes, *failures], int(bool(failures)))
