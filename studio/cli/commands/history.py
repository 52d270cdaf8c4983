"""Show how a document, a folder or one entry came to be, newest first."""

import argparse

from studio.cli.arguments import Arguments
from studio.cli.output import Output
from studio.errors import StudioError
from studio.history import Event, Filter, History, Timeline
from studio.knowledge.entry import Entry
from studio.repository.disk import inside
from studio.workspace import Snapshot


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a document or a folder, which may have gone; . for everything")
    parser.add_argument("--entry", metavar="TITLE", help="only the entry with this title or text, even a deleted one")


def run(args: Arguments) -> Output:
    workspace = args.workspace
    history, snapshot = History(workspace), workspace.snapshot()
    path = snapshot.locate(inside(workspace.folder, args.path))
    if how := history.versions.filtered([path]).get(path):
        return Output([], "", [f"Git converts {path} when storing it ({how}), so only git can read its history."])
    if args.entry is not None:
        timeline = _of_entry(history, snapshot, path, args.entry.strip())
    else:
        timeline = history.timeline(Filter(path=path))
        if path and not timeline.events and not snapshot.info(path):
            raise StudioError(f"{path} holds no knowledge, and never did.")
    text = "\n".join(map(_lines, timeline.events)) or "Nothing has been committed yet."
    return Output([_row(event) for event in timeline.events], text, [timeline.note] if timeline.note else [])


def _of_entry(history: History, snapshot: Snapshot, path: str, wanted: str) -> Timeline:
    def named(entries: list[Entry]) -> list[Entry]:
        """By whole text, else by title, else by a title in other letters or without its prefix, or a field's key."""
        loose = wanted.casefold()
        return (
            [entry for entry in entries if entry.text == wanted]
            or [entry for entry in entries if entry.title.strip() == wanted]
            or [entry for entry in entries if loose in (title := entry.title.casefold(), title.partition(": ")[2])]
            or [entry for entry in entries if entry.kind == "field" and entry.group == wanted]
        )

    paths = [path] if path in snapshot.listing else [p for p in snapshot.under(path) if snapshot.info(p)]
    found = named([entry for each in paths for entry in snapshot.document(each).entries])
    if len({(entry.path, entry.text) for entry in found}) > 1:
        places = ", ".join(f"{entry.path}:{entry.line}" for entry in found[:10])
        raise StudioError(f"Several entries are called “{wanted}”: {places}. Give the whole text of the one you mean.")
    if found:
        return history.of_entry(snapshot, found[0])
    for event in history.timeline(Filter(path=path)).events:
        if event.difference.kind in ("removed", "moved") and (old := event.difference.old) and named([old]):
            return history.of_deleted(event)
    complaint = snapshot.document(path).complaint if path in snapshot.listing else ""
    raise StudioError(complaint or f"{path or 'The workspace'} has no entry called “{wanted}”, and none was removed.")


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
    }


def _lines(event: Event) -> str:
    commit, difference = event.commit, event.difference
    what = f"{event.headline}: {difference.title}" if difference.title else event.headline
    lines = [f"{commit.id[:7]}  {commit.date:%Y-%m-%d}  {what}", f"{difference.path}, by {commit.author}"]
    lines[1] += f"; {event.reason.approval}" if event.reason.approval else ""
    return "\n         ".join([*lines, f"Why: {event.reason.reasoning}"] if event.reason.reasoning else lines)
