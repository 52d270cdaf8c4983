"""Commit a proposal's changes, or only stage them. Those not named stay pending."""

import argparse

from studio.cli.arguments import Arguments, add_message_argument, add_proposal_arguments
from studio.cli.output import Output, showing_hook_version
from studio.review import Inbox
from studio.review.iterations import draft_warning
from studio.wording import counted
from studio.workspace.trials import TrialStore


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_proposal_arguments(parser)
    parser.add_argument("--stage", action="store_true", help="stage for your next commit instead of committing")
    parser.add_argument("--override", action="store_true", help="approve a blocked change all the same")
    add_message_argument(parser)


def run(args: Arguments) -> Output:
    workspace = args.workspace
    before = workspace.at()
    with showing_hook_version():
        receipt = Inbox(workspace).approve(
            args.id, args.only, stage=args.stage, override=args.override, message=args.message
        )
    warnings = [*receipt.warnings, *(draft_warning(before, proposal) for proposal in receipt.proposals)]
    approved = [change.id for proposal in receipt.proposals for change in proposal.changes]
    trial = TrialStore(workspace.private).load_for(args.id, approved)
    changes = counted(receipt.approved, "change")
    text = f"Committed {changes} as {receipt.commit[:8]}." if receipt.commit else f"Staged {changes}."
    return Output({"commit": receipt.commit}, text, list(filter(None, [*warnings, trial.warning if trial else ""])))
