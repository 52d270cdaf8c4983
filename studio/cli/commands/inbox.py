"""Show what awaits review. The id outside stands for knowledge that was edited and not committed."""

import argparse

from studio.actions.reviewing import list_waiting
from studio.cli.arguments import Arguments
from studio.cli.output import Output
from studio.review import ChangeView
from studio.text.invisible import reveal
from studio.workspace.records import Proposal, log_record_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes only the common options."""


def run(args: Arguments) -> Output:
    snapshot = args.workspace.snapshot()
    waiting, problems = list_waiting(args.workspace, snapshot)
    rows, lines = [], []
    for proposal, views, behind in waiting:
        about = {"id": proposal.id, "title": proposal.title, "origin": proposal.origin, "model": proposal.model or None}
        skipped = [f"{note.label}: {note.text}" for note in proposal.skipped]
        changes = [
            _row(proposal, view, behind if snapshot.locate(view.change.path) != view.change.path else "")
            for view in views
        ]
        rows.append(about | {"branch": proposal.branch or None, "changes": changes, "skipped": skipped})
        lines += [
            f"{proposal.id}  {proposal.title} ({proposal.origin})" + f" from {proposal.branch}" * bool(proposal.branch),
            *(line for v in views for line in _lines(proposal, v)),
        ]
        lines += [*(f"  Skipped: {cause}" for cause in skipped), *([f"  Warning: {behind}"] if behind else []), ""]
    return Output(rows, "\n".join(lines).rstrip("\n") or "Nothing is waiting for review.", problems)


def _row(proposal: Proposal, view: ChangeView, draft_is_behind: str) -> dict[str, object]:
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
        "warnings": list(filter(None, [*(notice.message for notice in view.notices), draft_is_behind])),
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
    remarks += [("Blocked" if notice.blocks else "Warning", notice.message) for notice in view.notices]
    return lines + [f"     {label}: {' '.join(text.split())}" for label, text in remarks if text]
