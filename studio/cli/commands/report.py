"""Show what the agents learned in a period and who decided it, or write that as one page."""

import argparse
from datetime import date
from pathlib import Path

from studio.actions.reporting.figures import PeriodFigures, period_figures
from studio.actions.reporting.growth import summary_of
from studio.actions.reporting.period import Period
from studio.actions.reporting.report import export_report
from studio.cli.arguments import Arguments
from studio.cli.output import Output
from studio.history import History
from studio.jobs import Control
from studio.text.times import read_moment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--since", metavar="DATE", type=_day, help="the first day; the default is the very start")
    parser.add_argument("--until", metavar="DATE", type=_day, help="the last day; the default is today")
    parser.add_argument("--output", metavar="FILE", type=Path, help="write a page, whose name ends in .html or .md")


def _day(text: str) -> date:
    try:
        return read_moment(text).date()
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def run(args: Arguments) -> Output:
    workspace, period = args.workspace, Period(args.since, args.until)
    if args.output:
        figures = export_report(History(workspace), period, args.output, Control())
        return Output(figures.as_json(), f"Wrote {args.output}.", figures.problems)
    figures = period_figures(workspace, workspace.snapshot(), period, Control())
    return Output(figures.as_json(), _text(figures), figures.problems)


def _text(figures: PeriodFigures) -> str:
    def line(cells: tuple[object, ...], name: str) -> str:
        return "".join(f"{cell:>10}" for cell in cells) + f"  {name}"

    lines = [figures.period.in_words, summary_of(figures.agents), ""]
    lines.append(line(("Lessons", "Added", "Removed", "Reworded", "Reviewed", "Tokens"), "Agent"))
    for each in figures.agents:
        changed = (each.counts["added"], each.counts["removed"], each.counts["edited"])
        tokens = "unknown" if each.tokens is None else each.tokens
        lines.append(line((each.entries, *changed, each.reviewed, tokens), each.agent.name))
    lines += ["", line(("Approved", "Rejected"), "Reviewer")] if figures.reviewers else []
    lines += [line((len(each.approved), len(each.rejected)), each.name) for each in figures.reviewers]
    return "\n".join(lines)
