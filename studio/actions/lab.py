"""Adding cohorts that ran elsewhere: imported run records, or totals entered by hand."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from studio.errors import StudioError
from studio.lab.ledger import Ledger, as_file, cohort_path, run_path
from studio.lab.records import CohortHeader, EnteredResult, slug
from studio.lab.run_file_reader import read_runs
from studio.lab.store import LabStore, name_cohort
from studio.workspace import Workspace
from studio.workspace.stored import now

T = TypeVar("T")


def import_runs(workspace: Workspace, source: Path, tier: str = "", iteration: int | None = None) -> str:
    """Returns the cohort's id. `tier` and `iteration` go before what the records say. A second import adds nothing."""
    if iteration is not None and iteration < 0:
        raise StudioError("Iterations count from 0.")
    store, runs = LabStore(workspace), read_runs(source)
    ledger = store.ledger()
    named = [tier] if tier.strip() else [run.tier for run in runs if run.tier]
    tier = _agreed([_tier_id(ledger, name) for name in named], "tier") or "imported"
    if iteration is None:
        iteration = _agreed([run.expert_iteration for run in runs if run.expert_iteration is not None], "iteration")
    records = [as_file(run) for run in runs]
    ending = hashlib.sha256(b"".join([f"{tier} {iteration}".encode(), *records])).hexdigest()[:6]
    if known := next((c for c in ledger.cohorts if c.header.tier == tier and c.id.endswith(f"-{ending}")), None):
        return known.id
    started = min((run.started_at for run in runs if run.started_at), default=now())
    name, header = _new_cohort(ledger, tier, ending, iteration=iteration, started_at=started, source="imported")
    files = {run_path(name, number): data for number, data in enumerate(records, 1)}
    store.commit(files | {cohort_path(name): as_file(header)}, f"Import cohort {header.letter} of {tier}")
    return name


def enter_result(workspace: Workspace, tier: str, iteration: int, result: EnteredResult) -> str:
    if not tier.strip():
        raise StudioError("Name the tier.")
    if result.passed > result.workers:
        raise StudioError(f"{result.passed} cannot have passed out of {result.workers}.")
    store = LabStore(workspace)
    if result.written_review and not result.written_review.lower().startswith(("http://", "https://")):
        store.written_review(result.written_review)
    ledger = store.ledger()
    tier = _tier_id(ledger, tier)
    name, header = _new_cohort(ledger, tier, iteration=iteration, started_at=now(), source="entered", entered=result)
    store.commit({cohort_path(name): as_file(header)}, f"Enter the result of cohort {header.letter} of {tier}")
    return name


def _tier_id(ledger: Ledger, name: str) -> str:
    name = name.strip().removesuffix(".0")
    if known := ledger.find_tier(name):
        return known.tier.id
    return f"tier-{name}" if name.isdecimal() else slug(name) or "imported"


def _new_cohort(ledger: Ledger, tier: str, ending: str = "", **fields: Any) -> tuple[str, CohortHeader]:
    name, letter = name_cohort(ledger, tier, ending)
    expert = known.tier.expert if (known := ledger.find_tier(tier)) else ""
    return name, CohortHeader(tier=tier, letter=letter, expert=expert, **fields)


def _agreed(values: Sequence[T], what: str) -> T | None:
    distinct = list(dict.fromkeys(values))
    if len(distinct) > 1:
        listed = " and ".join(sorted(map(str, distinct))[:5])
        raise StudioError(
            f"A cohort has one {what}, but these records name {listed}. Import them apart, or name the {what}."
        )
    return distinct[0] if distinct else None
