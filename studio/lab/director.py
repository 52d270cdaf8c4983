"""The second layer of review: patterns across a cohort's runs, and the changes that they call for."""

import glob
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from pydantic import BaseModel, create_model

from studio.errors import StudioError
from studio.jobs import Control
from studio.lab.cohort_evidence import citation, citing_runs, findings, real_runs
from studio.lab.doc_writer import draft_doc_patches
from studio.lab.drafted_changes import draft_of, read_packages
from studio.lab.ledger import Cohort, Ledger, as_file, cohort_path
from studio.lab.package import Package
from studio.lab.records import Analysis, Pattern
from studio.lab.request_parts import bullets, instructions, joined, section
from studio.lab.store import LabStore
from studio.lab.tier_files import checked_tier, expert_of
from studio.learning.budget import Material, TokenBudget, pack
from studio.learning.drafting import Brief, DraftedProposal, draft
from studio.llm import Message, Model, Usage, estimate_tokens
from studio.review import Inbox
from studio.settings import Settings
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Note, Proposal
from studio.workspace.stored import now

_MOST_PATTERNS = 8
_UNAIDED = "No model is set, so no patterns were grouped and nothing was drafted."


class Grouped(BaseModel):
    title: str
    detail: str
    runs: list[str]


class Overview(BaseModel):
    patterns: list[Grouped]
    summary: str
    next_experiment: str


def review_cohort(workspace: Workspace, name: str, model: Model | None, control: Control) -> Package:
    """Files the drafts as one proposal and commits the analysis. With no model, only the figures are summed up."""
    store = LabStore(workspace)
    snapshot, ledger, package = _read(store, name)
    cohort = package.cohort
    if not cohort.runs or (model is None and cohort.analysis):
        return package
    path = cohort_path(cohort.id, "analysis")
    if (earlier := snapshot.read(path)) is not None:
        Analysis.load(path, earlier)  # Raises rather than overwrite one that is broken or in a newer format.
    workspace.repository.identity()
    with store.holding(cohort.id):
        if model:
            analysis = _with_model(workspace, snapshot, ledger, package, model, control)
        else:
            analysis = Analysis(at=now(), summary=f"{cohort.figures.summary} {_UNAIDED}")
        store.keep(path, as_file(analysis))
    store.commit({}, f"Review {cohort.full_title}", cohort.id)
    return _read(store, cohort.id)[2]


def _read(store: LabStore, name: str) -> tuple[Snapshot, Ledger, Package]:
    snapshot = store.workspace.snapshot()
    ledger = store.ledger(snapshot)
    return snapshot, ledger, read_packages(store.workspace, ledger, snapshot)[ledger.cohort(name).id]


def _with_model(
    workspace: Workspace, snapshot: Snapshot, ledger: Ledger, package: Package, model: Model, control: Control
) -> Analysis:
    cohort, tier, evidence = package.cohort, package.tier.tier, findings(package)
    guidance = section("Standing guidance from reviewers", bullets(ledger.standing_guidance("director")))
    control.progress("Grouping patterns", 0, 3)
    budget = TokenBudget(Settings.load().token_budget)
    overview, usage = budget.fit(partial(_overview, cohort, evidence, guidance, model, control))
    patterns = [
        Pattern(title=each.title.strip(), detail=each.detail.strip(), runs=runs)
        for each in overview.patterns
        if each.title.strip() and (runs := real_runs(cohort, each.runs))
    ]
    listed = [f"pattern {at}: {p.title}. {p.detail} ({', '.join(p.runs)})" for at, p in enumerate(patterns, 1)]
    evidence = [Material("Patterns across the runs", bullets(listed), essential=True), *evidence]

    def docs() -> DraftedProposal:
        if not tier.docs or tier.docs_are_online:
            raise StudioError("The tier has no docs folder in this workspace. The log has the suggested fixes.")
        standing = ledger.standing_guidance("doc_writer")
        checked = checked_tier(snapshot, tier)
        return budget.fit(partial(draft_doc_patches, snapshot, checked, cohort, evidence, standing, model, control))

    def knowledge() -> DraftedProposal:
        sources = {f"pattern {at}": citation(cohort, pattern.runs) for at, pattern in enumerate(patterns, 1)}
        sources |= {f"run {run.worker_id}": citation(cohort, [run.worker_id]) for run in cohort.runs[:100]}
        expert = expert_of(snapshot, cohort.header.expert or tier.expert)
        brief = Brief(expert, joined(instructions("lessons"), guidance), evidence, sources=sources)
        return draft(workspace, snapshot, brief, model, control)

    control.progress("Drafting doc patches", 1, 3)
    parts = [_or_cause("Doc patches", docs)]
    control.progress("Drafting lessons", 2, 3)
    parts.append(_or_cause("Knowledge changes", knowledge))
    control.check()
    proposal = _proposal(package, overview, parts, model, usage)
    proposal = Inbox(workspace).file(proposal) if proposal.changes else proposal
    return Analysis(
        at=now(),
        model=model.name,
        summary=overview.summary.strip(),
        patterns=tuple(patterns),
        next_experiment=overview.next_experiment.strip(),
        drafts=(
            *(cohort.analysis.drafts if cohort.analysis else ()),
            *(draft_of(snapshot, proposal, change) for change in proposal.changes),
        ),
        left_out=tuple(f"{note.label}: {note.text}" for note in proposal.skipped),
    )


def _overview(
    cohort: Cohort, evidence: Sequence[Material], guidance: str, model: Model, control: Control, tokens: int
) -> tuple[Overview, Usage]:
    patterns = citing_runs(Grouped, cohort, _MOST_PATTERNS)
    told = joined(instructions("director"), guidance)
    message = Message("user", pack(evidence, tokens - estimate_tokens(told)).text)
    reply = model.ask(told, [message], create_model("Overview", __base__=Overview, patterns=patterns), control)
    return reply.value, reply.usage


def _or_cause(label: str, work: Callable[[], DraftedProposal]) -> DraftedProposal:
    """One part that fails must not cost the reviewer the others."""
    try:
        return work()
    except StudioError as error:
        return DraftedProposal(skipped=(Note(label=label, text=error.message),))


def _proposal(
    package: Package, overview: Overview, parts: Sequence[DraftedProposal], model: Model, usage: Usage
) -> Proposal:
    cohort = package.cohort
    known = {(state.change.path, state.change.after) for state in package.drafts if state.change}
    whole = sum(parts, DraftedProposal(model=model.name, usage=usage))
    whole = replace(whole, changes=tuple(c for c in whole.changes if (c.path, c.after) not in known))
    return whole.proposal(
        cohort.full_title,
        "lab",
        trigger="cohort_review",
        evidence=(Note(label="Result", text=cohort.figures.passed_text), Note(label="Director", text=overview.summary)),
        sources=(cohort.id,),
        scope=tuple(glob.escape(change.path) for change in parts[0].changes),
    )
