"""The one door to reviewing: file a proposal, look at it, give verdicts, and settle them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal, TypeVar

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.review.commit_message import default_message, styled
from studio.review.conflicts import checked_new_paths
from studio.review.intake import read_proposal
from studio.review.other_branch import settle_on_its_branch
from studio.review.preview import Review, review_of
from studio.review.removed_notes import without_index_lines
from studio.review.rights import refuse_beyond_rights
from studio.review.settling import with_settled
from studio.review.shown_edits import ShownEditsStore
from studio.review.sources.base import ChangeSource
from studio.review.sources.committed_range import CommittedRange, StartedReviews
from studio.review.sources.hook_version import HookVersion
from studio.review.sources.uncommitted_edits import Outside, UncommittedEdits, find_outside
from studio.review.store import Store
from studio.review.three_way_apply import paths_of
from studio.review.twins import Cards
from studio.review.undo import brought_back, inverse_of, overwritten_text
from studio.review.verdicts import Ruling
from studio.review.writing import Receipt, settle
from studio.workspace import Snapshot, Workspace
from studio.workspace.overruled import still_standing
from studio.workspace.records import (
    OUTSIDE,
    Decision,
    Proposal,
    Rejection,
    Verdict,
    decisions,
    kind_of,
    rejections_in,
    stamped,
)
from studio.workspace.worktrees import gather

if TYPE_CHECKING:
    from studio.checks.rivals import Rivals

Source = TypeVar("Source", bound=ChangeSource)


@dataclass(frozen=True)
class Pending:
    proposals: tuple[Proposal, ...]  # `outside` first, then the newest.
    verdicts: Mapping[str, Mapping[str, Verdict]]  # By proposal id, then change id.
    problems: tuple[str, ...]  # Files that could not be read.

    @cached_property
    def cards(self) -> Cards:
        return Cards(self.proposals, self.verdicts)


class Inbox:
    """Where a method takes a `snapshot`, it is the work tree's; pass one that you have to spare making another."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._store = Store(workspace)
        self.ranges = StartedReviews(workspace, self._store)
        self._outside: tuple[Snapshot, Outside] | None = None
        self._rivals: tuple[Snapshot, Pending, Rivals] | None = None

    def propose(self, data: bytes, name: str = "The proposal") -> Proposal:
        """Files the JSON that the `propose` command takes."""
        snapshot = self.workspace.snapshot()
        return self.file(read_proposal(snapshot, data, name), snapshot)

    def file(self, proposal: Proposal, snapshot: Snapshot | None = None) -> Proposal:
        """Checks a new proposal's rights and that it applies, numbers its changes, and stores it."""
        snapshot = snapshot or self.workspace.snapshot()
        if proposal.rights == "model":
            proposal = proposal.model_copy(update={"changes": without_index_lines(snapshot, proposal.changes)})
        return self._store.save(self._checked(proposal, snapshot))

    def update(self, proposal_id: str, alter: Callable[[Proposal | None], Proposal | None]) -> Proposal | None:
        """Rewrites a private proposal under the lock. With no changes left, or None, it is removed."""
        with self.workspace.repository.lock():
            proposal = alter(self._store.proposal(proposal_id))
            if proposal is None or not proposal.changes:
                self._store.write({self._store.proposal_file(proposal_id): None})
                return None
            snapshot = self.workspace.snapshot()
            refuse_beyond_rights(snapshot, proposal.changes, proposal.rights, proposal.scope)
            proposal = _with_agents(proposal.with_changes(proposal.changes), snapshot)
            return self._store.save(proposal)

    def pending(self, snapshot: Snapshot | None = None) -> Pending:
        outside = self._outside_of(snapshot or self.workspace.snapshot())
        problems = [f"The edits to {path} are not shown: it is past the limit of 8 MB." for path in outside.too_large]
        problems += outside.converted
        proposals = [*([outside.proposal] if outside.changes else []), *self._committed(problems)]
        proposals += self._stored(problems)
        verdicts = {}
        for proposal in proposals:
            try:
                verdicts[proposal.id] = self._store.verdicts(proposal)
            except StudioError as error:
                verdicts[proposal.id] = {}
                problems.append(error.message)
        return Pending(tuple(proposals), verdicts, tuple(problems))

    def note_listed(self, snapshot: Snapshot) -> None:
        """From now on, `approve` and `reject` mean the outside edits as this snapshot has them."""
        ShownEditsStore(self._store).keep(self._outside_of(snapshot))
        for found in self.ranges.all([]):
            self.ranges.note_shown(found)

    def get(self, proposal_id: str, snapshot: Snapshot | None = None) -> Proposal:
        if kind_of(proposal_id).in_files:
            outside = self._outside_of(snapshot or self.workspace.snapshot())
            if not outside.changes:
                raise StudioError(" ".join(outside.converted[:3]) or "There are no uncommitted edits to knowledge.")
            return outside.proposal
        if kind_of(proposal_id).committed:
            return self.ranges.get(proposal_id).proposal
        proposal = self._store.shared([]).get(proposal_id) or self._store.proposal(proposal_id)
        if proposal is None:
            parts = (part for each in self.decisions() for part in each.proposals if part.proposal.id == proposal_id)
            reasons = (each.reason for part in parts for each in part.changes if each.verdict == "rejected")
            why = f" It was settled: {reason}" if (reason := next(reasons, "")) else ""
            raise StudioError(f"There is no pending proposal “{proposal_id}”.{why}")
        return proposal

    def review(
        self,
        proposal: Proposal,
        snapshot: Snapshot | None = None,
        pending: Pending | None = None,
        *,
        warnings: bool = True,
    ) -> Review:
        """Works for a proposal that is not filed too, once `with_changes` has numbered it.

        The checks' `warnings` take most of the time, so leave them out when only the files are wanted.
        """
        snapshot = snapshot or self.workspace.snapshot()
        pending = pending or self.pending(snapshot)
        rivals = self._rivals_of(snapshot, pending) if warnings else None
        review = review_of(self._source(proposal, snapshot), snapshot, pending.proposals, rivals)
        if not warnings:
            return review
        others = pending.cards.on_the_same_entry
        views = (replace(view, notices=(*view.notices, *others(proposal, view.change))) for view in review.changes)
        return replace(review, changes=tuple(views))

    def set_verdicts(self, proposal: Proposal, verdicts: Mapping[str, Verdict | None]) -> None:
        """`proposal` is the one that the reviewer saw. None clears a verdict."""
        self._store.set_verdicts(proposal.id, stamped(proposal, verdicts))

    def message(self, pending: Pending, ids: Collection[str] | None = None) -> str:
        """The commit message that the verdicts would get, or nothing if there are none."""
        chosen = [proposal for proposal in pending.proposals if ids is None or proposal.id in ids]
        parts = [Ruling(proposal, pending.verdicts.get(proposal.id, {})).record() for proposal in chosen]
        parts = [part for part in parts if part.changes]
        return styled(self.workspace, default_message(parts)) if parts else ""

    def commit(self, ids: Collection[str] | None = None, *, message: str | None = None, stage: bool = False) -> Receipt:
        """Settles the verdicts given on these proposals, or on all, in one commit for each branch that they concern."""

        def judged() -> list[CommittedRange]:
            sources = (self._range(p.id) for p in self._committed([]) if ids is None or p.id in ids)
            return [source for source in sources if source.ruling.decided_ids]

        def decide() -> list[ChangeSource]:
            gather(self.workspace.repository, wait=True)
            sources = [self._source(p) for p in reversed(self._stored([])) if ids is None or p.id in ids]
            sources += [source for source in judged() if not self._is_elsewhere(source)]
            if (ids is None or OUTSIDE in ids) and self._store.has_verdicts(OUTSIDE):
                snapshot = self.workspace.snapshot()
                sources.insert(0, self._source(self._outside_of(snapshot).proposal, snapshot))
            return with_settled(self._with_followed(sources), self._stored([]), self._source, by_card=True)

        elsewhere = [source.proposal.id for source in judged() if self._is_elsewhere(source)]
        receipts = [self._settle_elsewhere(partial(self._range, each), message, stage) for each in elsewhere]
        if not receipts or any(source.ruling.decided_ids for source in decide()):
            receipts.append(settle(self.workspace, self._store, decide, message=message, stage=stage))
        return replace(receipts[-1], earlier=tuple(receipts[:-1]))

    def approve(
        self,
        proposal_id: str,
        only: Collection[int] = (),
        *,
        stage: bool = False,
        override: bool = False,
        message: str | None = None,
    ) -> Receipt:
        """Commits the changes with these numbers, or all that have not been rejected."""
        return self._decide(proposal_id, only, "approved", {"overridden": True} if override else {}, stage, message)

    def reject(self, proposal_id: str, only: Collection[int] = (), reason: str = "") -> Receipt:
        return self._decide(proposal_id, only, "rejected", {"reason": reason} if reason else {}, False)

    def commit_now(self, proposal: Proposal, *, message: str | None = None) -> Receipt:
        """For a person's own act that they have just confirmed, such as a promotion. If it fails, nothing is filed."""

        def decide() -> list[ChangeSource]:
            return [ChangeSource(self.workspace, Ruling.approving(self._checked(proposal, self.workspace.snapshot())))]

        return settle(self.workspace, self._store, decide, message=message)

    def undo(self, commit: str) -> Receipt:
        return self.commit_now(inverse_of(self.workspace, commit))

    def decisions(self, snapshot: Snapshot | None = None) -> list[Decision]:
        """Private rejections, then the committed and staged records, less what was overruled."""
        recorded = decisions(snapshot or self.workspace.snapshot()).values()
        return [*self._store.all_rejected(), *still_standing(recorded)]

    def rejections(self, snapshot: Snapshot | None = None) -> list[Rejection]:
        """Newest first. Text discarded from the work tree is among them."""
        found = [rejection for decision in self.decisions(snapshot) for rejection in rejections_in(decision)]
        with_text = [r for r in found if r.change.before is not None or r.change.after is not None]
        return sorted(with_text, key=lambda rejection: rejection.decided, reverse=True)

    def overwritten(self, snapshot: Snapshot) -> list[Rejection]:
        """Text that a write had to take out of a file, newest first. It can be brought back as a rejection can."""
        return overwritten_text(self.workspace.repository, snapshot)

    def bring_back(self, rejection: Rejection) -> Proposal:
        """Files a rejected or discarded change again. If it no longer fits, it shows as a conflict."""
        snapshot = self.workspace.snapshot()
        proposal = brought_back(snapshot, rejection, self._store.all_rejected())
        refuse_beyond_rights(snapshot, proposal.changes, proposal.rights, proposal.scope)
        return self._store.save(proposal)

    def _checked(self, proposal: Proposal, snapshot: Snapshot) -> Proposal:
        if not proposal.changes:
            raise StudioError("The proposal has no changes.")
        proposal = proposal.with_changes(proposal.changes)
        refuse_beyond_rights(snapshot, proposal.changes, proposal.rights, proposal.scope)
        new = checked_new_paths(self.workspace, snapshot, paths_of(proposal.changes))
        self.workspace.refuse_obstructed(new, {c.path for c in proposal.changes if c.action in ("delete", "rename")})
        snapshot.apply(proposal.changes)
        return _with_agents(proposal, snapshot)

    def _stored(self, problems: list[str]) -> list[Proposal]:
        private = {proposal.id: proposal for proposal in self._store.proposals(problems)}
        merged = private | self._store.shared(problems)
        return sorted(merged.values(), key=lambda proposal: proposal.created, reverse=True)

    def _committed(self, problems: list[str]) -> list[Proposal]:
        return [found.proposal for found in self.ranges.all(problems)]

    def _range(self, review_id: str) -> CommittedRange:
        """The commits are read once, so that the proposal and its source agree."""
        proposal = (found := self.ranges.get(review_id)).proposal
        return CommittedRange(self.workspace, Ruling(proposal, self._store.verdicts(proposal)), found)

    def _is_elsewhere(self, source: CommittedRange) -> bool:
        branch, repository = source.found.branch, self.workspace.repository
        return bool(
            branch and (branch.ref != repository.branch() or source.found.between.work.revision != branch.local)
        )

    def _settle_elsewhere(self, decide: Callable[[], CommittedRange], message: str | None, stage: bool) -> Receipt:
        if stage:
            raise StudioError("Verdicts on another branch cannot be staged here. Commit them instead.")
        return settle_on_its_branch(self.workspace, self._store, decide, message)

    def _outside_of(self, snapshot: Snapshot) -> Outside:
        if not (known := self._outside) or known[0] is not snapshot:
            known = self._outside = (snapshot, find_outside(self.workspace, snapshot, self._store.outside_numbers()))
        return known[1]

    def _rivals_of(self, snapshot: Snapshot, pending: Pending) -> Rivals:
        from studio.checks.rivals import Rivals  # Listing proposals does not wait for the checks.

        if not (known := self._rivals) or known[0] is not snapshot or known[1] is not pending:
            known = self._rivals = (snapshot, pending, Rivals(pending.cards.proposals, self.rejections(snapshot)))
        return known[2]

    def _source(self, proposal: Proposal, snapshot: Snapshot | None = None) -> ChangeSource:
        """With the verdicts given so far. This is the one place that chooses a proposal's source."""
        ruling = Ruling(proposal, self._store.verdicts(proposal))
        if proposal.kind.in_files:
            return UncommittedEdits(self.workspace, ruling, self._outside_of(snapshot or self.workspace.snapshot()))
        if proposal.kind.committed:
            return CommittedRange(self.workspace, ruling, self.ranges.get(proposal.id))
        return (HookVersion if proposal.kind.rides_along else ChangeSource)(self.workspace, ruling)

    def _source_of(self, proposal_id: str) -> ChangeSource:
        """Uncommitted edits are read once, so that the proposal and its source agree."""
        if kind_of(proposal_id).committed:
            return self._range(proposal_id)
        snapshot = self.workspace.snapshot() if kind_of(proposal_id).in_files else None
        return self._source(self.get(proposal_id, snapshot), snapshot)

    def _decide(
        self,
        proposal_id: str,
        only: Collection[int],
        state: Literal["approved", "rejected"],
        more: dict[str, object],
        stage: bool,
        message: str | None = None,
    ) -> Receipt:
        def judged(source: Source) -> Source:
            outside = source.found if isinstance(source, UncommittedEdits) else None
            listing = ShownEditsStore(self._store).binding(outside, bool(only), self.decisions) if outside else None
            proposal = source.proposal
            chosen = listing.changes_under(only, outside) if listing and outside and only else _chosen(proposal, only)

            def verdict(change: Change) -> Verdict:
                was = source.ruling.verdict(change)
                stands = was.state == "rejected" and not only and not more.get("reason")
                return was if stands else was.model_copy(update={"state": state, **more})

            ruling = Ruling(proposal, {change.id: verdict(change) for change in chosen})
            if listing and outside:
                listing.refuse_unseen(ruling, outside)
            if isinstance(source, CommittedRange) and not ruling.decided_ids <= source.found.review.numbers.keys():
                raise StudioError(
                    "It has new commits since you looked. Nothing was decided. Run “inbox” and look again."
                )
            return replace(source, ruling=ruling)

        def decide() -> list[ChangeSource]:
            gather(self.workspace.repository, wait=True)
            source = judged(self._source_of(proposal_id))
            stored = self._stored([]) if source.ruling.approved else ()
            return with_settled(self._with_followed([source]), stored, self._source)

        if kind_of(proposal_id).committed and self._is_elsewhere(self._range(proposal_id)):
            return self._settle_elsewhere(lambda: judged(self._range(proposal_id)), message, stage)
        return settle(self.workspace, self._store, decide, message=message, stage=stage, accept_shown=True)

    def _with_followed(self, sources: list[ChangeSource]) -> list[ChangeSource]:
        """Approving a hook's version commits the approved changes that it is a version of."""
        present = {source.proposal.id for source in sources}
        followed = [item for s in sources if s.ruling.approved for item in s.proposal.follows.items()]
        for proposal_id, change_ids in followed:
            if proposal_id not in present:
                whole = self._source_of(proposal_id)
                verdicts = {key: verdict for key, verdict in whole.ruling.verdicts.items() if key in change_ids}
                sources.append(replace(whole, ruling=Ruling(whole.proposal, verdicts)))
        return sources


def _chosen(proposal: Proposal, only: Collection[int]) -> list[Change]:
    numbers = [change.number for change in proposal.changes]
    if unknown := sorted(set(only) - set(numbers)):
        listed = ", ".join(map(str, numbers[:30]))
        raise StudioError(f"Change {unknown[0]} of {proposal.id} is not pending. Pending are: {listed}.")
    return [change for change in proposal.changes if not only or change.number in only]


def _with_agents(proposal: Proposal, snapshot: Snapshot) -> Proposal:
    owners = (snapshot.owner(path) for change in proposal.changes for path in change.paths)
    names = tuple(dict.fromkeys(owner.name for owner in owners if owner))
    return proposal.model_copy(update={"agents": names or proposal.agents})
