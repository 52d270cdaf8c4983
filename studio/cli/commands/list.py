"""List every entry."""

import argparse

from studio.actions.listing import entry_row, listing
from studio.cli.arguments import Arguments
from studio.cli.output import Output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--agent", metavar="NAME", help="only this agent's entries")


def run(args: Arguments) -> Output:
    snapshot = args.workspace.snapshot().answering_to(args.agent)
    rows, lines, warnings = [], [], [snapshot.config.problem]
    for agent, paths in listing(snapshot, args.agent or None):
        lines.append(f"{agent.name} ({agent.layout})")
        for info in agent.documents:
            document = snapshot.document(info.path)
            warnings.append(document.complaint)
            if document.encoding.guessed:
                warnings.append(f"{info.path} is not UTF-8. It was read as {document.encoding.name}, which is a guess.")
            if info.path in paths:
                lines.append(f"  {info.path}")
                rows += [entry_row(agent, entry) for entry in document.entries]
                lines += [f"  {entry.line:>6}  {entry.title}" for entry in document.entries]
    return Output(rows, "\n".join(lines) or "No knowledge was found here.", warnings)
