"""What the commands with many model calls share: the cost beforehand, the cap, and the account afterwards."""

from argparse import ArgumentParser, ArgumentTypeError

from studio.cli.arguments import add_model_options
from studio.cli.output import Output, tell
from studio.jobs import Control, Progress
from studio.learning.batches import Estimate, JobAccount


def add_job_options(parser: ArgumentParser) -> None:
    parser.add_argument("--max-tokens", type=_cap, default=0, metavar="N", help="stop before using more than this")
    parser.add_argument("--estimate", action="store_true", help="only say what it would use")
    add_model_options(parser)


def _cap(text: str) -> int:
    digits = text.replace(",", "").replace("_", "")
    if not digits.isdecimal() or not int(digits):
        raise ArgumentTypeError(f"{text!r} is not a number of tokens such as 200000")
    return int(digits)


def estimated(estimate: Estimate) -> Output:
    keys = ("lessons", "calls", "tokens", "most_calls", "most_tokens")
    return Output({key: getattr(estimate, key) for key in keys}, estimate.in_words)


def exit_code(account: JobAccount) -> int:
    return {"failure": 1, "cancelled": 130}.get(account.cause, 0)


def announced(estimate: Estimate) -> Control:
    """Says what to expect, and then how far the job is."""

    def show(progress: Progress) -> None:
        if progress.done and progress.text.endswith("examined"):
            tell(progress.text)

    if estimate.lessons:
        tell(estimate.in_words)
    return Control(show)
