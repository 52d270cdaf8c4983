"""Run, import or review a lab cohort."""

import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING

from studio.cli.arguments import Arguments, add_model_options, model_from, required_model_from
from studio.cli.output import Output, for_people, tell
from studio.errors import StudioError
from studio.jobs import Control, Progress

if TYPE_CHECKING:
    from studio.lab.ledger import Cohort
    from studio.lab.records import Tier


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    running = actions.add_parser("run", help="run a cohort on a tier, then have the director review it")
    running.add_argument("tier", metavar="TIER")
    running.add_argument("--workers", type=int, metavar="N", help="3, unless your settings say otherwise")
    running.add_argument("--yes", action="store_true", help="accept the tier's commands without being asked")
    running.add_argument("--allow-network", action="store_true", help="let the sandboxes use the network")
    add_model_options(running)
    importing = actions.add_parser("import", help="make a cohort of a folder of run records")
    importing.add_argument("records", metavar="FOLDER", type=Path)
    importing.add_argument("--tier", default="", help="in place of what the records say")
    importing.add_argument("--iteration", type=int, metavar="N", help="in place of what the records say")
    reviewing = actions.add_parser("review", help="have the director review a cohort, and print its package")
    reviewing.add_argument("cohort", metavar="COHORT")
    reviewing.add_argument("--patch", type=Path, metavar="FILE", help="also write the doc patches there")
    add_model_options(reviewing)


def run(args: Arguments) -> Output:
    return {"run": _run, "import": _import, "review": _review}[args.action](args)


def _run(args: Arguments) -> Output:
    from studio.lab.cohort_runner import run_cohort
    from studio.lab.cohort_setup import confirm_commands, prepare
    from studio.lab.director import review_cohort
    from studio.lab.package_markdown import as_markdown
    from studio.lab.store import LabStore

    workspace, model = args.workspace, required_model_from(args)
    plan = prepare(workspace, args.tier)
    plan.backends(network=args.allow_network)
    if not plan.confirmed:
        _ask_to_accept(plan.setup.tier, args.yes)
        confirm_commands(workspace, plan.setup.tier)
    workers = plan.setup.limits.workers if args.workers is None else args.workers
    control = Control(_show_progress if sys.stderr.isatty() else None)
    name = run_cohort(workspace, plan, model, control, workers=workers, network=args.allow_network)
    try:
        package = review_cohort(workspace, name, model, control)
    except StudioError as error:
        cohort = LabStore(workspace).ledger().cohort(name)
        warning = f"The director could not review it: {error.message} Try “lab review {name}”."
        return Output(_figures(cohort), _line(cohort), [warning])
    return Output(_figures(package.cohort), f"{as_markdown(package)}\n{_line(package.cohort)}")


def _show_progress(progress: Progress) -> None:
    print(for_people(f"{progress.text}…").ljust(60), end="\r", file=sys.stderr, flush=True)


def _ask_to_accept(tier: "Tier", accepted: bool) -> None:
    tell(f"{tier.id} is new to you, or has changed. It comes from the workspace:\n{tier.disclosure}")
    if not accepted and sys.stdin.isatty():
        print("Run it? [y/N] ", end="", file=sys.stderr, flush=True)
        accepted = sys.stdin.readline().strip().lower() in ("y", "yes")
    if not accepted:
        raise StudioError("Nothing was run. To accept these commands, add --yes.")


def _import(args: Arguments) -> Output:
    from studio.actions.lab import import_runs
    from studio.lab.store import LabStore

    workspace = args.workspace
    name = import_runs(workspace, args.records, args.tier, args.iteration)
    cohort = LabStore(workspace).ledger().cohort(name)
    return Output(_figures(cohort), _line(cohort))


def _review(args: Arguments) -> Output:
    from studio.lab.director import review_cohort
    from studio.lab.drafted_changes import doc_patch
    from studio.lab.package_markdown import as_markdown
    from studio.storage import write_atomically

    package = review_cohort(args.workspace, args.cohort, model_from(args), Control())
    if args.patch:
        write_atomically(args.patch, doc_patch(package))
    return Output(_figures(package.cohort), as_markdown(package).rstrip())


def _figures(cohort: "Cohort") -> dict[str, object]:
    figures = cohort.figures
    return {
        "cohort": cohort.id,
        "workers": figures.workers,
        "passed": figures.passed,
        "stuck_hints": figures.stuck_hints,
        "self_corrections": figures.self_corrections,
    }


def _line(cohort: "Cohort") -> str:
    return f"{cohort.id}: {cohort.figures.summary}"
