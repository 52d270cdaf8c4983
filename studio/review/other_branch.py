"""Commits verdicts to a branch that is not the one in this work tree."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace

from studio.errors import StudioError
from studio.knowledge.document import File
from studio.repository.branches import Branch, worktree_with
from studio.repository.journal import recover_if_needed
from studio.repository.transaction import WritePlan, transaction
from studio.review.commit_message import default_message, styled, with_trailers
from studio.review.decision_records import followed_marks, for_publishing
from studio.review.sources.committed_range import CommittedRange
from studio.review.store import Store
from studio.review.writing import Receipt, settle
from studio.text.secrets import redact_json
from studio.workspace import Workspace
from studio.workspace.records import Decision


def settle_on_its_branch(
    workspace: Workspace, store: Store, decide: Callable[[], CommittedRange], message: str | None
) -> Receipt:
    """Where a worktree has the branch checked out, it is the ordinary write path in that worktree."""
    with workspace.repository.lock():
        recover_if_needed(workspace.repository)
        source = decide()
        branch, tip = source.found.branch, source.found.between.work.revision
        assert branch and tip
        if not source.ruling.decided_ids:
            raise StudioError("Nothing has been approved or rejected yet.")
        if not (folder := worktree_with(workspace.repository, branch)):
            return _without_a_worktree(workspace, store, source, branch, tip, message)
    there = folder / workspace.repository.prefix
    if branch.local != tip or not there.is_dir():
        advice = "Pull its new commits there first." if there.is_dir() else "Run “git worktree prune” if it is gone."
        raise StudioError(f"The branch “{branch.name}” is checked out in {folder}. {advice}")
    with closing(Workspace(there, via=workspace.via)) as other:
        if other.repository.branch() != branch.ref:
            raise StudioError(f"The branch “{branch.name}” has just left {folder}. Try again.")
        receipt = settle(other, Store(other), lambda: [replace(decide(), workspace=other)], message=message)
    return replace(receipt, branch=branch.name)


def _without_a_worktree(
    workspace: Workspace, store: Store, source: CommittedRange, branch: Branch, tip: str, message: str | None
) -> Receipt:
    ruling, before, files = source.ruling, source.found.between.work, source.revised()
    source.enforce_guards(before)
    name, email = workspace.repository.identity()
    part, private = source.close(store, for_publishing(ruling.record()), True)
    decision = Decision(reviewer=name, via=workspace.via, proposals=(part,), paths=tuple(sorted(files)))
    files |= followed_marks(before, files, source.to_apply()) | {decision.path: File(redact_json(decision.dump()))}
    message = with_trailers(message or styled(workspace, default_message([part])), [part], f"{name} <{email}>")
    with transaction(workspace.repository) as writing:
        commit = writing.land_on(branch.ref, branch.local, tip, WritePlan(files, private=private, message=message))
    with suppress(StudioError):  # Verdicts on changes that are gone do no harm.
        store.set_verdicts(ruling.proposal.id, dict.fromkeys(ruling.decided_ids))
    return Receipt(commit, (), len(ruling.approved), len(ruling.rejected), branch=branch.name)
