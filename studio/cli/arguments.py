"""The arguments that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from studio.cli.output import tell
from studio.workspace import Workspace

if TYPE_CHECKING:
    from studio.llm import Model


class Arguments(Namespace):
    workspace_folder: Path

    @cached_property
    def workspace(self) -> Workspace:
        """Whatever a command writes through it is followed up afterwards."""
        return Workspace(self.workspace_folder, warn=tell)


def add_proposal_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a proposal's id, or outside")
    parser.add_argument("--only", type=_numbers, default=(), metavar="1,3", help="just these changes")


def _numbers(text: str) -> tuple[int, ...]:
    try:
        return tuple(int(part) for part in text.split(","))
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a list of change numbers such as 1,3") from None


def add_message_argument(parser: ArgumentParser) -> None:
    parser.add_argument("-m", "--message", type=_message, metavar="TEXT", help="the commit's message")


def _message(text: str) -> str:
    if not text.strip():
        raise ArgumentTypeError("the message is empty")
    return text


def add_model_options(parser: ArgumentParser) -> None:
    options = parser.add_argument_group("model", "Each defaults to your settings.")
    options.add_argument(
        "--provider", choices=["openai", "anthropic", "compatible", "claude", "codex", "none"], help="who serves it"
    )
    options.add_argument("--model", default="", help="the model's name")
    options.add_argument("--base-url", default="", metavar="URL", help="the server's address")


def model_from(args: Namespace) -> "Model | None":
    from studio.llm import ModelChoice, open_model

    if args.model and not args.provider:  # That is a mistake, not a wish to go without a model.
        return required_model_from(args)
    return open_model(ModelChoice.from_settings(args.provider, args.model, args.base_url))


def required_model_from(args: Namespace) -> "Model":
    from studio.llm import ModelChoice, require_model

    return require_model(ModelChoice.from_settings(args.provider, args.model, args.base_url))
