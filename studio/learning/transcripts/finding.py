"""Finds the conversations that coding tools have saved for a workspace. Of other folders' it reads only the start."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from studio.jobs import Control
from studio.learning.key_spellings import fields_of
from studio.learning.transcripts.streams import RECORD_LIMIT, parse
from studio.user_files import tool_folder
from studio.workspace import Workspace
from studio.workspace.claude_folders import project_folder

_UNCUT_SLUG = 200
_OPENING_RECORDS = 30


@dataclass(frozen=True)
class SavedConversation:
    tool: str
    path: Path
    size: int
    saved: datetime


def saved_conversations(workspace: Workspace, control: Control) -> list[SavedConversation]:
    """Those started in the workspace, below it or at its repository's top, in any worktree. The newest is first."""
    tops, found = _worktrees(workspace), []
    folders = [top / workspace.repository.prefix for top in tops]
    for tool, listing in (("Claude Code", _of_claude(tops)), ("Codex", _of_codex()), ("Gemini CLI", _of_gemini())):
        for path, started_in in listing:
            control.check()
            with suppress(OSError, ValueError):
                folder = Path(os.path.realpath(started_in))
                if os.path.isabs(started_in) and (folder in tops or any(map(folder.is_relative_to, folders))):
                    stat = path.stat()
                    found.append(
                        SavedConversation(tool, path, stat.st_size, datetime.fromtimestamp(stat.st_mtime, UTC))
                    )
    return sorted(found, key=lambda each: each.saved, reverse=True)


def _worktrees(workspace: Workspace) -> list[Path]:
    common = workspace.repository.common_dir
    tops = [workspace.repository.top, *[common.parent] * (common.name == ".git")]
    for pointer in common.glob("worktrees/*/gitdir"):
        with suppress(OSError):
            tops.append((pointer.parent / os.fsdecode(pointer.read_bytes().strip())).parent)
    return list({top.resolve() for top in tops})


def _of_claude(tops: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    """A subfolder and a neighbour, such as app/web and app-web, have one name here, so the records decide."""
    starts = tuple(project_folder(top).name[:_UNCUT_SLUG].lower() for top in tops)
    for folder in (tool_folder("claude") / "projects").glob("*/"):
        for path in folder.glob("*.jsonl") if folder.name.lower().startswith(starts) else ():
            first = next((record for record in _opening(path) if "cwd" in record), {})
            if not first.get("is_sidechain"):
                yield path, str(first.get("cwd", ""))


def _of_codex() -> Iterator[tuple[Path, str]]:
    for path in (tool_folder("codex") / "sessions").rglob("rollout-*.jsonl"):
        session = fields_of(next(_opening(path), {}).get("payload"))
        if "subagent" not in fields_of(session.get("source")):  # Its “user” is another agent.
            yield path, str(session.get("cwd", ""))


def _of_gemini() -> Iterator[tuple[Path, str]]:
    for marker in (tool_folder("gemini") / "tmp").glob("*/.project_root"):
        with suppress(OSError):
            folder = marker.read_text("utf-8", "replace").strip()
            yield from ((path, folder) for path in marker.parent.glob("chats/session-*.json*"))


def _opening(path: Path) -> Iterator[dict[str, Any]]:
    if path.is_file():
        with suppress(OSError), path.open(encoding="utf-8", errors="replace") as file:
            for line in islice(iter(lambda: file.readline(RECORD_LIMIT), ""), _OPENING_RECORDS):
                yield fields_of(parse(line))
