"""What must hold for a change to be committed, whichever way it was approved."""

from collections.abc import Sequence

from studio.checks.pending import Notice, blocking_notices
from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.repository.disk import check_path
from studio.review.rights import NOT_KNOWLEDGE, people_only, refuse_beyond_rights
from studio.review.verdicts import Ruling
from studio.workspace import Snapshot
from studio.workspace.records import OUTSIDE, Proposal


def rights_notices(snapshot: Snapshot, proposal: Proposal, changes: Sequence[Change]) -> dict[str, Notice]:
    """For changes whose author the studio did not see: those that only a person should make.

    `snapshot` is the workspace before them, where a deleted soul or a reworded pinned entry still stands.
    """
    if proposal.id != OUTSIDE and proposal.rights != "shared":
        return {}
    notices = {}
    for change, cause in zip(changes, people_only(snapshot, changes), strict=True):
        if proposal.id != OUTSIDE:
            if cause:
                notices[change.id] = Notice("rights", f"{cause} Accept it only if a colleague meant it.", blocks=True)
        elif any(map(snapshot.is_sealed, change.paths)):
            message = "This iteration is sealed. Approving restores it and makes the change in the draft instead."
            notices[change.id] = Notice("sealed", message)
        elif cause and not cause.endswith(NOT_KNOWLEDGE):
            notices[change.id] = Notice("rights", f"{cause} Check who made this edit.")
    return notices


def enforce(snapshot: Snapshot, ruling: Ruling) -> None:
    proposal, approved = ruling.proposal, ruling.approved
    if proposal.id == OUTSIDE:
        for change in approved:
            check_path(change.destination)
    else:
        refuse_beyond_rights(snapshot, approved, proposal.rights, proposal.scope)
    rights = rights_notices(snapshot, proposal, approved) if proposal.rights == "shared" else {}
    for change in approved:
        blocking = [*blocking_notices(change), *([rights[change.id]] if change.id in rights else [])]
        if blocking and not ruling.verdict(change).overridden:
            raise StudioError(
                f"Change {change.number} of “{proposal.title}” is blocked. {blocking[0].message} "
                "Edit it, or override the block."
            )
