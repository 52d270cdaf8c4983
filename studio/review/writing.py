"""The write path: take the locks, plan against what is there now, and land it."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from studio.errors import StudioError
from studio.knowledge.comparing import compare
from studio.knowledge.document import File
from studio.knowledge.entry import digest_of
from studio.knowledge.sources import Files
from studio.repository.disk import check_path
from studio.repository.journal import recover_if_needed
from studio.repository.transaction import BranchMoved, HookRewrote, Plan, Transaction, run_post_commit, transaction
from studio.review.copies import on_disk
from studio.review.message import safe_line, styled
from studio.review.outside import Outside
from studio.review.planning import Planner
from studio.review.ruling import Ruling
from studio.review.store import Store
from studio.workspace import Workspace
from studio.workspace.records import OUTSIDE, Proposal


@dataclass(frozen=True)
class Receipt:
    """What a write did. `commit` is None when it only staged or rejected."""

    commit: str | None
    paths: tuple[str, ...]
    approved: int = 0
    rejected: int = 0
    proposals: tuple[Proposal, ...] = ()  # Each with just its approved changes.


Decide = Callable[[], tuple[Sequence[Ruling], Outside | None]]


def settle(
    workspace: Workspace, store: Store, decide: Decide, *, message: str | None = None, stage: bool = False
) -> Receipt:
    """`decide` is called under the lock, so a change that another writer has just landed cannot land again."""
    with workspace.repository.lock():
        recover_if_needed(workspace.repository)
        rulings, outside = decide()
        rulings = [ruling for ruling in rulings if ruling.approved or ruling.rejected]
        if not rulings:
            raise StudioError("Nothing has been approved or rejected yet.")
        private_only = not any(r.approved or r.proposal.id == OUTSIDE or r.proposal.rights == "shared" for r in rulings)
        if private_only:
            plan, commit = Planner(workspace, store, rulings, None, False).plan(None), None
            # The rejection is kept before the proposal goes.
            store.write(dict(sorted(plan.private.items(), reverse=True)))
        else:
            with transaction(workspace.repository) as writing:
                if outside and outside.base.revision != writing.head:
                    raise BranchMoved
                plan = Planner(workspace, store, rulings, outside, stage).plan(message)
                commit = _land(workspace, store, writing, plan, rulings)
        for ruling in rulings:
            with suppress(StudioError):  # Verdicts on changes that are gone do no harm.
                store.set_verdicts(ruling.proposal.id, dict.fromkeys(ruling.decided_ids))
    run_post_commit(workspace.repository, commit)
    return Receipt(
        commit,
        tuple(sorted({*plan.commit, *plan.index, *plan.work})),
        sum(len(ruling.approved) for ruling in rulings),
        sum(len(ruling.rejected) for ruling in rulings),
        tuple(r.proposal.model_copy(update={"changes": tuple(r.approved)}) for r in rulings if r.approved),
    )


def commit_records(
    workspace: Workspace,
    files: Mapping[str, bytes | None],
    subject: str,
    body: str = "",
    private: Mapping[Path, bytes | None] | None = None,
    message: str | None = None,
) -> Receipt:
    """Commits the studio's own files under .studio/, such as marks, cases and lab records. None deletes one.

    A `message` of the person's own takes the place of `subject` and `body`.
    """
    for path in files:
        if not check_path(path).startswith(".studio/"):
            raise ValueError(f"{path} is not one of the studio's records; knowledge changes only through a proposal")
    records: Files = {path: None if data is None else File(data) for path, data in files.items()}
    with transaction(workspace.repository) as writing:
        name, email = workspace.repository.identity()
        head, disk = workspace.at(), on_disk(workspace, records)
        records = {path: file for path, file in records.items() if file != head.file(path)}
        if not records:
            return Receipt(None, ())
        text = (message or styled(workspace, f"{safe_line(subject, 72)}\n\n{body.strip()}")).replace("\0", "").strip()
        paragraphs = (text, f"Reviewed-by: {safe_line(f'{name} <{email}>')}\n")
        work = {path: (disk.file(path), file) for path, file in records.items()}
        plan = Plan(dict(records), dict(records), work, dict(private or {}), "\n\n".join(filter(None, paragraphs)))
        commit = _land(workspace, Store(workspace), writing, plan, ())
    run_post_commit(workspace.repository, commit)
    return Receipt(commit, tuple(sorted(records)))


def _land(
    workspace: Workspace, store: Store, writing: Transaction, plan: Plan, rulings: Sequence[Ruling]
) -> str | None:
    head = workspace.at()
    if head.revision != writing.head:
        raise BranchMoved
    try:
        commit = writing.land(plan)
    except HookRewrote as rewrite:
        if not _adopt_reformatted_records(workspace, plan, rewrite.files):
            raise _offered(workspace, store, rewrite, rulings) from None
        commit = writing.land(plan)
    if commit:
        workspace.advance(head, commit, plan.commit, writing.blob_ids)
    return commit


def _adopt_reformatted_records(workspace: Workspace, plan: Plan, theirs: Files) -> bool:
    """A formatter that only re-spaces the studio's own records would otherwise block every commit for ever."""
    for path, file in theirs.items():
        ours, info = plan.commit.get(path), workspace.at().info(path)
        is_record = path.startswith(".studio/") or (
            info.access == "log" if info else path.endswith("learning_log.json")
        )
        try:
            if not (is_record and ours and file and json.loads(ours.data) == json.loads(file.data)):
                return False
        except ValueError:
            return False
        if plan.index.get(path) != ours or path not in plan.work or plan.work[path][1] != ours:
            return False
    plan.commit |= theirs
    plan.index |= theirs
    plan.work |= {path: (plan.work[path][0], file) for path, file in theirs.items()}
    return bool(theirs)


def _offered(workspace: Workspace, store: Store, rewrite: HookRewrote, rulings: Sequence[Ruling]) -> StudioError:
    """Files the hook's version of the knowledge as a proposal of its own."""
    work = workspace.snapshot()
    theirs = {
        path: file for path, file in rewrite.files.items() if (i := work.info(path)) and i.access in ("open", "people")
    }
    changes = compare(work, work.with_files(theirs), theirs)
    if not changes or not rulings:
        return rewrite
    title = f"{rulings[0].proposal.title} (as the commit hook rewrote it)"
    offer = Proposal(id=f"hook-{digest_of(repr(theirs))[:12]}", title=title, origin="hook", rights="person")
    store.save(offer.model_copy(update={"agents": rulings[0].proposal.agents}).with_changes(changes))
    return StudioError(
        f"{rewrite.message} Its version is in the inbox as {offer.id}, for you to review.", rewrite.details
    )
