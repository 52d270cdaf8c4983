"""The lessons that a tool has loaded by itself, which it would be a waste to give it again."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from studio.errors import StudioError
from studio.knowledge.tools import TOOLS
from studio.repository.disk import Disk
from studio.serving.index import LessonIndex
from studio.serving.ranking import Recalled
from studio.text.encoding import decode
from studio.workspace import Snapshot
from studio.workspace.usage import lesson_id


@dataclass(frozen=True)
class RunningTool:
    """A running coding agent."""

    tool: str
    top: Path  # Of its copy of the workspace, which may be another worktree's.
    folder: str = ""  # Where it was started, from there.
    subagent: str = ""


def loaded_by(index: LessonIndex, asker: RunningTool | None, touching: Sequence[str]) -> Callable[[Recalled], bool]:
    if asker is None or asker.tool not in TOOLS:
        return lambda lesson: False
    # Working it out lists every file. A large workspace can afford that for each folder, but not for each call.
    touching = sorted(touching) if index.is_small else []
    key = json.dumps([asker.tool, asker.folder, asker.subagent, touching])
    row = index.database.execute("SELECT lessons FROM loaded WHERE asker = ?", (key,)).fetchone()
    if row is None:
        row = (json.dumps(_loaded(index.workspace.at(), asker, touching)),)
        index.database.execute("REPLACE INTO loaded VALUES (?, ?)", (key, row[0]))
    paths: dict[str, str] = json.loads(row[0])

    @cache
    def on_disk(path: str) -> set[str]:
        """The tool reads its own copy, which on another branch may lack a lesson."""
        try:
            file = Disk(asker.top).file(path)
        except StudioError:
            return set()
        return {line.strip() for line in decode(file.data)[0].splitlines()} if file else set()

    def is_loaded(lesson: Recalled) -> bool:
        return lesson.id in paths and on_disk(paths[lesson.id]).issuperset(map(str.strip, lesson.text.splitlines()))

    return is_loaded


def _loaded(head: Snapshot, asker: RunningTool, touching: Sequence[str]) -> dict[str, str]:
    """By lesson id, the file that brings it."""
    files = [file for file in head.context(asker.tool, asker.folder, touching).files if file.is_loaded]
    entries = [e for file in files for e in head.document(file.path).entries if not file.loading.misses(e.end)]
    if asker.subagent:
        memory = head.document(f".claude/agent-memory/{asker.subagent}/MEMORY.md")
        entries += [entry for entry in memory.entries if not head.never_loaded(entry)]
    return {lesson_id(entry): entry.path for entry in entries}
