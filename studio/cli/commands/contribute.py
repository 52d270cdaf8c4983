"""Share a personal lesson with the project, as a proposal in the project's inbox."""

import argparse
from pathlib import Path

from studio.actions.contributing import contribute, destinations, entry_with, open_project, places_for, wording_of
from studio.actions.follow_up import follow_up
from studio.cli.arguments import Arguments
from studio.cli.output import Output, filed
from studio.repository.disk import inside


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the personal note")
    parser.add_argument("--entry", default="", metavar="WORDS", help="words from the lesson, if the file has several")
    parser.add_argument("--project", type=Path, metavar="FOLDER", help="the project, if this is not its memory")
    parser.add_argument("--to", default="", metavar="FILE", help="the project's file, if not CLAUDE.md or AGENTS.md")


def run(args: Arguments) -> Output:
    personal = args.workspace
    document = personal.snapshot().document(inside(personal.folder, args.file)).readable()
    wording = wording_of(entry_with(document, args.entry))
    project = open_project(personal, args.project)
    snapshot = project.snapshot()
    path = inside(project.folder, args.to) if args.to else destinations(snapshot)[0]
    proposal = contribute(project, wording, places_for(snapshot, path, wording.text)[0], document.path)
    data = {"id": proposal.id, "project": str(project.folder), "path": path}
    return Output(data, f"{filed(proposal)}, in the inbox of {project.folder}", follow_up(project))
