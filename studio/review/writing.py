"""The write path: take the locks, plan against what is there now, and land it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from studio.errors import StudioError
from studio.knowledge.document import File, Files
from studio.repository.disk import check_path
from studio.repository.hooks import HookRewrote, run_post_commit
from studio.repository.journal import recover_if_needed
from studio.repository.transaction import BranchMoved, Transaction, WritePlan, transaction
from studio.review.commit_message import safe_line, styled, with_trailers
from studio.review.planning import Planner
from studio.review.repository_notices import detached_notice
from studio.review.sources.base import ChangeSource
from studio.review.sources.hook_version import offer, with_current_offer, withdraw_offers
from studio.review.store import Store
from studio.review.three_way_apply import on_disk
from studio.wording import counted
from studio.workspace import Workspace
from studio.workspace.records import Proposal


@dataclass(frozen=True)
class Receipt:
    """What a write did. `commit` is None when it only staged or rejected."""

    commit: str | None
    paths: tuple[str, ...]
    approved: int = 0
    rejected: int = 0
    proposals: tuple[Proposal, ...] = ()  # Each with just its approved changes.
    warnings: tuple[str, ...] = ()
    branch: str = ""  # Where the commit went, if that is not the branch in this work tree.
    earlier: tuple["Receipt", ...] = ()  # Commits to other branches that the same verdicts made first.
    repeats: int = 0  # Twins that were settled with the changes.
    overtaken: int = 0  # Edits that were settled because their entry was removed.

    @property
    def also_settled(self) -> str:
        """A sentence, or nothing."""
        parts = [counted(self.repeats, "repeat")] if self.repeats else []
        parts += [f"{counted(self.overtaken, 'edit')} to what was removed"] if self.overtaken else []
        if parts and not self.approved and not self.rejected:
            return f"The files say that already, so nothing was added. Settled {' and '.join(parts)}."
        return f"That also settled {' and '.join(parts)}." if parts else ""


def settle(
    workspace: Workspace,
    store: Store,
    decide: Callable[[], Sequence[ChangeSource]],
    *,
    message: str | None = None,
    stage: bool = False,
    accept_shown: bool = False,
) -> Receipt:
    """`decide` is called under the lock, so a change that another writer has just landed cannot land again."""
    with workspace.repository.lock():
        recover_if_needed(workspace.repository)
        sources = [source for source in decide() if source.ruling.decided_ids]
        if not sources:
            raise StudioError("Nothing has been approved or rejected yet.")
        sources = with_current_offer(store, sources, accept=accept_shown and not stage)
        rulings = [source.ruling for source in sources]
        riding = [ruling.proposal for ruling in rulings if ruling.proposal.kind.rides_along]
        message = message or next((proposal.attachments.get("message") for proposal in riding), None)
        warnings: list[str] = []
        if not any(r.approved or r.proposal.kind.in_files or r.proposal.is_public for r in rulings):
            plan, commit = Planner(workspace, store, sources, stage=False).plan(None), None
            # The rejection is kept before the proposal goes.
            store.write(dict(sorted(plan.private.items(), reverse=True)))
        else:
            with transaction(workspace.repository) as writing:
                compared = filter(None, (source.found_between() for source in sources))
                if any(base.revision != writing.head for base, _ in compared):
                    raise BranchMoved
                plan = Planner(workspace, store, sources, stage).plan(message)
                try:
                    commit, warnings = _land(workspace, writing, plan), writing.warnings
                except HookRewrote as rewrite:
                    raise offer(workspace, store, rewrite, rulings, message) from None
            with suppress(StudioError):  # One that stays is dropped when it is next approved.
                withdraw_offers(store)
        for ruling in rulings:
            with suppress(StudioError):  # Verdicts on changes that are gone do no harm.
                store.set_verdicts(ruling.proposal.id, dict.fromkeys(ruling.decided_ids))
    run_post_commit(workspace.repository, commit)
    settled = [each for ruling in rulings for each in ruling.settled.values()]
    rulings = [r for r in rulings if not r.proposal.kind.rides_along and (r.approved or r.rejected)] or rulings
    return Receipt(
        commit,
        tuple(sorted({*plan.commit, *plan.index, *plan.work})),
        sum(len(ruling.approved) for ruling in rulings),
        sum(len(ruling.rejected) for ruling in rulings),
        tuple(r.proposal.model_copy(update={"changes": tuple(r.approved)}) for r in rulings if r.approved),
        tuple(warnings),
        repeats=sum(bool(each.repeat_of) for each in settled),
        overtaken=sum(not each.repeat_of for each in settled),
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
        text = message or styled(workspace, f"{safe_line(subject, 72)}\n\n{body.strip()}")
        text = with_trailers(text, (), f"{name} <{email}>").lstrip()
        work = {path: (disk.file(path), file) for path, file in records.items()}
        plan = WritePlan(
            dict(records), dict(records), work, dict(private or {}), text, records=set(records), asks_about_hooks=False
        )
        commit = _land(workspace, writing, plan)
    run_post_commit(workspace.repository, commit)
    writing.require_finished()
    return Receipt(commit, tuple(sorted(records)), warnings=tuple(writing.warnings))


def _land(workspace: Workspace, writing: Transaction, plan: WritePlan) -> str | None:
    head = workspace.at()
    if head.revision != writing.head:
        raise BranchMoved
    if plan.commit and (notice := detached_notice(workspace.repository)):
        workspace.warn(notice)
    commit = writing.land(plan)
    if commit:
        workspace.advance(head, commit, plan.commit, writing.blob_ids)
    return commit
