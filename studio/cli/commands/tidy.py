"""Have a model propose merges, corrections and removals for one agent."""

import argparse

from studio.cli.arguments import Arguments, required_model_from
from studio.cli.long_jobs import add_job_options, announced, estimated, exit_code
from studio.cli.output import Output, filed
from studio.learning.tidy import Tidying


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--agent", required=True, metavar="NAME", help="whose knowledge to tidy")
    parser.add_argument("--to-budget", action="store_true", help="also shorten and prune towards its budget")
    add_job_options(parser)


def run(args: Arguments) -> Output:
    model, snapshot = None if args.estimate else required_model_from(args), args.workspace.snapshot()
    job = Tidying(args.workspace, snapshot, snapshot.agent(args.agent), to_budget=args.to_budget)
    if model is None:
        return estimated(job.estimate())
    tidied = job.run(model, announced(job.estimate()), args.max_tokens)
    account, proposal = tidied.account, tidied.proposal
    skipped = [f"Skipped: {note.label}: {note.text}" for note in tidied.skipped]
    nothing = (
        "Nothing usable was proposed." if skipped else "No change so far." if account.stopped else "Nothing to tidy."
    )
    lines = [filed(proposal) if proposal else nothing, account.in_words, tidied.in_words]
    warnings = [*skipped, account.in_words * args.json]
    return Output(
        [{"id": proposal.id}] if proposal else [], "\n".join(filter(None, lines)), warnings, exit_code(account)
    )
