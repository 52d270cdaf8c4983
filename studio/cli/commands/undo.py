"""Propose taking back a commit's knowledge, or returning an agent to an earlier point."""

import argparse

from studio.actions.undoing import return_agent, undo_commit
from studio.cli.arguments import Arguments
from studio.cli.output import Output
from studio.errors import StudioError
from studio.history import History
from studio.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("commit", nargs="?", metavar="COMMIT", help="the commit to take back; its code is left alone")
    what.add_argument("--agent", metavar="NAME", help="the agent to return")
    parser.add_argument("--to", metavar="REVISION", help="with --agent, a commit or a date such as 2026-03-01")


def run(args: Arguments) -> Output:
    if (args.agent is None) != (args.to is None):
        raise StudioError("--agent and --to go together: undo --agent NAME --to REVISION.")
    history = History(args.workspace)
    proposal = undo_commit(history, args.commit) if args.to is None else return_agent(history, args.agent, args.to)
    skipped = [f"{note.label}: {note.text}" for note in proposal.skipped]
    text = (
        f"Filed {proposal.id}, “{proposal.title}”, with {counted(len(proposal.changes), 'change')}.\n"
        f"Nothing changes until it is approved: knowledge-studio approve {proposal.id}"
    )
    data = {"id": proposal.id, "changes": len(proposal.changes), "skipped": skipped}
    return Output(data, text, [f"Skipped: {cause}" for cause in skipped])
