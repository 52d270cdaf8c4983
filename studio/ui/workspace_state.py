"""Reads a workspace on a worker, and tells cheaply whether it has changed since."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from studio.knowledge.layouts import ENDINGS, LINKS
from studio.workspace import Snapshot, Workspace

TYPING = "typing"
"""The folder under `Workspace.local` that keeps text which has not been saved."""
_WATCHED = (*ENDINGS, *LINKS, ".toml", ".gitignore")
_Mark = tuple[int, int, int] | None
_InboxMark = tuple[_Mark, ...]


@dataclass(frozen=True)
class Stamp:
    """Git's status says which files are uncommitted, and their marks say whether they have changed again."""

    commit: str | None
    branch: str
    status: Mapping[str, str]
    marks: Mapping[str, _Mark]
    inbox: _InboxMark
    operation: str | None  # A merge or the like, under way in git.
    is_detached: bool


@dataclass(frozen=True)
class WorkspaceState:
    workspace: Workspace
    snapshot: Snapshot
    stamp: Stamp

    def paths_changed_since(self, earlier: "WorkspaceState") -> frozenset[str]:
        old, new = earlier.snapshot, self.snapshot
        differing = {path for path, _ in old.listing.items() ^ new.listing.items()}
        differing |= {path for path, _ in earlier.stamp.marks.items() ^ self.stamp.marks.items()}
        known = (old.catalogue.documents, old.catalogue.fixtures, new.catalogue.documents, new.catalogue.fixtures)
        return frozenset(p for p in differing if p.startswith(".studio/") or any(p in paths for paths in known))


def read_workspace(workspace: Workspace) -> WorkspaceState:
    """Raises `NotARepository` for a plain folder, before any time goes into listing it."""
    inbox = _inbox_mark(workspace)
    snapshot = workspace.snapshot()
    stamp = _stamp(workspace, snapshot.revision, snapshot.status, inbox)
    # Found here, so that the UI thread may ask for agents and their documents without touching a file.
    _ = snapshot.catalogue.documents, snapshot.config
    return WorkspaceState(workspace, snapshot, stamp)


def current_stamp(workspace: Workspace) -> Stamp:
    status = workspace.repository.status()
    commit = workspace.repository.commit_id()
    return _stamp(workspace, commit, status, _inbox_mark(workspace))


def _stamp(workspace: Workspace, commit: str | None, status: Mapping[str, str], inbox: _InboxMark) -> Stamp:
    operation, is_detached = workspace.repository.operation_under_way(), workspace.repository.branch() is None
    return Stamp(commit, workspace.branch, status, _marks(workspace, status), inbox, operation, is_detached)


def _marks(workspace: Workspace, status: Mapping[str, str]) -> dict[str, _Mark]:
    watched = (path for path in status if path.lower().endswith(_WATCHED) or path.startswith(".studio/"))
    return {path: _mark(workspace.folder / path) for path in watched}


def _inbox_mark(workspace: Workspace) -> _InboxMark:
    # Records are renamed into place, so their folder changes with any of them.
    folders = (workspace.private / "proposals", workspace.hand_edits / "proposals", workspace.private / "reviews")
    return tuple(map(_mark, folders))


def _mark(path: Path) -> _Mark:
    try:
        found = os.lstat(path)
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size, found.st_ino
