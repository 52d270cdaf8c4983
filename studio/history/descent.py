"""Follows a file, or an entry in it, forwards from a past commit to the present."""

from itertools import takewhile
from typing import NamedTuple

from studio.history.history import History
from studio.history.log import Commit
from studio.history.versions import iteration_path
from studio.knowledge.entry import Entry


class Fate(NamedTuple):
    path: str
    entry: Entry | None  # As it last stood.
    removed: bool = False


def fate_of(history: History, since: Commit, path: str, entry: Entry | None = None) -> Fate:
    """What the commits after `since` did to it. Any iteration's copy of a file counts as that file."""
    chronicle = history.chronicle()
    fate = Fate(path, entry)
    for commit_id in reversed(list(takewhile(since.id.__ne__, chronicle.commits))):
        home = _in_any_iteration(fate.path)
        if all(_in_any_iteration(touch.path) != home for touch in chronicle.touched.get(commit_id, ())):
            continue
        text = fate.entry.text if fate.entry else None
        for event in history.events(chronicle.commits[commit_id]):
            done = event.difference
            if _in_any_iteration(done.source) != home:
                continue
            if done.part == "file" and done.kind == "moved":
                fate = fate._replace(path=done.path)
            elif done.part == "entry" and text == (done.before if done.old else done.after):
                fate = Fate(done.path, done.new or done.old, done.new is None)
                break
    return fate


def _in_any_iteration(path: str) -> tuple[str, str]:
    place = iteration_path(path)
    return (place.root, place.inside) if place else (path, "")
