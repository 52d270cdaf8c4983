"""A cohort as a model is told of it, and the runs that its answers cite."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field, create_model

from studio.lab.ledger import Cohort
from studio.lab.package import Package, decision_text
from studio.lab.request_parts import bullets, joined
from studio.lab.run_timeline import timeline
from studio.lab.runs import Run
from studio.learning.budget import Material

_QUIET = ("command", "observation")


def findings(package: Package) -> list[Material]:
    """The most important first."""
    cohort, tier, figures = package.cohort, package.tier.tier, package.cohort.figures
    counts = [f"{figure} {what}. {remark}" for figure, what, remark in package.headlines]
    gaps = [f"{gap.text} ({figures.share(len(gap.workers))}: {', '.join(gap.workers)})" for gap in figures.doc_gaps]
    earlier = [
        f"{other.title}, iteration {other.header.iteration}: {other.figures.passed_text}, "
        f"{other.figures.stuck_hints} hints. {decision_text(other.decision) if other.decision else ''}"
        for other in package.tier.cohorts
        if other.header.started_at < cohort.header.started_at
    ]
    compared = [f"{name}: {', '.join(side.brief)}" for name, side in (*package.variants, *package.reruns)]
    drafted = [f"{state.draft.path} ({state.standing}): {state.draft.after}" for state in package.drafts]
    return [
        Material("The assignment", joined(tier.assignment, bullets(tier.criteria)), essential=True),
        Material("Figures, counted by code", joined(bullets(counts), figures.reading), essential=True),
        Material("Compared", bullets(compared), essential=True),
        Material("The variant of the assignment", cohort.header.variant, essential=True),
        Material("Doc gaps", bullets(gaps), essential=True),
        *(Material(f"Run {run.worker_id}", _account(package, run), essential=True) for run in cohort.runs),
        Material("Drafted already; do not repeat these", bullets(drafted)),
        Material("Earlier cohorts on this tier", bullets(earlier[-8:])),
        *(Material(f"Steps of {run.worker_id}", _events(run, quiet=True)) for run in cohort.runs),
    ]


def citing_runs(shape: type[BaseModel], cohort: Cohort, most: int, **fields: Any) -> Any:
    """A reply's list of `shape`. The enum of `runs` binds only the server, so that a bad name costs only itself."""
    names = [run.worker_id for run in cohort.runs if '"' not in run.worker_id][:200]
    items: Any = {"type": "string"} | ({"enum": names} if names else {})
    runs = (list[str], Field(json_schema_extra={"items": items, "maxItems": len(cohort.runs)}))
    item: Any = create_model(shape.__name__, __base__=shape, runs=runs, **fields)
    return list[item], Field(json_schema_extra={"maxItems": most})


def real_runs(cohort: Cohort, names: Sequence[str]) -> tuple[str, ...]:
    return tuple(run.worker_id for run in cohort.runs if run.worker_id in names)


def citation(cohort: Cohort, names: Sequence[str]) -> str:
    return f"({cohort.full_title}: {', '.join(real_runs(cohort, names)) or 'no run was named'})"


def _account(package: Package, run: Run) -> str:
    variant = " It had the variant." if run.assignment_variant else ""
    return f"{package.outcome_text(run, longest=200)}{variant}\n{_events(run, quiet=False)}"


def _events(run: Run, *, quiet: bool) -> str:
    events = [event for event in timeline(run) if (event.kind in _QUIET) == quiet]
    return bullets(
        [" ".join(f"{e.clock} {e.label}: {e.text[:400]} | {e.detail[:400]}".split()).rstrip(" |") for e in events]
    )
