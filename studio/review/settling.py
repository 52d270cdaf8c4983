"""What a decision ends besides its own changes: their twins, and edits to the entries that it removes."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from studio.checks.finding import brief
from studio.knowledge.change import Change
from studio.knowledge.entry import Locator
from studio.review.sources.base import ChangeSource
from studio.review.twins import can_be_settled, twin_key
from studio.review.verdicts import Ruling, Settled
from studio.workspace.records import Proposal, Verdict


def with_settled(
    sources: Sequence[ChangeSource],
    stored: Sequence[Proposal],
    source_of: Callable[[Proposal], ChangeSource],
    *,
    by_card: bool = False,
) -> list[ChangeSource]:
    """With `by_card`, each verdict was given on a card that stood for its twins, so a rejection ends them too."""
    decided = _Decided([source.ruling for source in sources if not source.proposal.kind.rides_along], by_card)
    result = {source.proposal.id: source for source in sources}
    for proposal in stored if decided.by_key or decided.removed else ():
        source = result.get(proposal.id)
        ruling, changes = source.ruling if source else Ruling(proposal, {}), can_be_settled(proposal)
        if not any(decided.settles(proposal, ruling.final(change), Verdict()) for change in changes):
            continue
        saved = source_of(proposal)
        given = Ruling(proposal, {**saved.ruling.verdicts, **ruling.verdicts})
        found = {c.id: decided.settles(proposal, given.final(c), given.verdict(c)) for c in changes}
        if settled := {change_id: each for change_id, each in found.items() if each}:
            result[proposal.id] = replace(saved, ruling=replace(ruling, settled=settled))
    return list(result.values())


class _Decided:
    def __init__(self, rulings: Sequence[Ruling], by_card: bool) -> None:
        self.by_key: dict[Hashable, tuple[Proposal, str]] = {}
        self.removed: dict[Locator | None, Proposal] = {}
        # What cannot be settled will land whatever else does, so it goes first.
        for ruling in sorted(rulings, key=lambda each: bool(can_be_settled(each.proposal))):
            for change in ruling.approved:
                self._note(change, ruling.proposal, "approved")
                if change.action == "remove":
                    self.removed.setdefault(change.target, ruling.proposal)
        for ruling in rulings:
            for change in ruling.proposal.changes:
                if ruling.verdict(change).state == "approved":
                    self._note(change, ruling.proposal, "reworded")
        for ruling in rulings if by_card else ():
            for change in can_be_settled(ruling.proposal):
                if ruling.verdict(change).state == "rejected":
                    self._note(change, ruling.proposal, "rejected")

    def _note(self, change: Change, proposal: Proposal, outcome: str) -> None:
        if key := twin_key(change):
            self.by_key.setdefault(key, (proposal, outcome))

    def settles(self, proposal: Proposal, change: Change, verdict: Verdict) -> Settled | None:
        """A reviewer's own rejection stands, and so does wording that they are still typing."""
        if verdict.state == "rejected" or verdict.draft is not None:
            return None
        remover = self.removed.get(change.target) if change.action == "edit" else None
        if remover and remover.id != proposal.id:
            return Settled(change, f"The entry that it rewords was removed by “{brief(remover.title, 60)}”.")
        first, outcome = self.by_key.get(twin_key(change), (proposal, ""))
        if first.id == proposal.id or (verdict.state and outcome != "approved"):
            return None
        done = "rejected" if outcome == "rejected" else "approved"
        return Settled(change, f"It repeats a change that was {done} in “{brief(first.title, 60)}”.", first.id)
