"""Runs every rule on a snapshot."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from studio.checks.finding import Finding
from studio.checks.rule import all_rules
from studio.checks.scope import Scope, comparable
from studio.checks.secrets import redact
from studio.jobs import Control
from studio.knowledge.layouts.base import Agent
from studio.workspace import Snapshot, Workspace
from studio.workspace.marks import all_marks


@dataclass(frozen=True)
class Checked:
    """Both lists have the most important first."""

    findings: list[Finding]
    silenced: list[Finding]


def check(
    workspace: Workspace,
    snapshot: Snapshot | None = None,
    *,
    agents: Iterable[Agent] | None = None,
    rules: Collection[str] = (),
    control: Control | None = None,
) -> Checked:
    """Checks the work tree unless given another snapshot, and every agent by every rule unless given some."""
    snapshot, control = snapshot or workspace.snapshot(), control or Control()
    chosen = snapshot.agents if agents is None else tuple(agents)
    # The secret rule always runs: what it finds must be kept out of the other findings.
    active = [rule for rule in all_rules() if not rules or rule.name in (*rules, "secret")]
    scope = Scope(snapshot, workspace, history=workspace.is_repository)
    found: list[Finding] = []
    for done, agent in enumerate(chosen):
        control.check()
        if done % 50 == 0:
            control.progress("Checking", done, len(chosen))
        for info in agent.documents:
            subject = scope.subject(agent, info)
            scope.known += comparable(subject)
            found += (finding for rule in active for finding in rule.in_document(scope, subject))
        found += (finding for rule in active for finding in rule.in_agent(scope, agent))
    names = {"", *(agent.name for agent in chosen)}
    found += (finding for rule in active for finding in rule.in_workspace(scope) if finding.agent in names)
    if any(finding.rule == "secret" for finding in found):
        found = [_without_secrets(finding) for finding in found]
    found = sorted((finding for finding in found if not rules or finding.rule in rules), key=lambda each: each.rank)
    marked = {mark.evidence for mark in all_marks(snapshot) if mark.kind == "still_true"}
    if not marked:
        return Checked(found, [])
    return Checked([f for f in found if f.key not in marked], [f for f in found if f.key in marked])


def _without_secrets(finding: Finding) -> Finding:
    evidence = tuple(replace(each, text=redact(each.text)) for each in finding.evidence)
    return replace(finding, title=redact(finding.title), message=redact(finding.message), evidence=evidence)
