"""Reading how a document, a folder or one entry came to be."""

from dataclasses import replace

from studio.errors import StudioError
from studio.history import Filter, History, Timeline
from studio.history.kept_timelines import document_timeline
from studio.knowledge.entry import Entry
from studio.repository.disk import inside
from studio.workspace import Snapshot, Workspace


class ConvertedByGit(StudioError):
    """The file has a history, but the studio cannot read it."""


def timeline_of(workspace: Workspace, path: str, entry: str | None = None, *, unreviewed: bool = False) -> Timeline:
    """`path` may have gone, and so may `entry`, which is a title or a whole text."""
    history, snapshot = History(workspace), workspace.snapshot()
    path = snapshot.locate(inside(workspace.folder, path))
    if how := history.versions.filtered([path]).get(path):
        raise ConvertedByGit(f"Git converts {path} when storing it ({how}), so only git can read its history.")
    if entry is not None:
        timeline = _of_entry(history, snapshot, path, entry.strip())
    elif snapshot.info(path):
        timeline = document_timeline(history, path)
    else:
        timeline = history.timeline(Filter(path=path))
    if entry is None and path and not timeline.events and not snapshot.info(path):
        raise StudioError(f"{path} holds no knowledge, and never did.")
    if unreviewed:
        return replace(timeline, events=tuple(filter(history.later_reviews().awaits_review, timeline.events)))
    return timeline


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
