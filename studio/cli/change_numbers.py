"""The arguments that name a proposal and some of its changes."""

import argparse


def add_proposal_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a proposal's id, or outside")
    parser.add_argument("--only", type=_numbers, default=(), metavar="1,3", help="just these changes")


def _numbers(text: str) -> tuple[int, ...]:
    try:
        return tuple(int(part) for part in text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of change numbers such as 1,3") from None
