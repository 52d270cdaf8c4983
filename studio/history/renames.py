"""Follows files through the commits that renamed or moved them: for a pending change, a check and a restore."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple
from weakref import WeakKeyDictionary

from studio.errors import StudioError
from studio.history.file_history import FileHistory
from studio.history.history import History
from studio.knowledge.change import Change
from studio.knowledge.document import InMemory
from studio.knowledge.entry import Entry
from studio.knowledge.file_diff import new_name
from studio.knowledge.layouts.expert import CURRENT, iteration_path
from studio.repository.disk import check_path
from studio.repository.log import Commit, Touch, latest_commits
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Proposal

_MOST_MOVES = 10
_MOST_EXPERT_COMMITS = 20
_places: WeakKeyDictionary[Snapshot, dict[str, str]] = WeakKeyDictionary()  # By HEAD, then by former path.


def followed(workspace: Workspace, head: Snapshot, proposal: Proposal) -> Proposal:
    moves = moves_of(workspace, head, proposal.changes)
    changes = tuple(change.repathed(moves) for change in proposal.changes) if moves else ()
    return proposal.model_copy(update={"changes": changes}) if moves else proposal


def moves_of(workspace: Workspace, head: Snapshot, changes: Iterable[Change]) -> dict[str, str]:
    """The new path of each file that has one. A file that the changes would start themselves stays where they say."""
    paths: set[str] = set()
    started: set[str] = set()
    for change in changes:
        paths.update(change.paths)
        if change.action in ("create", "rename") or change.scaffold is not None:
            started.add(change.destination)
    return {path: now for path in paths - started if (now := place_of(workspace, head, path)) != path}


def place_of(workspace: Workspace, head: Snapshot, path: str) -> str:
    """`path` itself, unless the file is gone and there is no doubt about where it went."""
    with suppress(StudioError):  # A name that is no path, or a version that this clone lacks, shows as a conflict.
        if head.revision and not _holds(head, path) and not workspace.disk().file(head.locate(check_path(path))):
            known = _places.setdefault(head, {})
            if path not in known:
                known[path] = _last_place(workspace, head, path) or path
            return known[path]
    return path


def _last_place(workspace: Workspace, head: Snapshot, path: str) -> str | None:
    for _ in range(_MOST_MOVES):
        moved = _next_place(workspace, str(head.revision), path)
        if moved is None or _holds(head, moved):
            return moved
        path = moved
    return None


def _holds(snapshot: Snapshot, path: str) -> bool:
    return path in snapshot.listing or snapshot.locate(path) in snapshot.listing


def _next_place(workspace: Workspace, revision: str, path: str) -> str | None:
    # An expert's file can leave without being deleted: the next iteration just has it under another name.
    root, in_expert, _ = f"./{path}".partition(f"/{CURRENT}/")
    count, did = (_MOST_EXPERT_COMMITS, "AD") if in_expert else (1, "D")
    for commit in latest_commits(workspace.repository, revision, root, count, did):
        if commit.parents and _holds(before := workspace.at(commit.parents[0]), path):
            after = workspace.at(commit.id)
            if not _holds(after, path):
                names = {after.proposal_path(new) for new in after.listing.keys() - before.listing.keys()}
                come = {name: after.file(after.locate(name)) for name in names if not _holds(before, name)}
                return new_name(InMemory({path: before.file(before.locate(path))}), InMemory(come), path, come)
    return None


def moved_to(past: FileHistory, path: str) -> Touch | None:
    """Where the last rename of a deleted file left it. It may be any file, so git's likeness decides."""
    found: Touch | None = None
    while later := [
        touch
        for touch in past.touches.get(path, ())
        if not touch.new and (found is None or touch.commit.age < found.commit.age)
    ]:
        if not (found := _successor(past, later[-1] if found else later[0])):
            return None
        path = found.path
    return found


def _successor(past: FileHistory, deletion: Touch) -> Touch | None:
    added = {path: touch for path, touch in deletion.commit.touches.items() if not touch.old}
    renames = past.renamed_in(deletion.commit.id) if added else {}
    if deletion.path in renames:
        return added.get(renames[deletion.path])
    # A file that was rewritten while its folder moved is too unlike itself for git to pair.
    for old, new in renames.items():
        old_folder, new_folder = moved_folder(old, new)
        rest = deletion.path.removeprefix(old_folder)
        if rest != deletion.path and (touch := added.get(new_folder + rest)):
            return touch
    return None


def moved_folder(old: str, new: str) -> tuple[str, str]:
    """The two paths without the end that they share, each with its final slash."""
    old_parts, new_parts = old.split("/"), new.split("/")
    while old_parts and new_parts and old_parts[-1] == new_parts[-1]:
        del old_parts[-1], new_parts[-1]
    return "".join(f"{part}/" for part in old_parts), "".join(f"{part}/" for part in new_parts)


class Fate(NamedTuple):
    path: str
    entry: Entry | None  # As it last stood.
    removed: bool = False


def fate_of(history: History, since: Commit, path: str, entry: Entry | None = None) -> Fate:
    """What the commits after `since` did to it. Any iteration's copy of a file counts as that file."""
    index = history.commit_index()
    fate = Fate(path, entry)
    for commit_id in reversed(list(takewhile(since.id.__ne__, index.commits))):
        home = _in_any_iteration(fate.path)
        if all(_in_any_iteration(touch.path) != home for touch in index.touched.get(commit_id, ())):
            continue
        text = fate.entry.text if fate.entry else None
        for event in history.events(index.commits[commit_id]):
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
