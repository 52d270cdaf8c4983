"""Checking knowledge, which needs nothing of the inbox or the write path."""

from collections.abc import Sequence

from studio.actions.observing import observe_again
from studio.checks.finding import Finding
from studio.checks.run import check, check_everything
from studio.workspace import Workspace


def findings_of(workspace: Workspace, agent: str | None = None, rules: Sequence[str] = ()) -> Sequence[Finding]:
    snapshot = workspace.snapshot().answering_to(agent)
    agents = [snapshot.agent(agent)] if agent else snapshot.agents
    if (not rules or "never-loaded" in rules) and observe_again(workspace, agents):
        snapshot = workspace.snapshot().answering_to(agent)
    if not agent and not rules:
        return check_everything(workspace, snapshot)
    return check(workspace, snapshot, agents=[snapshot.agent(agent)] if agent else None, rules=rules).findings
