"""Writes a period's figures as one page."""

from functools import partial
from pathlib import Path

from studio.actions.committed import branches_with_lessons, unreviewed_by_agent
from studio.actions.connecting import tool_states
from studio.actions.reporting import page_contents
from studio.actions.reporting.attention import backlog_of, doubts_of
from studio.actions.reporting.course import dated_changes, steps_by_agent
from studio.actions.reporting.figures import PeriodFigures, period_figures
from studio.actions.reporting.growth import summary_of
from studio.actions.reporting.page_formats import Block, PageHeading, Sentence, as_html, as_markdown
from studio.actions.reporting.period import Period
from studio.actions.reporting.scores import scores_of
from studio.checks.report import report_on
from studio.child_process import run_in_process
from studio.errors import StudioError
from studio.history import History
from studio.jobs import Control
from studio.review import Inbox
from studio.storage import write_atomically
from studio.user_files import with_home
from studio.workspace import Snapshot

_FORMATS = {".html": as_html, ".htm": as_html, ".md": as_markdown}


def export_report(history: History, period: Period, file: Path, control: Control) -> PeriodFigures:
    """The ending of `file` decides the format."""
    workspace, file = history.workspace, with_home(file).resolve()
    if not (render := _FORMATS.get(file.suffix.lower())):
        raise StudioError(f"A report is a web page or Markdown, so the name “{file.name}” must end in .html or .md.")
    if file.is_dir():
        raise StudioError(f"{file} is a folder.")
    work = workspace.snapshot()
    if file.is_relative_to(workspace.folder) and work.info(file.relative_to(workspace.folder).as_posix()):
        raise StudioError(f"{file.name} holds an agent's knowledge. Give the report another name.")
    figures = period_figures(workspace, work, period, control)
    page = render(f"What the agents of {workspace.title} learned", _blocks(history, work, figures, control))
    control.check()
    write_atomically(file, page.encode(errors="replace"))
    return figures


def _blocks(history: History, work: Snapshot, figures: PeriodFigures, control: Control) -> list[Block]:
    workspace, period, agents = history.workspace, figures.period, figures.agents
    inbox, is_private = Inbox(workspace), workspace.repository.is_private
    control.progress("Checking the lessons")
    doubts = doubts_of(run_in_process(control, partial(report_on, workspace.folder)), work, control)
    needs = {
        "Proposals waiting for review": backlog_of(inbox, work).proposals,
        "Changes made without review": unreviewed_by_agent(workspace, inbox, period.start).total(),
        "Lessons perhaps out of date": doubts.out_of_date.total(),
        **({} if is_private else {"Branches with lessons": len(branches_with_lessons(workspace, control))}),
    }
    control.progress("Reading the history")
    steps = steps_by_agent(workspace, period, agents, figures.end.revision, control)
    changes = dated_changes(history, agents, figures.start, figures.end, control)
    return [
        Sentence(period.in_words, is_aside=True),
        Sentence(summary_of(agents)),
        *(Sentence(problem, is_aside=True) for problem in figures.problems),
        PageHeading("What needs a person today"),
        page_contents.needs(needs),
        *page_contents.agents(agents, steps, None if period.is_past else doubts, work),
        *page_contents.reviewers(figures.reviewers),
        *(block for each in scores_of(workspace, work, period, control) for block in page_contents.scores(each)),
        *page_contents.changes(agents, changes),
        *([] if is_private else page_contents.tools(tool_states(workspace))),
    ]
