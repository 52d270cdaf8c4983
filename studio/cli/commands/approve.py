"""Commit a proposal's changes, or only stage them. Those not named stay pending."""

import argparse

from studio.actions.reviewing import approve
from studio.cli.arguments import Arguments, add_message_argument, add_proposal_arguments
from studio.cli.output import Output, showing_hook_version
from studio.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_proposal_arguments(parser)
    parser.add_argument("--stage", action="store_true", help="stage for your next commit instead of committing")
    parser.add_argument("--override", action="store_true", help="approve a blocked change all the same")
    add_message_argument(parser)


def run(args: Arguments) -> Output:
    with showing_hook_version():
        receipt = approve(
            args.workspace, args.id, args.only, stage=args.stage, override=args.override, message=args.message
        )
    changes = counted(receipt.approved, "change")
    text = f"Committed {changes} as {receipt.commit[:8]}." if receipt.commit else f"Staged {changes}."
    if receipt.branch:
        text += f" That is on {receipt.branch}. To send it: knowledge-studio review {receipt.branch} --send"
    text = f"{text if receipt.approved or not receipt.repeats else ''} {receipt.also_settled}".strip()
    return Output({"commit": receipt.commit}, text, receipt.warnings)
