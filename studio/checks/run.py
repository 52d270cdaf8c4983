"""Runs every rule on a snapshot."""

import gc
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from studio.checks.finding import Finding
from studio.checks.kept_results import AgentResult, KeptResults, WatchedSnapshot
from studio.checks.rule import Rule, all_rules
from studio.checks.rules.secret import RULE as SECRETS
from studio.checks.scope import Scope, comparable
from studio.checks.silencing import Silencing
from studio.checks.similar_lessons import Known
from studio.child_process import run_in_process
from studio.jobs import Control
from studio.knowledge.layouts.base import Agent
from studio.text.secrets import redact
from studio.workspace import Snapshot, Workspace
from studio.workspace.marks import all_marks

_WORTH_A_PROCESS = 600  # Documents.
_WORTH_KEEPING = 600  # Fewer are checked again in a second or two.
# They share the history, and are half of the work. Beside the secret rule, their many findings need no redacting.
_AGAINST_THE_CODE = ["missing-file", "vanished-name", "drift", SECRETS.name]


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
    is_large = agents is None and snapshot.revision and len(snapshot.catalogue.documents) >= _WORTH_KEEPING
    kept = KeptResults(workspace, snapshot, [rule.name for rule in active]) if is_large else None
    found = _of_agents(scope, chosen, active, kept, control)
    names = {"", *(agent.name for agent in chosen)}
    last = [rule for rule in active if not rule.compares_lessons]
    found += (_without_secrets(f) for rule in last for f in rule.in_workspace(scope) if f.agent in names)
    found.sort(key=lambda finding: finding.rank)
    if not any(mark.kind == "still_true" for mark in all_marks(snapshot)):
        return Checked(found, [])
    marks = Silencing(snapshot).marks
    return Checked([f for f in found if not marks(f)], [f for f in found if marks(f)])


def _of_agents(
    scope: Scope, agents: Sequence[Agent], rules: list[Rule], kept: KeptResults | None, control: Control
) -> list[Finding]:
    if kept:
        scope.snapshot = WatchedSnapshot(scope.snapshot, scope.consulted)
    comparing = [rule for rule in rules if rule.compares_lessons]
    results: dict[str, AgentResult] = {}
    lessons: dict[str, list[Known]] = {}  # Of the agents that were read.
    for done, agent in enumerate(agents):
        control.check()
        if done % 50 == 0:
            control.progress("Checking", done, len(agents))
        if result := kept and kept.still_good(agent):
            results[agent.id] = result
            continue
        scope.consulted.clear()
        subjects = [scope.subject(agent, info) for info in agent.documents]
        found = [finding for subject in subjects for rule in rules for finding in rule.in_document(scope, subject)]
        found += (finding for rule in rules for finding in rule.in_agent(scope, agent))
        # Findings quote entries, so they are redacted unless the secret rule ran and saw nothing.
        if SECRETS not in rules or any(finding.rule == SECRETS.name for finding in found):
            found = [_without_secrets(finding) for finding in found]
        lessons[agent.id] = [known for subject in subjects for known in comparable(subject)] if comparing else []
        words = [" ".join(known.gist.body_words) for known in lessons[agent.id]] if kept else []
        results[agent.id] = AgentResult(found, kept.versions(scope.consulted) if kept else {}, words)
    scope.forget_answers()
    renewed = set(lessons)
    if comparing and renewed:
        if kept:
            renewed = kept.affected_by({agent: results[agent] for agent in lessons}) & results.keys()
        _compare(scope, agents, comparing, results, lessons, renewed)
    if kept:
        kept.keep({agent: results[agent] for agent in renewed})
    return [finding for result in results.values() for finding in (*result.findings, *result.compared)]


def _compare(
    scope: Scope,
    agents: Sequence[Agent],
    rules: list[Rule],
    results: dict[str, AgentResult],
    lessons: dict[str, list[Known]],
    renewed: set[str],
) -> None:
    """Renews those agents' results, for which their partners must be read too."""
    documents = scope.snapshot.catalogue.documents
    needed = renewed.union(*(results[agent].partners for agent in renewed))
    for agent in (agent for agent in agents if agent.id in needed):
        unread = (known for info in agent.documents for known in comparable(scope.subject(agent, info)))
        scope.known += lessons.get(agent.id, unread)
    for owner in renewed:
        results[owner].compared, results[owner].partners = [], set()
    for finding in (finding for rule in rules for finding in rule.in_workspace(scope)):
        if (owner := documents[finding.path][0].id) in renewed:
            results[owner].compared.append(_without_secrets(finding))
    pairs = [(twins.earlier.entry.path, twins.later.entry.path) for twins in scope.twins]
    for paths in (*pairs, *((copies.first, copies.second) for copies in scope.copies)):
        owners = {documents[path][0].id for path in paths}
        for owner in owners & renewed:
            results[owner].partners |= owners - {owner}


def check_everything(workspace: Workspace, snapshot: Snapshot) -> list[Finding]:
    """On a large workspace, a second process runs the other rules while this one reads the history."""
    if len(snapshot.catalogue.documents) < _WORTH_A_PROCESS or (os.cpu_count() or 1) < 2:
        return check(workspace, snapshot).findings
    theirs = [rule.name for rule in all_rules() if rule.name not in _AGAINST_THE_CODE]
    if snapshot.revision and KeptResults(workspace, snapshot, theirs).are_there:
        # So little is left to do that starting a process would take longer.
        halves = (check(workspace, snapshot, rules=rules) for rules in (_AGAINST_THE_CODE, theirs))
        findings = [finding for half in halves for finding in half.findings]
    else:
        with ThreadPoolExecutor(1) as pool:
            others = pool.submit(run_in_process, Control(), partial(_check_folder, workspace.folder, theirs))
            findings = check(workspace, snapshot, rules=_AGAINST_THE_CODE).findings + others.result()
    return sorted(findings, key=lambda finding: finding.rank)


def _check_folder(folder: Path, rules: list[str], control: Control) -> list[Finding]:
    return check(Workspace(folder), rules=rules, control=control).findings


def _without_secrets(finding: Finding) -> Finding:
    evidence = tuple(each._replace(text=redact(each.text)) for each in finding.evidence)
    return replace(finding, title=redact(finding.title), message=redact(finding.message), evidence=evidence)
