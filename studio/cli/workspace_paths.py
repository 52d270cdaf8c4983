"""Paths as people type them."""

import posixpath
from pathlib import Path

from studio.errors import StudioError
from studio.workspace import Workspace


def inside(workspace: Workspace, typed: str) -> str:
    """Relative to the workspace and with forward slashes. The workspace itself is the empty path."""
    path = Path(typed)
    if path.is_absolute() and (real := path.parent.resolve() / path.name).is_relative_to(workspace.folder):
        typed = real.relative_to(workspace.folder).as_posix()
    normal = posixpath.normpath(typed.replace("\\", "/"))
    if Path(normal).is_absolute() or normal.split("/")[0] == "..":
        raise StudioError(f"{typed} is outside the workspace.")
    return "" if normal == "." else normal
