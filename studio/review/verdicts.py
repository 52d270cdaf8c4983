"""What a reviewer decided about one proposal, and the record of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.knowledge.file_diff import with_dependents, with_needs
from studio.workspace.records import DecidedChange, DecidedProposal, Proposal, Verdict

_NO_VERDICT = Verdict()


@dataclass(frozen=True)
class Settled:
    """A change that another decision ended. It does not land."""

    change: Change  # In the reviewer's wording.
    reason: str
    repeat_of: str = ""  # The proposal that holds its twin.


@dataclass(frozen=True)
class Ruling:
    proposal: Proposal
    verdicts: Mapping[str, Verdict]
    settled: Mapping[str, Settled] = field(default_factory=dict)  # By change id. They overrule the verdicts.

    @classmethod
    def approving(cls, proposal: Proposal, *, overridden: bool = False) -> "Ruling":
        return cls(proposal, {c.id: Verdict(state="approved", overridden=overridden) for c in proposal.changes})

    def verdict(self, change: Change) -> Verdict:
        return _NO_VERDICT if change.id in self.settled else self.verdicts.get(change.id, _NO_VERDICT)

    def final(self, change: Change) -> Change:
        amended = self.verdict(change).amended
        return replace(amended, id=change.id, number=change.number) if amended else change

    @cached_property
    def finals(self) -> list[Change]:
        return [self.final(change) for change in self.proposal.changes]

    @property
    def kept(self) -> list[Change]:
        return [change for change in self.finals if self.verdict(change).state != "rejected"]

    @cached_property
    def rejected(self) -> list[Change]:
        named = [change for change in self.proposal.changes if self.verdict(change).state == "rejected"]
        return with_dependents(named, self.proposal.changes)

    @cached_property
    def approved(self) -> list[Change]:
        """In the reviewer's wording, with those that they cannot land without."""
        named = [change for change in self.proposal.changes if self.verdict(change).state == "approved"]
        needed = with_needs(named, self.proposal.changes)
        rejected = {change.id for change in self.rejected}
        if clash := next((change for change in needed if change.id in rejected), None):
            raise StudioError(
                f"Change {clash.number} of “{self.proposal.title}” belongs together with another, "
                "and one is approved while the other is rejected. Give them the same verdict."
            )
        return [self.final(change) for change in needed]

    @property
    def decided_ids(self) -> set[str]:
        return {change.id for change in (*self.approved, *self.rejected)} | self.settled.keys()

    def remaining(self) -> Proposal:
        decided = self.decided_ids
        return self.proposal.model_copy(
            update={"changes": tuple(c for c in self.proposal.changes if c.id not in decided)}
        )

    def record(self, written: Mapping[str, Change] | None = None) -> DecidedProposal:
        """`written` gives, by id, the approved changes with the paths that they landed in."""
        proposed = {change.id: change.after for change in self.proposal.changes}
        decided = []
        for change in self.approved:
            verdict = self.verdict(change)
            decided.append(
                DecidedChange(
                    change=(written or {}).get(change.id, change),
                    verdict="edited" if verdict.amended else "approved",
                    reason=verdict.reason,
                    proposed=proposed[change.id] if proposed[change.id] != change.after else None,
                    overridden=verdict.overridden,
                )
            )
        decided += [DecidedChange(change=c, verdict="rejected", reason=self.verdict(c).reason) for c in self.rejected]
        decided += [
            DecidedChange(change=each.change, verdict="rejected", reason=each.reason, repeat_of=each.repeat_of)
            for each in self.settled.values()
        ]
        bare = self.proposal.model_copy(update={"changes": (), "attachments": {}})
        return DecidedProposal(proposal=bare, changes=tuple(sorted(decided, key=lambda each: each.change.number)))
