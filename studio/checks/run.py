"""Runs every rule on a snapshot."""

import gc
import os
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from studio.checks.finding import Finding
from studio.checks.rule import all_rules
from studio.checks.scope import Scope, comparable
from studio.child_process import run_in_process
from studio.jobs import Control
from studio.knowledge.layouts.base import Agent
from studio.text.secrets import redact
from studio.workspace import Snapshot, Workspace
from studio.workspace.marks import all_marks

_WORTH_A_PROCESS = 600  # Documents.


@dataclass(frozen=True)
class Checked:
    """Both lists have the most important first."""

    findings: list[Finding]
    silenced: list[Finding]


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A check makes millions of objects and no cycles, so the collector would walk them again and again in vain."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collecting()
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
    active = [rule for rule in all_rules() if not rules or rule.name in rules]
    scope = Scope(snapshot, workspace, history=workspace.is_repository)
    comparing = any(rule.compares_lessons for rule in active)
    found: list[Finding] = []
    for done, agent in enumerate(chosen):
        control.check()
        if done % 50 == 0:
            control.progress("Checking", done, len(chosen))
        for info in agent.documents:
            subject = scope.subject(agent, info)
            scope.known += comparable(subject) if comparing else ()
            found += (finding for rule in active for finding in rule.in_document(scope, subject))
        found += (finding for rule in active for finding in rule.in_agent(scope, agent))
    scope.forget_answers()
    names = {"", *(agent.name for agent in chosen)}
    found += (finding for rule in active for finding in rule.in_workspace(scope) if finding.agent in names)
    # Findings quote entries, so they are redacted unless the secret rule ran and saw nothing.
    if (rules and "secret" not in rules) or any(finding.rule == "secret" for finding in found):
        found = [_without_secrets(finding) for finding in found]
    found.sort(key=lambda finding: finding.rank)
    marked = {mark.evidence for mark in all_marks(snapshot) if mark.kind == "still_true"}
    if not marked:
        return Checked(found, [])
    return Checked([f for f in found if f.key not in marked], [f for f in found if f.key in marked])


def check_everything(workspace: Workspace, snapshot: Snapshot) -> list[Finding]:
    """On a large workspace, a second process compares the lessons while this one reads the history."""
    if len(snapshot.catalogue.documents) < _WORTH_A_PROCESS or (os.cpu_count() or 1) < 2:
        return check(workspace, snapshot).findings
    theirs, ours = ([rule.name for rule in all_rules() if rule.compares_lessons is side] for side in (True, False))
    with ThreadPoolExecutor(1) as pool:
        compared = pool.submit(run_in_process, Control(), partial(_check_folder, workspace.folder, theirs))
        findings = check(workspace, snapshot, rules=ours).findings + compared.result()
    return sorted(findings, key=lambda finding: finding.rank)


def _check_folder(folder: Path, rules: list[str], control: Control) -> list[Finding]:
    return check(Workspace(folder), rules=rules, control=control).findings


def _without_secrets(finding: Finding) -> Finding:
    evidence = tuple(replace(each, text=redact(each.text)) for each in finding.evidence)
    return replace(finding, title=redact(finding.title), message=redact(finding.message), evidence=evidence)
