"""Runs a cohort's workers side by side, and keeps their records as they grow."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from studio.errors import StudioError
from studio.jobs import Control
from studio.lab.cohort_setup import CohortPlan, is_confirmed
from studio.lab.ledger import Cohort, as_file, cohort_path, run_path
from studio.lab.records import CohortHeader
from studio.lab.runs import Run
from studio.lab.settings import MOST_WORKERS
from studio.lab.store import LabStore, name_cohort
from studio.lab.worker import Worker
from studio.llm import Model
from studio.wording import counted
from studio.workspace import Workspace
from studio.workspace.stored import now


def run_cohort(
    workspace: Workspace,
    plan: CohortPlan,
    model: Model,
    control: Control,
    *,
    workers: int,
    network: bool = False,
    again_after: str = "",
    on_change: Callable[[Cohort], None] = lambda cohort: None,
) -> str:
    """Commits the cohort and returns its id. One that is cancelled stays uncommitted, to be kept or discarded.

    `again_after` names the cohort on which a person chose to run again. That is noted only once this one has run.
    """
    setup, tier, store = plan.setup, plan.setup.tier, LabStore(workspace)
    _refuse_if_unready(workspace, plan, workers, network)
    backends = plan.backends(network=network)
    name, letter = name_cohort(store.ledger(), tier.id)
    header = CohortHeader(
        tier=tier.id,
        letter=letter,
        expert=tier.expert,
        iteration=setup.iteration,
        started_at=now(),
        source="run",
        model=model.name,
        sandbox=backends[0].name + (" with network" if network else ""),
        variant=plan.variant.tier.assignment if plan.variant else "",
        rerun_of=plan.rerun_of,
        patched=plan.patched,
        draft_docs=plan.draft_docs,
    )
    runs = [Run(worker_id=f"worker-{number + 1}") for number in range(workers)]
    reporting = threading.Lock()
    stop = Control()

    def work(place: int) -> None:
        def keep(run: Run) -> None:
            store.keep(run_path(name, place + 1), as_file(run))
            with reporting:
                runs[place] = run
                on_change(Cohort(name, header, tuple(runs)))
                done, steps = sum(bool(r.completed_at) for r in runs), sum(len(r.shell_steps) for r in runs)
                control.progress(f"{counted(steps, 'command')} so far", done, workers)

        Worker(runs[place].worker_id, plan.setup_of(place), model, backends[place % len(backends)], keep).run(stop)

    with store.holding(name), control.on_cancel(stop.cancel), ThreadPoolExecutor(workers, "lab-worker") as pool:
        store.keep(cohort_path(name), as_file(header))
        try:
            list(pool.map(work, range(workers)))
        except BaseException:  # Such as Ctrl+C, or a full disk: no worker may outlive this call.
            stop.cancel()
            raise
    if not any(run.shell_steps or run.reviews for run in runs):
        store.discard(name)
        control.check()
        cause = runs[0].stopped_because
        raise StudioError("No worker could start. " + cause.partition("\n")[0], cause)
    control.check()
    try:
        store.commit_cohort(name)
    except StudioError as error:
        kept = f"The cohort ran and its records are kept as {name}, but they could not be committed."
        raise StudioError(f"{kept} {error.message}", error.details) from error
    if again_after and not store.ledger().cohort(again_after).decision:
        store.decide(again_after, "run_again")
    return name


def _refuse_if_unready(workspace: Workspace, plan: CohortPlan, workers: int, network: bool) -> None:
    tier = plan.setup.tier
    if not 1 <= workers <= MOST_WORKERS:
        raise StudioError(f"A cohort has 1 to {MOST_WORKERS} workers.")
    if plan.variant and workers < 2:
        raise StudioError("A cohort needs two workers or more to be split with a variant.")
    if not is_confirmed(workspace, tier):
        raise StudioError(f"What {tier.id} runs has not been accepted yet.")
    if tier.docs_are_online and not network:
        raise StudioError(f"The docs of {tier.id} are at {tier.docs}, so it runs only if you allow the network.")
    workspace.repository.identity()  # Better asked for now than after the tokens are spent.
