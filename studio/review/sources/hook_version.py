"""What a commit hook made of approved changes. It waits as a proposal that lands only together with them."""

from collections.abc import Sequence
from dataclasses import replace

from studio.errors import StudioError
from studio.knowledge.applying import attempt
from studio.knowledge.change import Change
from studio.knowledge.entry import digest_of
from studio.repository.hooks import HookRewrote
from studio.review.conflicts import conversion_notices
from studio.review.sources.base import ChangeSource, Preview
from studio.review.store import Store
from studio.review.three_way_apply import paths_of
from studio.review.verdicts import Ruling
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Proposal, fingerprint, stamped

_PREFIX = "hook-"
_FORMATTED = "The repository's commit hook writes it this way."
_GENERATED = "The repository's commit hook adds this to the commit."


class HookVersion(ChangeSource):
    def preview(self, snapshot: Snapshot, pending: Sequence[Proposal]) -> Preview:
        """Its changes start from the lessons that are about to be committed."""
        follows, changes, kept = self.proposal.follows, self.ruling.finals, self.ruling.kept
        unwritten = (each for each in pending if not each.kind.in_files)
        followed = [c for each in unwritten for c in each.changes if c.id in follows.get(each.id, ())]
        before = snapshot.with_files(snapshot.attempt(followed)[0])
        notices = self._needing_consent(before, changes) | conversion_notices(self.workspace, snapshot, changes)
        return Preview(before, attempt(kept, before)[0], paths_of(kept), {}, notices, checked=False)


class HookVersionWaits(StudioError):
    def __init__(self, rewrite: HookRewrote, offer: Proposal) -> None:
        super().__init__(f"{rewrite.message} Its version is in the inbox, for you to review.", rewrite.details)
        self.offer = offer


def offer(
    workspace: Workspace, store: Store, rewrite: HookRewrote, rulings: Sequence[Ruling], message: str | None
) -> HookVersionWaits:
    """The verdicts that led here are saved, so that one approval of the hook's version settles them all."""
    approving = [ruling for ruling in rulings if ruling.approved and not ruling.proposal.kind.rides_along]
    for ruling in approving:
        proposal = ruling.proposal
        if not proposal.kind.in_files and not proposal.is_public and not store.proposal(proposal.id):
            store.save(proposal)
        store.set_verdicts(proposal.id, stamped(proposal, ruling.verdicts))
    reasons = {change.after: change.reasoning for ruling in approving for change in ruling.approved}
    accepted = [change for ruling in rulings if ruling.proposal.kind.rides_along for change in ruling.approved]

    def explained(change: Change) -> Change:
        if change.on_file:
            return replace(change, reasoning=_GENERATED)
        return replace(change, reasoning=f"{reasons.get(change.before, '')} {_FORMATTED}".strip(), tie=_PREFIX)

    withdraw_offers(store)
    first = approving[0].proposal
    filed = Proposal(
        id=_id_for(workspace, approving),
        title=f"{first.title} (as the commit hook rewrote it)",
        origin="hook",
        rights="person",
        agents=first.agents,
        follows={ruling.proposal.id: tuple(change.id for change in ruling.approved) for ruling in approving},
        attachments={"message": message} if message else {},
    ).with_changes([*accepted, *map(explained, rewrite.changes)])
    store.save(filed)
    return HookVersionWaits(rewrite, filed)


def with_current_offer(store: Store, sources: list[ChangeSource], *, accept: bool) -> list[ChangeSource]:
    """An offer made for other changes or on another commit is dropped, and the hook is asked afresh.

    With `accept`, approving the same changes again also approves the version that the first attempt showed.
    """
    own = [source for source in sources if not source.proposal.kind.rides_along]
    if not any(source.ruling.approved for source in own):
        if any(source.ruling.approved for source in sources):
            raise StudioError(
                "The commit hook's version lands only with the changes that it rewrote. Approve those too."
            )
        return sources
    workspace = own[0].workspace
    current = _id_for(workspace, [source.ruling for source in own])
    decided = [source for source in sources if source.proposal.id == current]
    if accept and not decided and (waiting := store.proposal(current)):
        given = {key: verdict for key, verdict in store.verdicts(waiting).items() if verdict.state}
        decided = [HookVersion(workspace, Ruling(waiting, {**Ruling.approving(waiting).verdicts, **given}))]
    return [*own, *decided]


def withdraw_offers(store: Store) -> None:
    for file in store.proposal_file(_PREFIX).parent.glob(f"{_PREFIX}*.json"):
        if (found := store.proposal(file.stem)) and found.follows:
            store.set_verdicts(found.id, dict.fromkeys(change.id for change in found.changes))
            store.write({file: None})


def _id_for(workspace: Workspace, rulings: Sequence[Ruling]) -> str:
    approved = sorted(fingerprint(change) for ruling in rulings for change in ruling.approved)
    return _PREFIX + digest_of(repr((workspace.repository.commit_id(), approved)))[:12]
