"""The actions of the `lab` command that make a cohort, review it, or use its doc patches."""

import sys

from studio.actions.lab import import_runs
from studio.cli.arguments import Arguments, model_from, required_model_from
from studio.cli.lab_records import in_full
from studio.cli.output import Output, for_people, tell
from studio.errors import StudioError
from studio.jobs import Control, Progress
from studio.lab.assignment_files import markdown_files, tier_from
from studio.lab.cohort_runner import run_cohort
from studio.lab.cohort_setup import confirm_commands, prepare
from studio.lab.director import review_cohort
from studio.lab.drafted_changes import doc_patch, read_packages
from studio.lab.ledger import Cohort
from studio.lab.package_markdown import as_markdown
from studio.lab.patched_docs import put_on_branch
from studio.lab.records import Tier
from studio.lab.store import LabStore
from studio.storage import write_atomically


def run(args: Arguments) -> Output:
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


def _ask_to_accept(tier: Tier, accepted: bool) -> None:
    tell(f"{tier.id} is new to you, or has changed. It comes from the workspace:\n{tier.disclosure}")
    if not accepted and sys.stdin.isatty():
        print("Run it? [y/N] ", end="", file=sys.stderr, flush=True)
        accepted = sys.stdin.readline().strip().lower() in ("y", "yes")
    if not accepted:
        raise StudioError("Nothing was run. To accept these commands, add --yes.")


def import_cohort(args: Arguments) -> Output:
    workspace = args.workspace
    name = import_runs(workspace, args.records, args.tier, args.iteration)
    cohort = LabStore(workspace).ledger().cohort(name)
    return Output(_figures(cohort), _line(cohort))


def review(args: Arguments) -> Output:
    package = review_cohort(args.workspace, args.cohort, model_from(args), Control())
    if args.patch:
        write_atomically(args.patch, doc_patch(package))
    return Output(_figures(package.cohort), as_markdown(package).rstrip())


def branch(args: Arguments) -> Output:
    workspace = args.workspace
    ledger = LabStore(workspace).ledger()
    package = read_packages(workspace, ledger, workspace.snapshot())[ledger.cohort(args.cohort).id]
    made = put_on_branch(package, args.docs, args.name, args.base)
    return Output({"branch": made.name, "commit": made.commit, "pages": made.pages}, made.summary)


def _figures(cohort: Cohort) -> dict[str, object]:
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


def _line(cohort: Cohort) -> str:
    return f"{cohort.id}: {cohort.figures.summary}"
