"""File a proposal from a JSON file. It may change only what a model may."""

import argparse
import sys

from studio.actions.waiting import waiting_note
from studio.cli.arguments import Arguments
from studio.cli.output import Output, filed
from studio.review import Inbox
from studio.workspace.records import MAX_PROPOSAL_BYTES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the proposal, or - for standard input")


def run(args: Arguments) -> Output:
    inbox = Inbox(args.workspace)
    if args.file == "-":
        proposal = inbox.propose(sys.stdin.buffer.read(MAX_PROPOSAL_BYTES + 1))
    else:
        with open(args.file, "rb") as file:
            proposal = inbox.propose(file.read(MAX_PROPOSAL_BYTES + 1), args.file)
    return Output(
        {"id": proposal.id}, "" if args.json else f"{filed(proposal)}\n{waiting_note(args.workspace)}".strip()
    )
