"""Claude Code's subagents: which files define one, and which memory folder each keeps."""

import re
from typing import NamedTuple

from studio.knowledge.loading import Loading
from studio.knowledge.memory_index import memory_loading
from studio.knowledge.paths import join, name_of, stem_of
from studio.knowledge.tools.base import project_of
from studio.knowledge.tools.tool_files import ToolFiles
from studio.text.front_matter import read_front_matter

_UNDER_DEFINITIONS = re.compile(r"((?:.*?/)??\.claude/agents)/(?:([^/]+)/)?", re.I)
_MEMORY_FOLDER = re.compile(r"((?:.*/)?\.claude/agent-memory(?:-local)?/[^/]+)/", re.I)


class Subfolder(NamedTuple):
    definitions: str  # The .claude/agents folder.
    name: str


def subfolder_of(path: str) -> Subfolder | None:
    found = _UNDER_DEFINITIONS.match(path) if ".claude/" in path.lower() else None
    return Subfolder(found[1], found[2]) if found and found[2] else None


def declared_name(files: ToolFiles, path: str) -> str:
    """The name of the subagent that a file defines, or nothing if it defines none."""
    values = read_front_matter(files.text(path)).values
    return values.get("name", "") if values.get("description") else ""


def memory_folder_of(path: str) -> str:
    found = _MEMORY_FOLDER.match(path) if "agent-memory" in path.lower() else None
    return found[1] if found else ""


def memory_folder(files: ToolFiles, definition: str) -> tuple[str, bool]:
    """Where a subagent's memory is or would be, and whether its definition has it loaded."""
    text = files.text(definition)
    values = read_front_matter(text).values
    scope, name = values.get("memory"), values.get("name", "")
    name = name if re.fullmatch(r"[\w-]+", name) else stem_of(definition)
    folder = join(project_of(definition), f".claude/agent-memory{'-local' if scope == 'local' else ''}/{name}")
    return folder, scope in ("project", "local")


def subagent_memory_loading(files: ToolFiles, definition: str, path: str) -> Loading:
    folder, is_loaded = memory_folder(files, definition)
    if is_loaded and memory_folder_of(path) == folder:
        return memory_loading(path, files.text(join(folder, "MEMORY.md")))
    if memory_folder_of(path) in files.text(definition):
        return Loading("on-demand", f"{name_of(definition)} has no “memory: project”, but it names this folder.")
    why = f"Its subagent's memory is {folder}/." if is_loaded else f"{name_of(definition)} has no “memory: project”."
    return Loading("never", f"Claude Code does not load this folder. {why}", "docs", "claude", alarm="warning")
