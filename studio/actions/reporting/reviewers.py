"""Who decided what in a period."""

from dataclasses import dataclass, field
from typing import NamedTuple

from studio.actions.reporting.period import Period
from studio.review import Inbox
from studio.workspace import Snapshot, Workspace, presence
from studio.workspace.pending_marks import is_marking
from studio.workspace.records import DecidedChange, Decision


class GivenVerdict(NamedTuple):
    decision: Decision
    decided: DecidedChange


@dataclass(frozen=True)
class ReviewerFigures:
    name: str
    approved: list[GivenVerdict] = field(default_factory=list)
    rejected: list[GivenVerdict] = field(default_factory=list)

    @property
    def unattended(self) -> list[GivenVerdict]:
        """Those of the approvals that a script made in this name."""
        return [each for each in self.approved if each.decision.via == presence.UNATTENDED]


def reviewers_of(workspace: Workspace, work: Snapshot, period: Period) -> list[ReviewerFigures]:
    """The busiest first, each with their latest verdict first."""
    found: dict[str, ReviewerFigures] = {}
    decisions = {each.id: each for each in Inbox(workspace).decisions(work) if period.holds(each.decided)}
    for decision in sorted(decisions.values(), key=lambda each: each.decided, reverse=True):
        for each in (each for part in decision.proposals for each in part.changes):
            if not (each.repeat_of or is_marking(each.change) or each.change.kind == "spacing"):
                name = decision.reviewer or "Someone"
                own = found.setdefault(name, ReviewerFigures(name))
                (own.rejected if each.verdict == "rejected" else own.approved).append(GivenVerdict(decision, each))
    return sorted(found.values(), key=lambda each: -len(each.approved) - len(each.rejected))
