"""Serve lessons to a coding agent, and take its proposals, over MCP on standard input and output."""

import argparse
from pathlib import Path

from studio.actions.recalling import workspace_around
from studio.cli.arguments import Arguments
from studio.cli.output import Output
from studio.connections.workspace_choice import workspace_for
from studio.workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--agent", default="", metavar="NAME", help="only this agent's knowledge")
    parser.add_argument("--tool", default="", metavar="TOOL", help="who is asking, so that what it loads is left out")
    parser.add_argument(
        "--workspaces", nargs="+", type=Path, metavar="FOLDER", help="serve the one that the agent is in, or no tools"
    )


def run(args: Arguments) -> Output:
    from mcp.server.mcpserver import MCPServer  # Its import takes a second, which --help should not.

    from studio.cli.mcp_server import build_server

    if folder := _folder_to_serve(args):
        workspace = Workspace(folder)
        agent = workspace.snapshot().agent(args.agent).id if args.agent else ""
        build_server(workspace, agent, args.tool).run()
    else:  # Exiting would make the tool report a failure in every project that is not connected.
        MCPServer("knowledge-studio", log_level="WARNING").run()
    args.json = False  # Standard output is the protocol's, to the end.
    return Output(None, "")


def _folder_to_serve(args: Arguments) -> Path | None:
    named = args.workspace_folder
    if args.workspaces:  # A tool may leave its variable for the folder unexpanded.
        return workspace_for(named if named.is_dir() else Path(), args.workspaces)
    return workspace_around(named) if named == Path() else named
