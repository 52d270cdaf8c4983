"""Show what awaits review. The id outside stands for knowledge that was edited and not committed."""

import argparse
from collections import defaultdict

from studio.actions.reviewing import Waiting, list_waiting
from studio.cli.arguments import Arguments
from studio.cli.output import Output
from studio.review import ChangeView
from studio.review.preview import budget_notices
from studio.text.invisible import reveal
from studio.workspace.records import Note, Proposal, log_record_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes only the common options."""


def run(args: Arguments) -> Output:
    snapshot = args.workspace.snapshot()
    waiting, problems = list_waiting(args.workspace, snapshot)
    listed = [view for each in waiting for view in each.changes if _is_listed(each, view)]
    budgets = budget_notices(listed)
    said_on: dict[str, list[str]] = defaultdict(list)
    for view, notice in budgets:
        said_on[view.proposed.id].append(notice.message)
    rows, lines = [], []
    for each in waiting:
        proposal, behind = each.proposal, each.draft_warning
        changes = []
        for view in each.changes:
            in_a_draft = snapshot.locate(view.change.path) != view.change.path
            row = _row(proposal, view, [*said_on[view.proposed.id], behind if in_a_draft else ""])
            changes.append(row | {"times_proposed": each.cards.times(proposal, view.proposed)})
        rows.append(_record(proposal, changes))
        if views := [view for view in each.changes if _is_listed(each, view)]:
            lines += [_heading(proposal), *(line for v in views for line in (*_lines(proposal, v), *_repeats(each, v)))]
            lines += [f"  Skipped: {cause}" for cause in _notes(proposal.skipped)]
            lines += [f"  Warning: {behind}", ""] if behind else [""]
    lines += [f"Budget of {view.agent}: {notice.message}" for view, notice in budgets]
    return Output(rows, "\n".join(lines).rstrip("\n") or "Nothing is waiting for review.", problems)


def _record(proposal: Proposal, changes: list[dict[str, object]]) -> dict[str, object]:
    return {
        "id": proposal.id,
        "title": proposal.title,
        "origin": proposal.origin,
        "model": proposal.model or None,
        "evidence": _notes(proposal.evidence),
        "sent": _notes(proposal.sent),
        "branch": proposal.branch or None,
        "changes": changes,
        "skipped": _notes(proposal.skipped),
        "created": None if proposal.kind.in_files else proposal.created.isoformat(),
    }


def _notes(notes: tuple[Note, ...]) -> list[str]:
    return [f"{note.label}: {note.text}" for note in notes]


def _is_listed(waiting: Waiting, view: ChangeView) -> bool:
    return (waiting.proposal.id, view.proposed.id) not in waiting.cards.first_of


def _heading(proposal: Proposal) -> str:
    since = "" if proposal.kind.in_files else f", waiting since {proposal.created.astimezone():%Y-%m-%d %H:%M}"
    branch = f" from {proposal.branch}" if proposal.branch else ""
    return f"{proposal.id}  {proposal.title} ({proposal.origin}){branch}{since}"


def _repeats(waiting: Waiting, view: ChangeView) -> list[str]:
    times = waiting.cards.times(waiting.proposal, view.proposed)
    ids = dict.fromkeys(each.proposal.id for each in waiting.cards.repeats_of(waiting.proposal, view.proposed))
    also = f", also in {', '.join(ids)}. Approving it settles those" if ids else ""
    return [f"     Proposed {times} times{also}."] if times > 1 else []


def _row(proposal: Proposal, view: ChangeView, more_warnings: list[str]) -> dict[str, object]:
    change = view.change
    return {
        "number": change.number,
        "path": change.path,
        "action": change.action,
        "field": change.group,
        "to": change.to,
        "before": change.before,
        "after": change.after,
        "reasoning": change.reasoning,
        "conflict": view.conflict.message if view.conflict else None,
        "current": view.conflict.current if view.conflict else None,
        "warnings": list(filter(None, [*(notice.message for notice in view.warnings), *more_warnings])),
        "blocked": view.blocked,
        "log_record": log_record_of(proposal, change) or None,
    }


def _lines(proposal: Proposal, view: ChangeView) -> list[str]:
    change = view.change
    lines = [f"  {change.number}. {change.action} {' → '.join(change.paths)} {change.group}".rstrip()]
    for sign, text in (("-", change.before), ("+", change.after)):
        shown = reveal(text or "") if change.kind == "spacing" else text  # There, a line end may be all that changes.
        lines += [f"     {sign} {line}" for line in (shown.split("\n") if shown else ())]
    if record := log_record_of(proposal, change):
        lines += ["     The agent's log record goes with it:", *(f"     + {line}" for line in record.split("\n"))]
    remarks = [("Why", change.reasoning), ("Conflict", view.conflict.message if view.conflict else "")]
    remarks += [("Blocked" if notice.blocks else "Warning", notice.message) for notice in view.warnings]
    return lines + [f"     {label}: {' '.join(text.split())}" for label, text in remarks if text]
