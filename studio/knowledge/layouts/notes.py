"""Notes and skills: AGENTS.md and its kin, memory folders, and any Markdown that the config adds."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from studio.knowledge.config import covers
from studio.knowledge.document import File
from studio.knowledge.entry import Entry
from studio.knowledge.layouts.base import Agent, DocumentInfo, Layout, Tree, file_parts, request_parts
from studio.knowledge.paths import folder_of, is_skill, label_of, name_of
from studio.knowledge.prompt import Prompt

MEMORY_LINES, MEMORY_BYTES = 200, 25_000
_FILES = ("agents.md", "claude.md", "memory.md", "lessons.md", "gotchas.md", "pitfalls.md")
_FOLDER = re.compile(
    r"((?:.*/)?(?:(?:\.claude/agent-memory|\.squad/agents)/([^/]+)|\.learnings|memory-bank|docs/solutions|\.jules))/",
    re.I,
)
_CAPPED = re.compile(r"(^|/)\.claude/agent-memory/[^/]+/memory\.md$", re.I)


class Notes(Layout):
    name = "notes"
    label = "Notes and skills"
    summary = "A plain AGENTS.md that any coding agent reads."
    order = 90  # Last, since it takes whatever Markdown the config includes.
    may_be_one_file = True

    def discover(self, tree: Tree, paths: Sequence[str]) -> list[Agent]:
        owners: dict[tuple[str, str, str], list[str]] = defaultdict(list)
        for path in paths:
            if owner := _owner(tree, path):
                owners[owner].append(path)
        return [
            Agent(
                identity, name, self.name, root, tuple(map(_info, sorted(files, key=lambda p: not _CAPPED.search(p))))
            )
            for (identity, name, root), files in sorted(owners.items(), key=lambda item: ("/" in item[0][0], item[0]))
        ]

    def prompt(self, tree: Tree, agent: Agent, task: str, design: str) -> Prompt:
        parts = file_parts(tree, agent.documents)
        capped = [replace(part, text=_loaded_part(part.text)) if _CAPPED.search(part.path) else part for part in parts]
        return Prompt((*capped, *request_parts(tree, task, design)))

    def never_loaded(self, tree: Tree, agent: Agent, entry: Entry) -> str:
        if _CAPPED.search(entry.path) and entry.end > len(_loaded_part(tree.document(entry.path).text)):
            return f"Only the first {MEMORY_LINES} lines or {MEMORY_BYTES:,} bytes of this file are loaded."
        return ""

    def starter(self) -> dict[str, File]:
        return {"AGENTS.md": File(b"# Notes for agents\n\n## Lessons\n\n- Keep each lesson short enough to act on.\n")}


def can_be_included(path: str) -> bool:
    """Whether `include` in the config could make this file knowledge."""
    return path.lower().endswith(Notes.endings)


def _owner(tree: Tree, path: str) -> tuple[str, str, str] | None:
    """The id, name and folder of the agent that a file belongs to."""
    folder, name = folder_of(path), name_of(path).lower()
    if found := _FOLDER.match(path):
        return found[1], found[2] or found[1], found[1]
    if name == "skill.md":
        return folder or path, name_of(folder) or path, folder
    if name in _FILES or path in tree.config.include:
        return path, path, folder
    if covers(tree.config.include, path):
        added = next((p for p in tree.config.include if path.startswith(p + "/")), folder)
        return added or path, added or path, added
    return None


def _info(path: str) -> DocumentInfo:
    whole = is_skill(path) or "docs/solutions/" in path.lower()
    return DocumentInfo(path, label_of(path) if whole else name_of(path), "open", "whole" if whole else None)


def _loaded_part(text: str) -> str:
    return "\n".join(text.split("\n")[:MEMORY_LINES]).encode()[:MEMORY_BYTES].decode(errors="ignore")


LAYOUT = Notes()
