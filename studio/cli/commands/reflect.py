"""Let the specialists who took part in a finished task update their knowledge."""

import argparse
from pathlib import Path

from studio.actions.teaching import teach_all
from studio.cli.arguments import Arguments, add_model_options, required_model_from
from studio.cli.output import Output, taught
from studio.errors import StudioError
from studio.jobs import Control
from studio.learning.corrections import find_corrections
from studio.learning.involvement import who_was_involved
from studio.learning.reflection import finished_task
from studio.learning.task_diff import task_diff
from studio.text.encoding import encodable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--agent", action="append", help="first the implementer, then once for each reviewer")
    parser.add_argument("--task", required=True, metavar="TEXT", help="what was done")
    parser.add_argument("--range", default="", metavar="REVISIONS", help="a commit or A..B; else the uncommitted diff")
    parser.add_argument("--notes", default="", metavar="TEXT", help="what the review found")
    parser.add_argument("--transcript", type=Path, metavar="FILE", help="the conversation in which it was done")
    add_model_options(parser)


def run(args: Arguments) -> Output:
    workspace, model = args.workspace, required_model_from(args)
    snapshot = workspace.snapshot()
    diff = task_diff(workspace, snapshot, args.range, Control())
    if not args.agent:
        involved = who_was_involved(snapshot, [file.path for file in diff.files])
        hints = "".join(f"\n  {each.agent.name}: {each.why}" for each in involved if each.why)
        raise StudioError("Say who reflects, with --agent." + (f" The changed files suggest:{hints}" if hints else ""))
    task, notes = encodable(args.task), encodable(args.notes)
    conversation = find_corrections(args.transcript, Control()) if args.transcript else None
    triggers = finished_task([snapshot.agent(name) for name in args.agent], task, diff, args.range, notes, conversation)
    warnings = [] if diff.files else ["No code changes were found, so the reflection rests on the task's description."]
    return taught(teach_all(workspace, triggers, model), warnings)
