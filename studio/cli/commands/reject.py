"""Reject a proposal's changes and remember why."""

import argparse

from studio.cli.arguments import Arguments, add_proposal_arguments
from studio.cli.output import Output
from studio.review import Inbox
from studio.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_proposal_arguments(parser)
    parser.add_argument("--reason", default="", metavar="TEXT", help="later learning jobs are told this")


def run(args: Arguments) -> Output:
    receipt = Inbox(args.workspace).reject(args.id, args.only, args.reason)
    where = f" on {receipt.branch}" if receipt.branch else ""
    text = f"Rejected {counted(receipt.rejected, 'change')}{where}."
    return Output({"rejected": receipt.rejected}, text, receipt.warnings)
