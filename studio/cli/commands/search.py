"""Find the entries that hold every word, best first."""

import argparse

from studio.actions.listing import entry_row, search_entries
from studio.cli.arguments import Arguments
from studio.cli.output import Output
from studio.knowledge.search import excerpt


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", nargs="+", help='words or parts of words; "quotes" keep them together')
    parser.add_argument("--agent", metavar="NAME", help="only this agent's entries")


def run(args: Arguments) -> Output:
    query = " ".join(args.text)
    found, warnings = search_entries(args.workspace.snapshot(), query, args.agent or None)
    lines = (f"{e.path}:{e.line}: {e.title[:100]}\n    {excerpt(e.text, query)}" for _, e in found)
    text = "" if args.json else "\n".join(lines) or "No entry matches."
    return Output([entry_row(*each) for each in found], text, warnings)
