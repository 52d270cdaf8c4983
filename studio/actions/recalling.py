"""Recalling committed lessons for a task. Hooks call this, so it imports no write path."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from studio.errors import StudioError
from studio.serving.choosing import RecallRequest, choose
from studio.serving.doubts import check_if_due
from studio.serving.index import LessonIndex, with_index
from studio.serving.loaded import RunningTool
from studio.serving.ranking import MOST_RANKED, Recalled
from studio.text.encoding import encodable
from studio.user_files import with_home
from studio.workspace import Workspace
from studio.workspace.usage import note_served

PREAMBLE = "Lessons that this project's people have approved, from Knowledge Studio. Apply those that bear on the task."


def recall(
    workspace: Workspace, request: RecallRequest, *, checking: Literal["any", "small", "none"] = "any"
) -> list[Recalled]:
    """They count as served if the request has an asker. `checking` says in which workspaces to wait for Health."""
    if not request.task.strip() and not request.files:
        raise StudioError("Give a task, or a file that you are working on.")
    if not 1 <= request.limit <= MOST_RANKED or request.tokens < 1:
        raise StudioError(f"The limit must be from 1 to {MOST_RANKED} lessons, and the budget at least 1 token.")
    request = replace(request, task=encodable(request.task), files=_from_the_top(workspace, request.files))

    def work(index: LessonIndex) -> list[Recalled]:
        if checking != "none":
            check_if_due(index, large_too=checking == "any")
        return choose(index, request)

    lessons = with_index(workspace, work)
    if request.asker:
        note_served(workspace, [lesson.id for lesson in lessons], request.asker.tool)
    return lessons


def prepare(workspace: Workspace, *, checking: bool = True) -> None:
    """Does the slow part of the next recall now."""
    with_index(workspace, lambda index: check_if_due(index, large_too=True) if checking else None)


def closest_lessons(workspace: Workspace, text: str, limit: int, *, fitting: bool = False) -> list[Recalled]:
    """The ranking alone, with no budget and no wait for Health."""
    return recall(workspace, RecallRequest(text, limit=limit, tokens=sys.maxsize, fitting=fitting), checking="none")


def for_an_agent(lessons: Sequence[Recalled]) -> str:
    return "\n\n".join([PREAMBLE, *(lesson.for_an_agent for lesson in lessons)])


def workspace_around(folder: Path) -> Path:
    """An agent may stand in any subfolder. The nearest folder with the studio's records wins, else the top."""
    folder = with_home(folder).resolve()
    top = _top_of(folder) if folder.is_dir() else None
    inside = (each for each in (folder, *folder.parents) if top in each.parents)
    return next((each for each in inside if (each / ".studio").is_dir()), top or folder)


def running_tool_in(workspace: Workspace, tool: str, cwd: Path) -> RunningTool:
    """A tool that stands in some folder of this workspace, or of its copy in another worktree."""
    cwd = cwd.resolve()
    top = (_top_of(cwd) or workspace.repository.top) / workspace.repository.prefix
    if not cwd.is_relative_to(top):
        return RunningTool(tool, workspace.folder)
    return RunningTool(tool, top, "/".join(cwd.relative_to(top).parts))


def _top_of(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)


def _from_the_top(workspace: Workspace, files: Sequence[str]) -> list[str]:
    """A path in another worktree stays whole, since a lesson's citation matches the end of a path."""
    top = workspace.folder.as_posix().rstrip("/") + "/"
    return [encodable(path).replace("\\", "/").removeprefix(top).removeprefix("./") for path in files]
