"""Run, import, review or compare lab cohorts."""

from argparse import ArgumentParser
from pathlib import Path

from studio.cli.arguments import Arguments, add_model_options
from studio.cli.output import Output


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
    from studio.cli import lab_cohorts, lab_records  # They load the whole lab, which --help should not.

    actions = {
        "run": lab_cohorts.run,
        "import": lab_cohorts.import_cohort,
        "review": lab_cohorts.review,
        "branch": lab_cohorts.branch,
        "grid": lab_records.grid,
        "import-tiers": lab_records.import_tiers,
        "read-reviews": lab_records.read_reviews,
        "enter": lab_records.enter,
        "withdraw": lab_records.withdraw,
        "graduate": lab_records.graduate,
    }
    return actions[args.action](args)
