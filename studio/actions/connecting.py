"""Connecting a coding tool to a workspace, disconnecting it, and telling how each tool stands."""

import os
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from filelock import FileLock

from studio.connections.empty_parts import keep_empty_parts
from studio.connections.planning import SettingsEdit, plan_edits
from studio.connections.tools import TOOL_SETUPS, ToolSetup
from studio.errors import StudioError
from studio.storage import write_atomically
from studio.user_files import config_folder
from studio.workspace import Workspace
from studio.workspace.usage import last_asked

_LOCK_PATIENCE = 10  # Seconds.


@dataclass(frozen=True)
class ToolState:
    tool: ToolSetup
    state: Literal["connected", "outdated", "disconnected", "not found", "unreadable"]
    """Outdated: a part is missing, or names another copy of the studio."""
    last_asked: datetime | None
    problem: str = ""


def connect(workspace: Workspace, tool: ToolSetup, *, remove: bool = False) -> list[SettingsEdit]:
    """The edits are worked out afresh, since a running tool may have saved its settings after they were shown."""
    config_folder().mkdir(parents=True, exist_ok=True)
    with FileLock(config_folder() / "connections.lock", timeout=_LOCK_PATIENCE):
        edits = plan_edits(workspace, tool, remove=remove)
        for edit in edits:
            target = edit.path.resolve()
            if not all(os.access(each, os.W_OK) for each in (target, target.parent) if each.exists()):
                raise StudioError(f"{edit.path} is read-only, so nothing was changed.")
        for edit in edits:
            keep_empty_parts(edit.path, edit.were_empty)
            _write(edit)
    return edits


def _write(edit: SettingsEdit) -> None:
    target = edit.path.resolve()  # People link their settings into a repository of dotfiles.
    try:
        if edit.data is None:
            target.unlink()
        else:
            is_new = not target.exists()
            write_atomically(target, edit.data)
            if is_new:
                target.chmod(0o600)  # The tool may come to keep keys in it.
    except OSError as error:
        raise StudioError(f"{edit.path} could not be saved: {error.strerror}.") from error


def tool_states(workspace: Workspace) -> list[ToolState]:
    asked = last_asked(workspace)
    return [_state_of(workspace, tool, asked.get(tool.id)) for tool in TOOL_SETUPS.values()]


def _state_of(workspace: Workspace, tool: ToolSetup, asked: datetime | None) -> ToolState:
    try:
        if plan_edits(workspace, tool, remove=True):
            return ToolState(tool, "outdated" if plan_edits(workspace, tool) else "connected", asked)
    except StudioError as error:
        return ToolState(tool, "unreadable", asked, error.message)
    return ToolState(tool, "disconnected" if tool.is_installed else "not found", asked)
