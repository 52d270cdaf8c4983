"""The `knowledge-studio` program. Each module in `commands` is one command, named after it."""

import argparse
import gc
import importlib
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from studio import __version__
from studio.cli import commands
from studio.cli.output import Output, tell, tell_error
from studio.errors import StudioError, unusable

_PROGRAM = "knowledge-studio"
_INTERRUPTED = 130
_WAITED_FOR = ("hook", "recall", "check")  # They end before their cyclic garbage is worth looking for.


def main(argv: Sequence[str] | None = None) -> int:
    if getattr(sys, "frozen", False):
        from studio.child_process import serve_if_child

        serve_if_child()
    arguments = list(sys.argv[1:] if argv is None else argv)
    if arguments[:1] == ["--askpass"]:  # Git calls the program itself to ask the window for a password.
        from studio.sync.askpass import answer

        return answer(arguments[1:])
    if arguments[:1] == ["hook"]:
        # Even a mistake in the arguments must not fail: on exit code 2, an agent erases the person's message.
        with suppress(SystemExit):
            _run_logged(arguments, own_process=argv is None)
        return 0
    return _run_logged(arguments, own_process=argv is None)


def _run_logged(arguments: list[str], *, own_process: bool) -> int:
    if "--verbose" in takewhile("--".__ne__, arguments):  # Read here, because the window takes it too.
        from studio.error_log import verbose

        arguments.remove("--verbose")
        with verbose():
            return _run(arguments, own_process=own_process)
    return _run(arguments, own_process=own_process)


def _run(arguments: list[str], *, own_process: bool) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        if _wants_the_window(arguments):
            return _open_window(arguments)
        if own_process:  # A program that calls this with arguments of its own keeps its own hooks.
            from studio.error_log import catch_errors

            catch_errors(tell_error)
            if arguments[0] in _WAITED_FOR:
                gc.disable()
        return _run_command(arguments)
    except StudioError as error:
        tell_error(error)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python complains again as it exits.
    except OSError as error:
        tell_error(unusable(error))
    except MemoryError:
        tell("There was not enough memory to finish.")
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 1


def command_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))


def build_parser(names: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=_PROGRAM,
        usage="%(prog)s [FOLDER] [--verbose]\n       %(prog)s COMMAND [ARGUMENTS] [-C FOLDER] [--json] [--verbose]",
        epilog="--verbose prints a log of git calls, jobs and model calls on standard error.",
        description="With no command, opens FOLDER in the window. The default is your last workspace, or the sample.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.set_defaults(workspace_folder=Path(), json=False)
    _add_common_options(parser)
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True, prog=_PROGRAM)
    for name in names:
        module = importlib.import_module(f"{commands.__name__}.{name}")
        command = subparsers.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        _add_common_options(command)
        command.set_defaults(run_command=module.run)
    return parser


def _add_common_options(parser: argparse.ArgumentParser) -> None:
    """At every level of subcommand, so that they may stand anywhere on the line."""
    absent = argparse.SUPPRESS
    parser.add_argument(
        "-C", dest="workspace_folder", metavar="FOLDER", type=Path, default=absent, help="the workspace"
    )
    parser.add_argument("--json", action="store_true", default=absent, help="print JSON")
    for action in parser._actions:
        if isinstance(action.choices, dict):
            for nested in action.choices.values():
                _add_common_options(nested)


def _wants_the_window(arguments: list[str]) -> bool:
    if len(arguments) != 1:
        return not arguments
    word = arguments[0]
    means_a_folder = not word.startswith("-") and (os.path.exists(word) or "/" in word or os.sep in word)
    return means_a_folder and word not in command_names()


def _open_window(arguments: list[str]) -> int:
    from studio.ui.app import run

    if arguments and not Path(arguments[0]).is_dir():
        raise StudioError(f"{arguments[0]} is not a folder.")
    return run(Path(arguments[0]) if arguments else None)


def _run_command(arguments: list[str]) -> int:
    from studio.cli.arguments import Arguments

    names = command_names()
    # Loading only the command that is named keeps a hook's call quick.
    args = build_parser([arguments[0]] if arguments[0] in names else names).parse_args(arguments, Arguments())
    try:
        output: Output = args.run_command(args)
    except StudioError as error:  # It may have committed something first.
        tell_error(error)
        exit_code = 1
    else:
        output.show(args.json)
        exit_code = output.exit_code
    if "workspace" in vars(args) and args.workspace.written:
        from studio.actions.follow_up import follow_up

        for line in follow_up(args.workspace):
            tell(line)
    return exit_code
