"""Write an agent or an iteration as Agent Skills folders and an instructions template."""

import argparse
from pathlib import Path

from studio.actions.exporting import TEMPLATES, WouldOverwrite, export
from studio.cli.arguments import Arguments
from studio.cli.output import Output
from studio.errors import StudioError
from studio.repository.disk import inside


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", help="an agent, or an iteration such as expert-knowledge/iteration-3"
    )
    parser.add_argument("destination", metavar="FOLDER", type=Path, help="where to write; it is created if need be")
    parser.add_argument("--template", choices=TEMPLATES, default=TEMPLATES[0], help="the instructions file's name")
    parser.add_argument("--overwrite", action="store_true", help="replace files that are in FOLDER already")


def run(args: Arguments) -> Output:
    workspace = args.workspace
    name = inside(workspace.folder, args.source)
    try:
        exported = export(workspace, name, args.destination, args.template, overwrite=args.overwrite)
    except WouldOverwrite as error:
        raise StudioError(f"{error.message} Choose another folder, or pass --overwrite.") from None
    lines = [f"Wrote to {exported.folder}:", *(f"  {path}" for path in exported.paths)]
    within = exported.folder.is_relative_to(workspace.folder)
    folder = exported.folder.relative_to(workspace.folder) if within else exported.folder
    return Output(
        {"paths": [(folder / path).as_posix() for path in exported.paths]}, "\n".join(lines), exported.warnings
    )
