"""Review a folder that is outside git. Its history is kept elsewhere, so nothing is added to it."""

import argparse

from studio.actions.plain_folders import track, track_memory
from studio.cli.arguments import Arguments
from studio.cli.output import Output
from studio.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--memory", action="store_true", help="agree to Claude Code's memory of this project being read, and track that"
    )


def run(args: Arguments) -> Output:
    workspace = track_memory(args.workspace) if args.memory else track(args.workspace_folder)
    folder, history = workspace.folder, workspace.repository.git_dir
    documents = len(workspace.snapshot().catalogue.documents)
    text = f"{folder} is in a git repository, which keeps its history already."
    if workspace.repository.is_private:
        text = (
            f"Tracking {counted(documents, 'document')} in {folder}.\nThe history is in {history}.\n"
            "Edits made from now on come up in that folder's inbox."
        )
    return Output({"path": str(folder), "history": str(history), "documents": documents}, text)
