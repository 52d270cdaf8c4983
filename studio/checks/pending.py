"""Warnings on changes that wait in the inbox. Only the agents that a proposal touches are read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache

from studio.checks.finding import Finding, Notice
from studio.checks.generated import generated_notices
from studio.checks.guards import blocking_notices, written_by
from studio.checks.hidden import find_hidden
from studio.checks.repeats import repeats
from studio.checks.rivals import Rivals
from studio.checks.rule import all_rules
from studio.checks.rules.hidden_text import describe
from studio.checks.scope import Scope
from studio.knowledge.change import Change
from studio.knowledge.paths import name_of
from studio.text.secrets import redact
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Proposal

Noticed = Iterator[tuple[Change, Notice]]
# These read the change's own text, so that they speak even when it cannot be applied.
_FROM_THE_TEXT = ("secret", "hidden-text")
_TRIFLE = 200  # Characters. Rewording the only entry of a tiny file is no collapse.


def notices(
    snapshot: Snapshot, proposal: Proposal, rivals: Rivals, workspace: Workspace | None = None
) -> dict[str, tuple[Notice, ...]]:
    """By change id. `snapshot` is the workspace before the proposal; `workspace` tells which files git ignores."""
    changes, before = proposal.changes, _scope_of(snapshot, workspace)
    found = {change.id: [*blocking_notices(change), *_hidden(change)] for change in changes}
    for change, notice in (
        *_collapses(snapshot, changes),
        *generated_notices(snapshot, changes),
        *repeats(before, proposal, rivals),
        *_new_findings(before, changes),
    ):
        found[change.id].append(replace(notice, message=redact(notice.message), match=redact(notice.match)))
    for change, notice in _there_already(snapshot, changes):
        if all(other.rule != notice.rule for other in found[change.id]):
            found[change.id].append(notice)
    return {change_id: tuple(dict.fromkeys(each)) for change_id, each in found.items()}


@lru_cache(maxsize=2)
def _scope_of(snapshot: Snapshot, workspace: Workspace | None) -> Scope:
    return Scope(snapshot, workspace)


def _there_already(snapshot: Snapshot, changes: Sequence[Change]) -> Noticed:
    """Exact repeats, however short. The duplicate rule leaves those alone, as a few words often recur by chance."""
    present = cache(lambda path: {(e.group, e.text) for e in snapshot.document(snapshot.locate(path)).entries})
    going = {(change.path, change.before) for change in changes}
    for change in changes:
        is_new = change.action == "add" and (change.path, change.after) not in going
        if is_new and (change.group, change.after) in present(change.path):
            yield change, Notice("duplicate", f"{name_of(change.path)} already says exactly this.")


def _hidden(change: Change) -> list[Notice]:
    before, after = change.before or "", written_by(change)
    old = [before[each.start : each.end] for each in find_hidden(before)]
    new = []
    for each in find_hidden(after):
        if after[each.start : each.end] in old:
            old.remove(after[each.start : each.end])
        else:
            new.append(each.description)
    return [Notice("hidden-text", redact(describe(list(dict.fromkeys(new)))))] if new else []


def _collapses(snapshot: Snapshot, changes: Sequence[Change]) -> Noticed:
    shrinking: dict[str, list[Change]] = defaultdict(list)
    for change in changes:
        if change.action in ("remove", "edit", "replace", "delete") and _lost(change) >= 0:
            shrinking[change.path].append(change)
    for path, steps in shrinking.items():
        located = snapshot.locate(path)
        if snapshot.is_link(located):
            continue
        document = snapshot.document(located)
        removed, total = sum(change.action == "remove" for change in steps), len(document.entries)
        lost = sum(map(_lost, steps))
        if removed > 1 and 2 * removed > total:
            message = f"This proposal removes {removed} of the {total} entries in {name_of(path)}."
        elif any(change.action == "delete" for change in steps):
            message = f"This proposal deletes {name_of(path)}."
        elif lost > _TRIFLE and 2 * lost > len(document.text):
            message = f"This proposal removes most of the text in {name_of(path)}."
        else:
            continue
        for change in steps:
            if change.action != "edit" or 4 * _lost(change) > len(change.before or ""):
                yield change, Notice("collapse", message)


def _lost(change: Change) -> int:
    return len(change.before or "") - len(change.after or "")


def _new_findings(before: Scope, changes: Sequence[Change]) -> Noticed:
    """Runs the rules before and after, and lays what is new at the door of the changes that brought it."""
    files, conflicts, routed = before.snapshot.attempt(changes)
    after = Scope(before.snapshot.with_files(files), before.workspace)
    failed = {conflict.change.id for conflict in conflicts}
    by_path: dict[str, list[Change]] = defaultdict(list)
    for change in routed:
        if change.id not in failed and after.snapshot.info(change.destination):
            by_path[change.destination].append(change)
    by_agent: dict[str, list[Change]] = defaultdict(list)
    for path, steps in by_path.items():
        yield from _in_document(before, after, path, steps)
        by_agent[after.snapshot.catalogue.documents[path][0].id] += steps
    for agent in (agent for agent in after.snapshot.agents if agent.id in by_agent):
        for finding in (finding for rule in all_rules() for finding in rule.in_agent(after, agent)):
            yield from ((change, _notice(finding)) for change in _growing(by_agent[agent.id]))


def _in_document(before: Scope, after: Scope, path: str, steps: list[Change]) -> Noticed:
    old_path = path if path in before.snapshot.listing else before.snapshot.locate(after.snapshot.proposal_path(path))
    whole = [change for change in steps if change.on_file or change.kind == "gap"]
    old = _findings(before, old_path, None if whole else {change.before or "" for change in steps})
    had = {(finding.rule, finding.basis, text) for finding, text in old}
    had_anywhere = {(rule, basis) for rule, basis, _ in had}
    by_text: dict[str, list[Change]] = defaultdict(list)
    for change in steps:
        by_text[(change.after or "").strip()].append(change)
    for finding, text in _findings(after, path, None if whole else set(by_text)):
        key = (finding.rule, finding.basis)
        if finding.rule == "over-budget":
            causes = _growing(steps)
        elif finding.rule == "never-loaded":
            continue
        elif text in by_text:
            causes = [change for change in by_text[text] if (*key, (change.before or "").strip()) not in had]
        else:
            causes = [] if key in had_anywhere else whole or steps
        yield from ((change, _notice(finding)) for change in causes)
    # Its findings each stand for many entries, and here every entry needs its own.
    for entry in after.snapshot.document(path).entries:
        for change in by_text.get(entry.text.strip(), ()):
            arrives = change.action in ("add", "move") and (entry.group == change.group or entry.kind == "section")
            if arrives and (reason := after.snapshot.never_loaded(entry)):
                verb = "may not" if after.snapshot.is_assumed(entry) else "will not"
                yield change, Notice("never-loaded", f"The agent {verb} be given this. {reason}")


def _findings(scope: Scope, path: str, texts: Iterable[str] | None) -> list[tuple[Finding, str]]:
    """On one document and those of its entries that hold one of `texts`, each with its entry's text."""
    if path not in scope.snapshot.catalogue.documents:
        return []
    entries = scope.snapshot.document(path).entries
    if texts is not None:
        wanted = {text.strip() for text in texts} - {""}
        entries = tuple(e for e in entries if e.text.strip() in wanted or (e.kind == "file" and wanted))
    subject = scope.subject(*scope.snapshot.catalogue.documents[path], entries)
    text_of = {entry.locator: entry.text.strip() for entry in entries}
    return [
        (finding, text_of.get(finding.locator, "\0") if finding.locator else "\0")
        for rule in all_rules()
        if rule.name not in _FROM_THE_TEXT
        for finding in rule.in_document(scope, subject)
    ]


def _growing(changes: list[Change]) -> list[Change]:
    """Those that add lines, unless the rest take more away, as a merge does."""
    if sum(map(_lost, changes)) >= 0 and not any(change.to for change in changes):
        return []
    return [c for c in changes if c.action in ("add", "create") or (c.action == "move" and c.to) or -_lost(c) > _TRIFLE]


def _notice(finding: Finding) -> Notice:
    lead = f"With this, {name_of(finding.path)} has " if finding.message[0].isdigit() else ""
    return Notice(
        finding.rule, lead + finding.message, is_advice=(finding.rule, finding.severity) == ("format", "hint")
    )
