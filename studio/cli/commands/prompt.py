"""Print what an agent is given."""

import argparse
import sys
from dataclasses import asdict

from studio.api import build_prompt
from studio.cli.arguments import Arguments
from studio.cli.output import Output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help="its name or folder")
    parser.add_argument("--task", default="", metavar="TEXT", help="the task, which picks a specialist's principles")
    parser.add_argument("--design", default="", metavar="FILE", help="a decision record to add as design context")


def run(args: Arguments) -> Output:
    prompt = build_prompt(args.workspace_folder, args.agent, task=args.task, design=args.design)
    # A pipe gets the prompt byte for byte.
    return Output(asdict(prompt), prompt.text, exact=not sys.stdout.isatty())
