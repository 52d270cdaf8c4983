"""The two answers to a finding: propose its fix, or mark it as still true."""

from collections.abc import Sequence

from studio.checks.finding import Finding, Fix, brief
from studio.checks.silencing import Silencing
from studio.review import Inbox
from studio.review.writing import commit_records
from studio.workspace import Snapshot, Workspace
from studio.workspace.marks import Mark
from studio.workspace.records import Note, Proposal

_MOST_NOTES = 8


def propose_fixes(workspace: Workspace, fixes: Sequence[tuple[Finding, Fix]]) -> Proposal:
    """Asking again gives the proposal that is waiting already."""
    inbox, snapshot = Inbox(workspace), workspace.snapshot()
    proposal = fix_proposal(snapshot, fixes)
    twin = next((p for p in inbox.pending(snapshot).proposals if p.sources == proposal.sources), None)
    return twin or inbox.file(proposal, snapshot)


def silence_finding(workspace: Workspace, finding: Finding, answer: str) -> None:
    """`answer` is what the person said of it, such as "Still true"."""
    snapshot = workspace.snapshot()
    if not _marks_silencing(snapshot, finding):
        mark = still_true_mark(snapshot, finding, workspace.repository.identity()[0])
        subject = f"{answer}: {brief(finding.title, 50)}"
        commit_records(workspace, {mark.file: mark.dump()}, subject, f"{finding.path}: {finding.message}")


def reopen_finding(workspace: Workspace, finding: Finding) -> None:
    marks = _marks_silencing(workspace.snapshot(), finding)
    commit_records(workspace, {mark.file: None for mark in marks}, f"Check again: {brief(finding.title, 50)}")


def fix_proposal(snapshot: Snapshot, fixes: Sequence[tuple[Finding, Fix]]) -> Proposal:
    """Of several fixes to one entry only the first fits; the others come back with the next check."""
    _, conflicts, routed = snapshot.attempt([change for _, fix in fixes for change in fix.changes])
    refused = {id(conflict.change) for conflict in conflicts}
    fits = iter([id(change) not in refused for change in routed])
    fitting = [(finding, fix) for finding, fix in fixes if all([next(fits) for _ in fix.changes])] or list(fixes[:1])  # noqa: C419
    finding, fix = fitting[0]
    return Proposal(
        title=f"{fix.label}: {brief(finding.title, 60)}" if len(fitting) == 1 else f"Fix {len(fitting)} findings",
        origin="health",
        rights="person",
        evidence=tuple(Note(label="Finding", text=finding.message) for finding, _ in fitting[:_MOST_NOTES]),
        sources=tuple(finding.key for finding, _ in fitting),
        changes=tuple(change for _, fix in fitting for change in fix.changes),
    )


def still_true_mark(snapshot: Snapshot, finding: Finding, by: str) -> Mark:
    """Commit it, and the finding is silent until its entry or its evidence changes."""
    mark = Mark(
        kind="still_true", path=finding.path, title=finding.title, rule=finding.rule, evidence=finding.key, by=by
    )
    entry = snapshot.document(finding.path).find(finding.locator) if finding.locator else None
    if entry is None:
        return mark
    return mark.on(snapshot, entry)


def _marks_silencing(snapshot: Snapshot, finding: Finding) -> list[Mark]:
    return Silencing(snapshot).marks(finding)
