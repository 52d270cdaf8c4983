"""Run, import, review or compare lab cohorts."""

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
    running.add_argument("tier", metavar="TIER", help="its id, number or title")
    running.add_argument("--workers", type=int, metavar="N", help="3, unless your settings say otherwise")
    running.add_argument("--yes", action="store_true", help="accept the tier's commands without being asked")
    running.add_argument("--allow-network", action="store_true", help="let the sandboxes use the network")
    running.add_argument("--variant", type=Path, metavar="FILE", help="give every second worker this assignment")
    running.add_argument("--with-patches", default="", metavar="COHORT", help="apply that cohort's doc patches")
    running.add_argument("--page", action="append", default=[], help="only the patch to this page; can be repeated")
    add_model_options(running)
    importing = actions.add_parser("import", help="make a cohort of a folder of run records")
    importing.add_argument("records", metavar="FOLDER", type=Path, help="one JSON or YAML file for each worker")
    importing.add_argument("--tier", default="", help="in place of what the records say")
    importing.add_argument("--iteration", type=int, metavar="N", help="in place of what the records say")
    reviewing = actions.add_parser("review", help="have the director review a cohort, and print its package")
    reviewing.add_argument("cohort", metavar="COHORT", help="its id, such as tier-2-e")
    reviewing.add_argument("--patch", type=Path, metavar="FILE", help="also write the doc patches there")
    add_model_options(reviewing)
    actions.add_parser("grid", help="show tiers against the expert's iterations")
    tiers = actions.add_parser("import-tiers", help="make tiers of an assignment file, or a folder of them")
    tiers.add_argument("source", metavar="PATH", type=Path, help="Markdown, with a heading such as “Pass criteria”")
    tiers.add_argument("--docs", default="", help="a folder of the workspace, in place of the address in the files")
    reading = actions.add_parser("read-reviews", help="draft the figures of written reviews, for you to check")
    reading.add_argument("source", metavar="FOLDER", type=Path, help="one Markdown review for each cohort")
    reading.add_argument("draft", metavar="FILE", type=Path, help="the JSON file to write")
    add_model_options(reading)
    entering = actions.add_parser("enter", help="confirm the figures in such a file, and make cohorts of them")
    entering.add_argument("draft", metavar="FILE", type=Path, help="JSON, as read-reviews writes it")
    entering.add_argument("--correct", default="", metavar="COHORT", help="put its one result in place of this one's")
    withdrawing = actions.add_parser("withdraw", help="take an entered result out of the figures")
    withdrawing.add_argument("cohort", metavar="COHORT", help="its id, such as tier-2-e")
    withdrawing.add_argument("--reason", default="", help="kept in the commit")
    graduating = actions.add_parser("graduate", help="leave a tier to spot checks")
    graduating.add_argument("tier", metavar="TIER", help="its id, number or title")
    graduating.add_argument("--reason", default="", help="needed, except with --undo")
    graduating.add_argument("--undo", action="store_true", help="take the graduation back")
    branching = actions.add_parser("branch", help="commit a cohort's approved doc patches to a new branch of the docs")
    branching.add_argument("cohort", metavar="COHORT", help="its id, such as tier-2-e")
    branching.add_argument("docs", metavar="FOLDER", type=Path, help="the pages' folder in a clone of their repository")
    branching.add_argument("--name", default="", help="of the branch")
    branching.add_argument("--base", default="", help="where it starts; the default branch of origin, if there is one")


def run(args: Arguments) -> Output:
    from studio.cli import lab_records

    actions = {
        "run": _run,
        "import": _import,
        "review": _review,
        "branch": _branch,
        "grid": lab_records.grid,
        "import-tiers": lab_records.import_tiers,
        "read-reviews": lab_records.read_reviews,
        "enter": lab_records.enter,
        "withdraw": lab_records.withdraw,
        "graduate": lab_records.graduate,
    }
    return actions[args.action](args)


def _run(args: Arguments) -> Output:
    from studio.lab.assignment_files import markdown_files, tier_from
    from studio.lab.cohort_runner import run_cohort
    from studio.lab.cohort_setup import confirm_commands, prepare
    from studio.lab.director import review_cohort
    from studio.lab.package_markdown import as_markdown
    from studio.lab.store import LabStore

    workspace, model = args.workspace, required_model_from(args)
    if args.page and not args.with_patches:
        raise StudioError("--page needs --with-patches.")
    plan = prepare(workspace, args.tier, args.with_patches, args.page)
    if file := args.variant:
        if not file.is_file():
            raise StudioError(f"{file} is not a file.")
        plan = plan.split_with(tier_from(file, markdown_files(file)[file]).assignment, file.stem)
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


def _branch(args: Arguments) -> Output:
    from studio.lab.drafted_changes import read_packages
    from studio.lab.patched_docs import put_on_branch
    from studio.lab.store import LabStore

    workspace = args.workspace
    ledger = LabStore(workspace).ledger()
    package = read_packages(workspace, ledger, workspace.snapshot())[ledger.cohort(args.cohort).id]
    made = put_on_branch(package, args.docs, args.name, args.base)
    return Output({"branch": made.name, "commit": made.commit, "pages": made.pages}, made.summary)


def _figures(cohort: "Cohort") -> dict[str, object]:
    from studio.cli.lab_records import in_full

    figures = cohort.figures
    split = [{"variant": name, **in_full(side)} for name, side in cohort.groups.items()]
    return {
        "cohort": cohort.id,
        "workers": figures.workers,
        "passed": figures.passed,
        "stuck_hints": figures.stuck_hints,
        "self_corrections": figures.self_corrections,
        **({"variants": split} if len(split) > 1 else {}),
    }


def _line(cohort: "Cohort") -> str:
    return f"{cohort.id}: {cohort.figures.summary}"
