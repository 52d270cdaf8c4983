"""The figures with which the Overview and a report begin."""

from dataclasses import dataclass
from typing import Any

from studio.actions.reporting.growth import AgentFigures, figures_of
from studio.actions.reporting.period import Period, ends_of
from studio.actions.reporting.reviewers import ReviewerFigures, reviewers_of
from studio.jobs import Control
from studio.repository.log import shallow_commits
from studio.workspace import Snapshot, Workspace
from studio.workspace.reviewed import Approvals

_SHALLOW = "This is a shallow clone, so what its first commit holds counts as added on that day."


@dataclass(frozen=True)
class PeriodFigures:
    period: Period
    start: Snapshot
    end: Snapshot
    agents: list[AgentFigures]
    reviewers: list[ReviewerFigures]
    problems: list[str]

    def as_json(self) -> dict[str, Any]:
        """These keys are public."""
        return {
            "since": self.period.since and self.period.since.isoformat(),
            "until": self.period.last_day.isoformat(),
            "start_commit": self.start.revision,
            "end_commit": self.end.revision,
            "agents": [
                {
                    "agent": each.agent.name,
                    "id": each.agent.id,
                    "entries": each.entries,
                    "added": each.counts["added"],
                    "edited": each.counts["edited"],
                    "removed": each.counts["removed"],
                    "unreviewed": each.unreviewed,
                    "tokens": each.tokens,
                }
                for each in self.agents
            ],
            "reviewers": [
                {
                    "name": each.name,
                    "approved": len(each.approved),
                    "rejected": len(each.rejected),
                    "unattended": len(each.unattended),
                }
                for each in self.reviewers
            ],
        }


def period_figures(workspace: Workspace, work: Snapshot, period: Period, control: Control) -> PeriodFigures:
    """A review counts whenever it was made, so catching up later mends an earlier period's share."""
    start, end = ends_of(workspace, period, work)
    agents = figures_of(start, end, Approvals(work), control)
    problems = [_SHALLOW] if not start.revision and shallow_commits(workspace.repository) else []
    problems += [problem for each in agents for problem in each.problems]
    return PeriodFigures(period, start, end, agents, reviewers_of(workspace, work, period), problems)
