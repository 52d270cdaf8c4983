"""What a decision ends besides its own changes: their twins, and edits to the entries that it removes."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from studio.checks.finding import brief
from studio.knowledge.change import Change
from studio.knowledge.entry import Locator
from studio.knowledge.paths import name_of
from studio.review.sources.base import ChangeSource
from studio.review.three_way_apply import on_disk
from studio.review.twins import can_be_settled, twin_key, twins_in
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
    approved = [change for source in result.values() for change in source.ruling.approved]
    going = {change.before for change in approved} | {change.path for change in approved if change.on_file}
    return [_without_the_known(source, going) for source in result.values()]


def _without_the_known(source: ChangeSource, going: set[str | None]) -> ChangeSource:
    """Settles approved lessons that their file has already. `going` is the texts and paths that will not stay."""
    ruling, workspace = source.ruling, source.workspace
    free = {change.id for change in can_be_settled(ruling.proposal)}
    head, known = workspace.at(), {}
    for change in ruling.approved:
        if change.id not in free or change.action != "add" or change.path in going:
            continue
        path = head.locate(change.path)
        if any(entry.text not in going for entry in twins_in(head.document(path), change)):
            file = on_disk(workspace, [path]).file(path)
            if file and twins_in(head.parse(path, file.data), change):
                known[change.id] = Settled(change, f"{name_of(path)} says this already.", ruling.proposal.id)
    return replace(source, ruling=replace(ruling, settled={**ruling.settled, **known})) if known else source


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
