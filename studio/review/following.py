"""Lets a pending change follow its file through the commits that renamed or moved it."""

from collections.abc import Iterable
from contextlib import suppress
from weakref import WeakKeyDictionary

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.knowledge.comparing import new_name
from studio.knowledge.layouts.expert import CURRENT
from studio.knowledge.sources import InMemory
from studio.repository.disk import check_path
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Proposal

_MOST_MOVES = 10
_MOST_EXPERT_COMMITS = 20
_places: WeakKeyDictionary[Snapshot, dict[str, str]] = WeakKeyDictionary()  # By HEAD, then by former path.


def followed(workspace: Workspace, head: Snapshot, proposal: Proposal) -> Proposal:
    moves = moves_of(workspace, head, proposal.changes)
    return (
        proposal.model_copy(update={"changes": tuple(c.repathed(moves) for c in proposal.changes)})
        if moves
        else proposal
    )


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
    search = (f"-{_MOST_EXPERT_COMMITS}", "--diff-filter=AD") if in_expert else ("-1", "--diff-filter=D")
    log = workspace.repository.git.attempt("log", *search, "--no-renames", "--format=%H %P", revision, "--", root)
    for commit, *parents in map(str.split, log.stdout.decode().splitlines()):
        if parents and _holds(before := workspace.at(parents[0]), path):
            after = workspace.at(commit)
            if not _holds(after, path):
                names = {after.proposal_path(new) for new in after.listing.keys() - before.listing.keys()}
                come = {name: after.file(after.locate(name)) for name in names if not _holds(before, name)}
                return new_name(InMemory({path: before.file(before.locate(path))}), InMemory(come), path, come)
    return None
