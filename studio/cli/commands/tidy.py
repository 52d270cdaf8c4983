"""Have a model propose merges, corrections and removals for one agent."""

import argparse

from studio.cli.arguments import Arguments, add_model_options, required_model_from
from studio.cli.output import Output, filed
from studio.jobs import Control
from studio.learning.tidy import tidy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--agent", required=True, metavar="NAME", help="whose knowledge to tidy")
    add_model_options(parser)


def run(args: Arguments) -> Output:
    tidied = tidy(args.workspace, args.agent, required_model_from(args), Control())
    skipped = [f"Skipped: {note.label}: {note.text}" for note in tidied.skipped]
    if (proposal := tidied.proposal) is None:
        return Output([], "Nothing usable was proposed." if skipped else "Nothing to tidy.", skipped)
    return Output([{"id": proposal.id}], filed(proposal), skipped)
