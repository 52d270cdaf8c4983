"""Proposals that were filed on another branch, for files that this one lacks."""

from collections.abc import Iterable

from studio.knowledge.change import Change, Conflict
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Proposal


def for_another_branch(
    workspace: Workspace, snapshot: Snapshot, proposal: Proposal, changes: Iterable[Change]
) -> dict[str, Conflict]:
    """By change id."""
    if not proposal.branch or proposal.branch == (here := workspace.branch):
        return {}
    created = {change.destination for change in proposal.changes if change.action in ("create", "rename")}
    conflicts = {}
    for change in changes:
        starts = change.scaffold is not None
        needed = set(change.paths) - created - ({change.destination} if starts else set())
        if absent := sorted(path for path in needed if snapshot.locate(path) not in snapshot.listing):
            conflicts[change.id] = Conflict(
                change,
                f"{absent[0]} is not on this branch, {here}. The change was proposed on {proposal.branch}: "
                "approve it there, or merge that branch first.",
            )
    return conflicts
