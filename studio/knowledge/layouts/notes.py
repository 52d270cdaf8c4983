"""Notes and skills: each coding agent's instructions, skills, memory folders, and any Markdown that the config adds."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from studio.knowledge.document import File
from studio.knowledge.entry import Entry, Split
from studio.knowledge.layouts.base import (
    Access,
    Agent,
    DocumentInfo,
    Layout,
    Tree,
    file_parts,
    memory_parts,
    request_parts,
)
from studio.knowledge.loading import Loading
from studio.knowledge.memory_index import is_index, memory_loading
from studio.knowledge.note_homes import MARKDOWN, NoteHomes, NotePlace, Role
from studio.knowledge.paths import folder_of, is_skill, label_of, name_of, stem_of
from studio.knowledge.prompt import Part, Prompt
from studio.knowledge.tools import TOOLS
from studio.knowledge.tools.base import HEADINGS, INSTRUCTIONS, Home, project_of
from studio.knowledge.tools.tool_files import ENDINGS

_BY_ROLE: dict[str, Loading] = {
    "skill": Loading("on-demand", "A skill's body is read when the skill is used.", "docs"),
    "reference": Loading("on-demand", "It is read when its skill sends the agent to it.", "docs"),
    "command": Loading("on-demand", "A command is read when a person calls it.", "docs"),
    "library": Loading("on-demand", "It is part of a library, which the agent searches when it needs to."),
    "definition": Loading("always", "It is given whenever this subagent runs.", "docs"),
}
_ASSUMED = Loading("always", "No tool that the studio knows loads it, so the agent is presumably told to read it.")


class Notes(Layout):
    name = "notes"
    label = "Notes and skills"
    summary = "A plain AGENTS.md that any coding agent reads."
    order = 90  # Last, since it takes whatever Markdown the config includes.
    endings = ENDINGS
    may_be_one_file = True

    def discover(self, tree: Tree, paths: Sequence[str]) -> list[Agent]:
        by_id: dict[str, dict[str, NotePlace]] = defaultdict(dict)
        for path, place in NoteHomes(tree.contexts.files, paths, tree.paths, tree.config.include).places().items():
            by_id[place.home.id][path] = place
        return sorted(map(self._agent, by_id.values()), key=_agent_order)

    def _agent(self, places: dict[str, NotePlace]) -> Agent:
        paths = sorted(places, key=lambda path: _listing_order(path, places[path]))
        home = places[paths[0]].home
        is_lone = home.heading == INSTRUCTIONS and len(paths) == 1
        name, root = (paths[0], folder_of(paths[0])) if is_lone else (home.name, home.root)
        documents = tuple(_info(path, home, places[path].role) for path in paths)
        return Agent(
            home.id, name, self.name, root, documents, heading=home.heading, owns_root=home.owns_root, tool=home.tool
        )

    def prompt(self, tree: Tree, agent: Agent, task: str, design: str) -> Prompt:
        parts = self._context_parts(tree, agent) if agent.tool else self._own_parts(tree, agent)
        return Prompt((*parts, *request_parts(tree, task, design)))

    def _context_parts(self, tree: Tree, agent: Agent) -> Sequence[Part]:
        """Its tool is started in the deepest folder that has all of its files."""
        own = [info.path for info in agent.documents if info.role != "import"]
        parts = tree.context(agent.tool, posixpath.commonpath([project_of(path) for path in own] or [""])).prompt.parts
        for path in {part.path for part in parts}.intersection(own):
            tree.document(path).readable()
        is_left_out = len(agent.documents) == 1 and all(part.path not in own for part in parts)
        # Where letter case does not count, claude.md is read after all.
        return (*parts, *file_parts(tree, agent.documents)) if is_left_out and _is_misspelt(agent) else parts

    def _own_parts(self, tree: Tree, agent: Agent) -> Sequence[Part]:
        given = [
            info
            for info in agent.documents
            if info.role in ("skill", "unlisted") or self.loading(tree, agent, info).when == "always"
        ]
        memory = [info for info in given if info.role == "memory" and is_index(info.path)]
        return [*memory_parts(tree, memory), *file_parts(tree, [info for info in given if info not in memory])]

    def always_loaded(self, tree: Tree, agent: Agent) -> Prompt:
        if agent.tool:
            return tree.context(agent.tool).prompt
        return Prompt(
            () if any(info.role == "skill" for info in agent.documents) else tuple(self._own_parts(tree, agent))
        )

    def loading(self, tree: Tree, agent: Agent, info: DocumentInfo) -> Loading:
        by_tools = tree.contexts.loadings(info.path)
        if by_tools and (by_tools[0].when == "always" or info.role not in ("reference", "memory")):
            return by_tools[0]
        if info.role == "memory":
            return memory_loading(info.path, tree.contexts.files.text(agent.documents[0].path))
        return _BY_ROLE.get(info.role, _ASSUMED)

    def never_loaded(self, tree: Tree, agent: Agent, entry: Entry) -> str:
        if not (info := tree.info(entry.path)):
            return ""
        reason = self.loading(tree, agent, info).misses(entry.end)
        return reason if reason and all(each.misses(entry.end) for each in tree.contexts.loadings(info.path)) else ""

    def starter(self) -> dict[str, File]:
        return {"AGENTS.md": File(b"# Notes for agents\n\n## Lessons\n\n- Keep each lesson short enough to act on.\n")}


def lone_agents(paths: Sequence[str]) -> list[Agent]:
    """One for each file that has only the name of knowledge. A skill goes by its folder."""
    agents = []
    for path in paths:
        name, folder = name_of(path).lower(), folder_of(path)
        if name in ("agents.md", "claude.md", "memory.md", "skill.md"):
            identity, title = (folder, name_of(folder)) if name == "skill.md" and folder else (path, path)
            info = DocumentInfo(path, name_of(path), split="whole" if is_skill(path) else None, role="unlisted")
            agents.append(Agent(identity, title, Notes.name, folder, (info,), owns_root=False))
    return agents


def archives(agents: Sequence[Agent]) -> list[Agent]:
    """One for each folder, such as `_alumni`, in which agents have been set aside."""
    held: dict[str, list[DocumentInfo]] = defaultdict(list)
    for agent in agents:
        if name_of(folder := folder_of(agent.root)).startswith("_"):
            held[folder] += [replace(info, role="unlisted") for info in agent.documents]
    return [Agent(folder, name_of(folder), Notes.name, folder, tuple(infos)) for folder, infos in held.items()]


def can_be_included(path: str) -> bool:
    """Whether this file is knowledge, or would be if `include` in the config named its folder."""
    return path.lower().endswith(MARKDOWN) or any(tool.own.search(path) for tool in TOOLS.values())


def _is_misspelt(agent: Agent) -> bool:
    name = name_of(agent.documents[0].path)
    return name != agent.id and name.lower() == agent.id.lower()


def _agent_order(agent: Agent) -> tuple[int, bool, bool, bool, str]:
    """Folders of commands follow the skills, with which they share a heading."""
    has_commands = agent.documents[0].role == "command"
    return HEADINGS.index(agent.heading), has_commands, "/" in agent.id, "/_" in agent.id, agent.id


def _listing_order(path: str, place: NotePlace) -> tuple[bool, bool, bool, list[str], str]:
    """The main file, those beside it, those in folders, and then what they import."""
    is_main = place.role == "skill" or (place.role == "memory" and is_index(path)) or path == place.home.id
    # A person looks a command up by its name, so "fix" comes before "fix-issue", and 2 before 10.
    name = re.sub(r"\d+", lambda n: n[0].zfill(9), stem_of(path).casefold()) if place.role == "command" else path
    return not is_main, place.role == "import", bool(_section(path, *place)), folder_of(path).split("/"), name


def _section(path: str, home: Home, role: Role) -> str:
    if role == "import":
        return "Imported"
    if home.heading == INSTRUCTIONS:
        return "" if project_of(path) == folder_of(path) or home.id != "CLAUDE.md" else folder_of(path)
    base = folder_of(home.id) if home.tool else home.root
    return folder_of(path).removeprefix(base).lstrip("/") if path.startswith(base) else ""


def _info(path: str, home: Home, role: Role) -> DocumentInfo:
    whole = is_skill(path) or role == "command" or "docs/solutions/" in path.lower()
    split: Split | None = (
        "whole" if whole else "sections" if role == "rule" and not path.endswith(("MEMORY.md", "USER.md")) else None
    )
    section = _section(path, home, role)
    label = label_of(path) if whole else name_of(path)
    if role == "import" or (home.heading == INSTRUCTIONS and project_of(path) and not section):
        label = path
    access: Access = "people" if role == "definition" or (role == "rule" and name_of(path) == "SOUL.md") else "open"
    may_import = role == "import" or any(tool.most_hops and tool.own.search(path) for tool in TOOLS.values())
    may_import = may_import or name_of(path) == "AGENTS.md"
    return DocumentInfo(path, label, access, split, section, role=role, shapes_catalogue=may_import)


LAYOUT = Notes()
