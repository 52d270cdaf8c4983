"""Set a coding tool up to get this workspace's lessons and to propose new ones."""

import argparse

from studio.actions.connecting import connect
from studio.cli.arguments import Arguments
from studio.cli.output import Output
from studio.connections.planning import plan_edits
from studio.connections.tools import TOOL_SETUPS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tool", metavar="TOOL", type=str.lower, choices=list(TOOL_SETUPS), help=", ".join(TOOL_SETUPS))
    parser.add_argument("--remove", action="store_true", help="take out what connecting put in")
    parser.add_argument("--dry-run", action="store_true", help="show the edits and make none")


def run(args: Arguments) -> Output:
    tool = TOOL_SETUPS[args.tool]
    edits = (plan_edits if args.dry_run else connect)(args.workspace, tool, remove=args.remove)
    if not edits:
        lines = [f"{tool.label} is {'not' if args.remove else 'already'} connected. Nothing was changed."]
    elif args.dry_run:
        lines = []
        for edit in edits:
            gone, added = edit.changed_lines()
            lines += [str(edit.path), *(f"- {line}" for line in gone), *(f"+ {line}" for line in added)]
    else:
        lines = [f"Changed {edit.path}." for edit in edits]
        lines.append(
            f"{tool.label} is disconnected." if args.remove else f"{tool.label} is connected. {tool.next_step}"
        )
    return Output({"paths": [str(edit.path) for edit in edits]}, "\n".join(lines))
