"""Run your own command that prints an agent's real prompt, and list the entries that are not in it."""

import argparse

from studio.actions.listing import entry_row
from studio.actions.observing import observe, stop_observing
from studio.cli.arguments import Arguments
from studio.cli.output import Output
from studio.wording import counted, shortened


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help="its name or folder")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--run", default="", metavar="COMMAND", help="the command, which your settings then keep")
    choice.add_argument("--forget", action="store_true", help="forget the command and what it printed")


def run(args: Arguments) -> Output:
    snapshot = args.workspace.snapshot()
    agent = snapshot.agent(args.agent)
    if args.forget:
        stop_observing(args.workspace, agent)
        return Output({"given": 0, "missing": []}, f"The prompt of {agent.name} is assumed again.")
    prompt = observe(args.workspace, agent, args.run)
    known = [entry for entry in snapshot.entries(agent) if prompt.knows(entry)]
    missing = [entry for entry in known if prompt.misses(entry)]
    lines = [f"{entry.path}:{entry.line}: left out: {shortened(entry.title, 80)}" for entry in missing]
    given = len(known) - len(missing)
    lines.append(f"The real prompt of {agent.name} has {given:,} of its {counted(len(known), 'entry', 'entries')}.")
    rows = [entry_row(agent, entry) | {"why": prompt.misses(entry)} for entry in missing]
    return Output({"given": given, "missing": rows}, "\n".join(lines))
