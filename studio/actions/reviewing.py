"""Seeing what waits and approving it in one step. The window, which goes verdict by verdict, uses `Inbox`."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from studio.actions.iterations import draft_warning
from studio.errors import StudioError
from studio.review import ChangeView, Inbox, Receipt
from studio.review.repository_notices import repository_notices
from studio.review.twins import Cards
from studio.sync.decided_twice import open_choices
from studio.wording import counted
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Proposal
from studio.workspace.trials import TrialStore


class Waiting(NamedTuple):
    proposal: Proposal
    changes: Sequence[ChangeView]
    draft_warning: str
    cards: Cards  # Of the whole inbox.


def list_waiting(workspace: Workspace, snapshot: Snapshot) -> tuple[list[Waiting], list[str]]:
    """Every proposal, checked, and what the person should know before deciding any."""
    inbox = Inbox(workspace)
    pending = inbox.pending(snapshot)
    waiting, problems = [], [*repository_notices(workspace, snapshot), *pending.problems]
    for each in pending.proposals:
        try:
            changes = inbox.review(each, snapshot, pending).changes
            waiting.append(Waiting(each, changes, draft_warning(snapshot, each), pending.cards))
        except StudioError as error:
            problems.append(error.message)
    if overtaken := open_choices(workspace):
        problems.append(
            f"A colleague has decided {counted(len(overtaken), 'change')} that you were reviewing. "
            "Run “knowledge-studio sync” to choose what to keep."
        )
    try:
        inbox.note_listed(snapshot)
    except StudioError as error:  # A read-only workspace can still be listed.
        problems.append(error.message)
    return waiting, list(dict.fromkeys(problems))


def approve(
    workspace: Workspace, proposal_id: str, only: Collection[int], *, stage: bool, override: bool, message: str | None
) -> Receipt:
    """The receipt also has the warnings that the window shows beforehand."""
    before = workspace.at()
    receipt = Inbox(workspace).approve(proposal_id, only, stage=stage, override=override, message=message)
    warnings = [*receipt.warnings, *(draft_warning(before, proposal) for proposal in receipt.proposals)]
    approved = [change.id for proposal in receipt.proposals for change in proposal.changes]
    trial = TrialStore(workspace.private).load_for(proposal_id, approved)
    return replace(receipt, warnings=tuple(filter(None, [*warnings, trial.warning if trial else ""])))
