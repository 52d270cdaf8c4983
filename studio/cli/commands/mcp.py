"""Serve lessons to a coding agent, and take its proposals, over MCP on standard input and output."""

import argparse
from pathlib import Path

from studio.actions.recalling import workspace_around
from studio.cli.arguments import Arguments
from studio.cli.output import Output
from studio.workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--agent", default="", metavar="NAME", help="only this agent's knowledge")
    parser.add_argument("--tool", default="", metavar="TOOL", help="who is asking, so that what it loads is left out")


def run(args: Arguments) -> Output:
    from studio.cli.mcp_server import build_server  # Its import takes a second, which --help should not.

    workspace = Workspace(workspace_around(Path()) if args.workspace_folder == Path() else args.workspace_folder)
    agent = workspace.snapshot().agent(args.agent).id if args.agent else ""
    build_server(workspace, agent, args.tool).run()
    args.json = False  # Standard output is the protocol's, to the end.
    return Output(None, "")
