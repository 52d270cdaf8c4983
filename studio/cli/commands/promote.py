"""Make an expert's iteration the current one, sealing it if it is the draft."""

import argparse

from studio.actions.iterations import passed_over, promote
from studio.cli.arguments import Arguments, add_message_argument
from studio.cli.output import Output, showing_hook_version
from studio.history.iterations import compare_iterations, find_iteration, summary_of
from studio.learning.trials.comparison import promotion_warning
from studio.learning.trials.subjects import IterationsSubject
from studio.repository.disk import inside

_SIGNS = {"added": "+", "removed": "-"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("iteration", metavar="ITERATION", help="its folder, such as expert-knowledge/iteration-3")
    parser.add_argument("--reason", default="", metavar="TEXT", help="why, which Health needs to accept an older one")
    add_message_argument(parser)


def run(args: Arguments) -> Output:
    workspace = args.workspace
    snapshot = workspace.snapshot()
    agent, iterations, iteration = find_iteration(snapshot, inside(workspace.folder, args.iteration))
    was = iterations.current
    differences = compare_iterations(snapshot, was, iteration)
    warning = promotion_warning(workspace, IterationsSubject(agent, was.folder, iteration.folder)) if was else ""
    newer, unexplained = passed_over(iterations, iteration), ""
    reason = args.reason.strip() or (args.message if newer and args.message else "")
    if newer and not reason:
        unexplained = f"Iteration {newer.number} is newer, and Health will say so, since no --reason was given."
    with showing_hook_version():
        receipt = promote(workspace, iteration.folder, args.message, reason=reason)
    commit = str(receipt.commit)
    made = f"Iteration {iteration.number} of {agent.name} is current (commit {commit[:7]})"
    lines = [f"{made}: {summary_of(differences)}."]
    lines += [f"  {_SIGNS.get(d.kind, '~')} {d.where[0]}: {d.title}" for d in differences if d.part == "entry"]
    return Output({"commit": commit}, "\n".join(lines), [*filter(None, [warning, unexplained]), *receipt.warnings])
