"""Write the sample workspace: a repository with past reviews and a full inbox."""

import argparse
from datetime import date
from pathlib import Path

from studio.cli.arguments import Arguments
from studio.cli.output import Output
from studio.sample import write_sample
from studio.user_files import with_home


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="a new or empty folder")


def run(args: Arguments) -> Output:
    folder = write_sample(args.workspace_folder / with_home(args.folder), date.today())
    return Output({"path": str(folder)}, f"The sample is in {folder}.")
