"""What the commands that commit have in common."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

from studio.errors import StudioError
from studio.review.hook_version import HookVersionWaits


def add_message_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-m", "--message", type=_message, metavar="TEXT", help="the commit's message")


def _message(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("the message is empty")
    return text


@contextmanager
def showing_hook_version() -> Iterator[None]:
    """It is printed whole, since approving the same changes again accepts it."""
    try:
        yield
    except HookVersionWaits as waiting:
        lines = [waiting.message]
        for change in waiting.offer.changes:
            lines.append(f"  {change.number}. {change.action} {change.path}")
            for sign, text in (("-", change.before), ("+", change.after)):
                lines += [f"     {sign} {line}" for line in (text.removesuffix("\n").split("\n") if text else ())]
        lines.append(f"To commit your changes in this form: knowledge-studio approve {waiting.offer.id}")
        raise StudioError("\n".join(lines), waiting.details) from None
