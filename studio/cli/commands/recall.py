"""Print the committed lessons that fit a task, best first."""

import argparse
from dataclasses import asdict

from studio.actions.recalling import recall
from studio.cli.arguments import Arguments
from studio.cli.output import Output
from studio.serving.choosing import LIMIT, TOKENS, RecallRequest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", nargs="+", help="what is to be done, in any words")
    parser.add_argument("--agent", default="", metavar="NAME", help="only this agent's lessons")
    parser.add_argument("--file", action="append", default=[], metavar="PATH", help="a file in hand; may be repeated")
    parser.add_argument("--limit", type=int, default=LIMIT, metavar="N", help=f"at most N lessons (default {LIMIT})")
    parser.add_argument("--tokens", type=int, default=TOKENS, metavar="N", help=f"at most N tokens (default {TOKENS})")


def run(args: Arguments) -> Output:
    lessons = recall(args.workspace, RecallRequest(" ".join(args.task), args.file, args.agent, args.limit, args.tokens))
    text = "\n\n".join(lesson.for_an_agent for lesson in lessons) or "No lesson fits."
    return Output([asdict(lesson) for lesson in lessons], text)
