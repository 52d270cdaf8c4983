"""Show how a document, a folder or one entry came to be, newest first."""

import argparse
import textwrap
from itertools import groupby

from studio.actions.history import ConvertedByGit, timeline_of
from studio.cli.arguments import Arguments
from studio.cli.output import Output
from studio.history import Event


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a document or a folder, which may have gone; . for everything")
    parser.add_argument("--entry", metavar="TITLE", help="only the entry with this title or text, even a deleted one")
    parser.add_argument("--unreviewed", action="store_true", help="only what still stands and nobody has approved")


def run(args: Arguments) -> Output:
    try:
        timeline = timeline_of(args.workspace, args.path, args.entry, unreviewed=args.unreviewed)
    except ConvertedByGit as converted:
        return Output([], "", [converted.message])
    commits = (list(events) for _, events in groupby(timeline.events, lambda event: event.commit.id))
    nothing = "Nothing awaits a review." if args.unreviewed else "Nothing has been committed yet."
    text = "\n".join(map(_of_commit, commits)) or nothing
    return Output([_row(event) for event in timeline.events], text, [timeline.note])


def _row(event: Event) -> dict[str, object]:
    commit, difference, reason = event.commit, event.difference, event.reason
    return {
        "commit": commit.id,
        "date": commit.date.isoformat(),
        "author": commit.author,
        "event": difference.kind,
        "path": difference.path,
        "reasoning": reason.reasoning,
        "title": difference.title,
        "before": difference.before,
        "after": difference.after,
        "trigger": reason.trigger,
        "model": reason.model,
        "reviewer": reason.reviewer,
        "via": reason.via or None,
        "reviewed": (reason.reviewed or commit.date).isoformat() if reason.reviewer else None,
        "starting_point": reason.is_starting_point,
        "message": commit.message,
    }


def _of_commit(events: list[Event]) -> str:
    """Its message follows its changes, unless each has a reason of its own."""
    lines = list(map(_lines, events))
    if not all(event.reason.reasoning for event in events):
        lines.append(textwrap.indent(f"Message: {events[0].commit.message}", " " * 9))
    return "\n".join(lines)


def _lines(event: Event) -> str:
    commit, difference = event.commit, event.difference
    what = f"{event.headline}: {difference.title}" if difference.title else event.headline
    lines = [f"{commit.id[:7]}  {commit.date:%Y-%m-%d}  {what}", f"{difference.path}, by {commit.author}"]
    lines[1] += f"; {event.reason.approval}" if event.reason.approval else ""
    return "\n         ".join([*lines, f"Why: {event.reason.reasoning}"] if event.reason.reasoning else lines)
