"""Whose each note, rule, skill or memory is, and what part it plays there."""

import re
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Literal, NamedTuple

from studio.knowledge.config import covers
from studio.knowledge.memory_index import is_index
from studio.knowledge.paths import folder_of, join, name_of
from studio.knowledge.tools import TOOLS
from studio.knowledge.tools.base import SKILLS, SUBAGENTS, Home
from studio.knowledge.tools.tool_files import ToolFiles

Role = Literal["", "rule", "import", "skill", "reference", "command", "definition", "memory", "library"]
MARKDOWN = (".md", ".mdc")

_LONE_NAMES = ("memory.md", "lessons.md", "gotchas.md", "pitfalls.md")
_SUBAGENT_MEMORY = re.compile(r"((?:.*/)?\.claude/agent-memory(?:-local)?/([^/]+))/", re.I)
_SQUAD_MEMBER = re.compile(r"((?:.*/)?\.squad/agents/(_[^/]+/)?([^/]+))/", re.I)
_SQUAD = re.compile(
    r"((?:.*/)?\.squad)/(?:decisions[^/]*|decisions/.+|team|routing|ceremonies|identity/(?:now|wisdom))\.md$"
)
_NOTE_FOLDER = re.compile(r"((?:.*/)?(?:\.learnings|memory-bank|docs/solutions|\.jules))/", re.I)
# What a team has written for all of its agents, or for subagents that its own code starts.
_HANDBOOK = re.compile(
    r"((?:.*/)?(?:agents?[-_](?:handbook|instructions|notes|rules)|\.claude/agents/_[^/]+)|subagents)/(?!README)"
)
_MEMORY_BANK_CORE = re.compile(r"(?:projectbrief|(?:product|active|tech)context|systempatterns|progress)\.md", re.I)
_COMMANDS = re.compile(
    r"((?:.*/)?\.(?:claude/(?:commands|workflows)|cursor/commands|github/prompts|(?:windsurf|devin)/workflows))/"
)
_DEFINITION = re.compile(r"(?:^|/)\.(?:github|gemini|cursor)/agents/(?!README)[^/]+$")
_MANUAL_PAGE = re.compile(
    r"(?:^|/)(?i:docs?|documentation|design|website|wiki)/(?:.*/)?(?:agents|claude|memory|skill)\.md$"
)
_TYPED_NOTE = re.compile(r"(?:feedback|project|reference|user)_")
_NOT_MEMORY = {"readme.md", "agents.md", "claude.md", "gemini.md", "soul.md", "skill.md"}


class NotePlace(NamedTuple):
    home: Home
    role: Role = ""


class NoteHomes:
    """`paths` are those that no other layout has claimed, and `every_path` has the rest too."""

    def __init__(
        self, files: ToolFiles, paths: Sequence[str], every_path: Sequence[str], include: tuple[str, ...]
    ) -> None:
        self._files, self._paths, self._every_path, self._include = files, paths, every_path, include
        self._skills = {folder_of(path) for path in paths if name_of(path) == "SKILL.md"}
        self._indexes = {folder_of(path) for path in paths if name_of(path) == "MEMORY.md"}

    def places(self) -> dict[str, NotePlace]:
        places = {path: place for path in self._paths if (place := self._own_place(path) or self._included(path))}
        handbooks = {path: place for path in self._paths if (place := _in_a_handbook(path))}
        return handbooks | self._imported(places) | places

    def _own_place(self, path: str) -> NotePlace | None:
        if _MANUAL_PAGE.search(path):
            return None
        if not path.lower().endswith(".md"):
            return self._of_a_tool(path)
        return self._of_a_skill(path) or _in_a_known_folder(path) or self._of_a_tool(path) or self._of_a_memory(path)

    def _of_a_skill(self, path: str) -> NotePlace | None:
        folder = folder_of(path)
        if name_of(path).lower() == "skill.md":
            is_blank_form = name_of(folder).startswith(".") and folder not in self._skills
            return None if is_blank_form else NotePlace(_skill_home(folder, path), "skill")
        while folder and folder not in self._skills:
            folder = folder_of(folder)
        # A skill at the top of a repository shares it with much that is not its own.
        if folder or ("" in self._skills and path.startswith(("references/", "reference/"))):
            return NotePlace(_skill_home(folder, "SKILL.md"), "reference")
        return None

    def _of_a_tool(self, path: str) -> NotePlace | None:
        homes = (tool.home(self._files, path) for tool in TOOLS.values() if tool.own.search(path))
        return NotePlace(home, "rule") if (home := next(filter(None, homes), None)) else None

    def _of_a_memory(self, path: str) -> NotePlace | None:
        folder, name = folder_of(path), name_of(path)
        if folder in self._memories and name.lower() not in _NOT_MEMORY:
            index, is_all_memory = join(folder, "MEMORY.md"), self._memories[folder]
            if is_all_memory or path == index or _TYPED_NOTE.match(name):
                return NotePlace(Home(index, index, folder, owns_root=is_all_memory), "memory")
        return NotePlace(_alone(path)) if name.lower() in _LONE_NAMES else None

    @cached_property
    def _memories(self) -> dict[str, bool]:
        """The folders in which a MEMORY.md has notes beside it, and whether they hold nothing else."""
        names: dict[str, list[str]] = defaultdict(list)
        for path in self._every_path if self._indexes else ():
            if folder_of(path) in self._indexes and not name_of(path).startswith("."):
                names[folder_of(path)].append(name_of(path).lower())
        memories = {}
        for folder, own in names.items():
            notes = [name for name in own if name.endswith(".md") and name not in _NOT_MEMORY and not is_index(name)]
            has_only_notes = len(notes) == len(own) - 1 and not set(notes) <= set(_LONE_NAMES)
            if has_only_notes or name_of(folder) == "memory":
                memories[folder] = True
            elif any(map(_TYPED_NOTE.match, notes)):
                memories[folder] = False
        return memories

    def _included(self, path: str) -> NotePlace | None:
        if path in self._include:
            return NotePlace(_alone(path))
        # A folder's other text files are rarely knowledge, so a pattern has to ask for them.
        asked_for = any(pattern.endswith(".txt") and fnmatchcase(path, pattern) for pattern in self._include)
        if not covers(self._include, path) or not (asked_for or path.lower().endswith(MARKDOWN)):
            return None
        added = next((each for each in self._include if path.startswith(each + "/")), folder_of(path))
        return NotePlace(Home(added, added, added) if added else _alone(path))

    def _imported(self, places: dict[str, NotePlace]) -> dict[str, NotePlace]:
        """What a tool's own files import or are links to."""
        free = set(self._paths)
        found: dict[str, NotePlace] = {}
        for tool in TOOLS.values():
            for first in self._files.matching(tool.own):
                real = self._files.real(first)
                if (first == real and first not in places) or not (home := tool.home(self._files, first)):
                    continue
                seen, reached = {real}, [first]
                for _ in range(tool.most_hops):
                    targets = (each for path in reached for each in tool.imports(path, self._files.text(path)))
                    reached = [path for path in dict.fromkeys(map(self._files.real, targets)) if path not in seen]
                    seen.update(reached)
                found |= {path: NotePlace(home, "import") for path in seen & free if path not in found}
        return found


def _in_a_known_folder(path: str) -> NotePlace | None:
    if found := _SUBAGENT_MEMORY.match(path):
        return NotePlace(Home(found[1], found[2], found[1]), "memory")
    if found := _SQUAD_MEMBER.match(path):
        name = f"{found[3]} (retired)" if found[2] else found[3]
        return NotePlace(Home(found[1], name, found[1], SUBAGENTS), "library" if found[2] else "")
    if found := _SQUAD.match(path):
        is_read_first = folder_of(path) == found[1] and "archive" not in path
        team = Home(f"{found[1]}/team", join(folder_of(found[1]), "Squad team"), found[1], owns_root=False)
        return NotePlace(team, "" if is_read_first else "library")
    if found := _NOTE_FOLDER.match(path):
        kind = name_of(found[1]).lower()
        is_library = kind == "solutions" or (kind == "memory-bank" and not _MEMORY_BANK_CORE.fullmatch(name_of(path)))
        return NotePlace(Home(found[1], found[1], found[1]), "library" if is_library else "")
    if found := _COMMANDS.match(path):
        return NotePlace(Home(found[1], found[1], found[1], SKILLS), "command")
    if _DEFINITION.search(path):
        return NotePlace(Home(path, name_of(path), folder_of(path), SUBAGENTS, owns_root=False), "definition")
    return None


def _in_a_handbook(path: str) -> NotePlace | None:
    found = _HANDBOOK.match(path) if path.endswith(".md") else None
    return NotePlace(Home(found[1], found[1], found[1]), "library") if found else None


def _skill_home(folder: str, path: str) -> Home:
    return Home(folder or path, name_of(folder) or path, folder, SKILLS, owns_root=bool(folder))


def _alone(path: str) -> Home:
    return Home(path, path, folder_of(path), owns_root=False)
