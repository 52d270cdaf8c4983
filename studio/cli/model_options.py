"""The options shared by every command that uses a model."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from studio.llm import Model, ModelChoice


def add_model_options(parser: ArgumentParser) -> None:
    options = parser.add_argument_group("model", "Each defaults to your settings.")
    options.add_argument("--provider", choices=["openai", "anthropic", "compatible", "none"], help="who serves it")
    options.add_argument("--model", default="", help="the model's name")
    options.add_argument("--base-url", default="", metavar="URL", help="the server's address")


def model_from(args: Namespace) -> "Model | None":
    from studio.llm import open_model

    # Naming a model without a provider is a mistake, not a wish to go without one.
    return required_model_from(args) if args.model and not args.provider else open_model(_choice(args))


def required_model_from(args: Namespace) -> "Model":
    from studio.llm import require_model

    return require_model(_choice(args))


def _choice(args: Namespace) -> "ModelChoice":
    from studio.llm import ModelChoice

    return ModelChoice.from_settings(args.provider, args.model, args.base_url)
