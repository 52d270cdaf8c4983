"""Put a proposal in the team's inbox, or comment on one that is there. The next sync sends it."""

import argparse

from studio.actions.sharing import comment, share
from studio.cli.arguments import Arguments, add_message_argument
from studio.cli.output import Output
from studio.review import Inbox


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the proposal, as inbox lists it")
    parser.add_argument("--comment", metavar="TEXT", help="a comment for the team, on a shared proposal too")
    add_message_argument(parser)


def run(args: Arguments) -> Output:
    workspace, proposal_id, commit = args.workspace, args.id, None
    is_new = not args.comment or Inbox(workspace).get(proposal_id).rights != "shared"
    if is_new:
        shared = share(workspace, proposal_id, args.message)
        proposal_id, commit = shared.id, shared.commit
    if args.comment:
        commit = comment(workspace, proposal_id, args.comment, args.message)
    text = f"{'Shared' if is_new else 'Commented on'} {proposal_id}. The team sees it after the next sync."
    return Output({"commit": commit, "id": proposal_id}, text)
