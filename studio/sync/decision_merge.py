"""A shared proposal that two people decided differently: one decision stands, and the other's effect is taken back."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from studio.errors import StudioError
from studio.knowledge.applying import apply
from studio.knowledge.change import Change, file_change
from studio.knowledge.document import File, Files, InMemory
from studio.knowledge.file_diff import compare
from studio.review.preview import where_of
from studio.sync.choices import Choice, Chooser, Version
from studio.sync.entry_merge import MergeSides
from studio.workspace import Snapshot
from studio.workspace.overruled import upholding
from studio.workspace.records import DecidedChange, DecidedProposal, Proposal, decisions


@dataclass(frozen=True)
class Ruled:
    reviewer: str
    when: datetime
    proposal: Proposal
    decided: DecidedChange
    record: str  # Its path. Empty where the proposal was only deleted, which counts as a rejection.

    @property
    def approves(self) -> bool:
        return self.decided.verdict != "rejected"

    @property
    def version(self) -> Version:
        verdict = {"edited": "Edited and approved"}.get(self.decided.verdict, self.decided.verdict.capitalize())
        reason = f": {self.decided.reason}" if self.decided.reason else ""
        what = f"{verdict} by {self.reviewer or 'someone'}{reason}"
        what = what if self.record else f"Deleted from the team's inbox by {self.reviewer}, without a decision"
        change = self.decided.change
        return Version(what, (change.after if self.approves else change.before) or "")


@dataclass
class Settlement:
    sides: MergeSides
    upheld: list[DecidedProposal] = field(default_factory=list)  # For a record that says which decision stands.
    taken_back: list[tuple[Proposal, Change]] = field(default_factory=list)


def rulings_in(side: Snapshot) -> list[Ruled]:
    """Oldest first."""
    found = [
        Ruled(decision.reviewer, decision.decided, part.proposal, each, path)
        for path, decision in decisions(side).items()
        for part in decision.proposals
        for each in part.changes
    ]
    return sorted(found, key=lambda ruled: ruled.when)


def rulings_since(base: Snapshot, side: Snapshot) -> list[Ruled]:
    return [ruled for ruled in rulings_in(side) if ruled.record not in base.listing]


def settle_decisions(sides: MergeSides, choose: Chooser) -> Settlement:
    mine, theirs = (
        {(r.proposal.id, r.decided.change.id): r for r in rulings_since(sides.base, side)}
        for side in (sides.mine, sides.theirs)
    )
    settlement = Settlement(sides)
    overruled: tuple[list[Ruled], list[Ruled]] = ([], [])
    tied: dict[tuple[str, str], bool] = {}
    for key, own in mine.items():
        other = theirs.get(key)
        if not other or own.proposal.kind.reuses_id or _outcome(sides, own) == _outcome(sides, other):
            continue
        change = own.decided.change
        together = (key[0], change.tie or change.id)
        if together not in tied:
            where = (own.proposal.title, *where_of(sides.mine, change))
            tied[together] = choose(Choice("decision", change.path, where, own.version, other.version)) == "mine"
        winner, loser = (own, other) if tied[together] else (other, own)
        overruled[loser is other].append(loser)
        reason = upholding(winner.reviewer, loser.reviewer, winner.decided.reason)
        upheld = winner.decided.model_copy(update={"reason": reason})
        settlement.upheld.append(DecidedProposal(proposal=winner.proposal, changes=(upheld,)))
    for name, losers in zip(("mine", "theirs"), overruled, strict=True):
        for loser in reversed([loser for loser in losers if loser.approves]):
            side: Snapshot = getattr(settlement.sides, name)
            files, steps = take_back(sides.base, side, loser.decided.change)
            settlement.sides = replace(settlement.sides, **{name: side.with_files(files)})
            settlement.taken_back += [(loser.proposal, replace(s, reasoning="Overruled in a sync.")) for s in steps]
    return settlement


def _outcome(sides: MergeSides, ruled: Ruled) -> tuple[str, str, str | None] | None:
    change = ruled.decided.change
    return (sides.mine.proposal_path(change.destination), change.group, change.after) if ruled.approves else None


def take_back(base: Snapshot, side: Snapshot, change: Change) -> tuple[Files, list[Change]]:
    """As an undo does it: in the draft, if the iteration is sealed. What has been changed again since stays."""
    change = side.as_proposed(change)
    old: Files = {path: base.file(base.locate(path)) for path in change.paths}
    if change.on_file:
        now = {path: side.file(side.locate(path)) for path in change.paths}
        steps = [file_change(path, now[path], old[path]) for path in change.paths if now[path] != old[path]]
    else:
        old = {path: file or File(side.scaffold(path).encode()) for path, file in old.items()}
        try:
            steps = compare(InMemory(old | apply([change], InMemory(old))), InMemory(old), old)
        except StudioError:  # It was approved against text that the common version lacks.
            entries = side.target(change.path).entries
            target = next((e.locator for e in entries if (e.group, e.text) == (change.group, change.after)), None)
            undone = replace(change, before=change.after, after=change.before, target=target)
            steps = [replace(undone, action="edit" if change.before else "remove")] if target else []
    files, conflicts, _ = side.attempt(steps)
    return (files, steps) if not conflicts else ({}, [])
