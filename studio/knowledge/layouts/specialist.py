"""Specialists: a definition under .claude/agents, and a folder of Markdown lessons for each."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from studio.knowledge.document import File
from studio.knowledge.entry import Entry, Split
from studio.knowledge.layouts.base import (
    Agent,
    DocumentInfo,
    Layout,
    Tree,
    file_parts,
    memory_parts,
    request_parts,
    text_of,
)
from studio.knowledge.lesson import PREFIXES
from studio.knowledge.loading import Loading
from studio.knowledge.markdown_spans import headings
from studio.knowledge.memory_index import is_index
from studio.knowledge.paths import folder_of, join, label_of, name_of, stem_of
from studio.knowledge.prompt import Part, Prompt
from studio.knowledge.subagents import (
    declared_name,
    memory_folder,
    memory_folder_of,
    subagent_memory_loading,
    subfolder_of,
)
from studio.knowledge.tools.base import project_of
from studio.knowledge.tools.tool_files import ToolFiles

_DEFINITIONS = ".claude/agents"
ON_DEMAND = "on-demand"
"""The folder, among a specialist's files, of those that are left out of its prompt."""
SIGNPOST = "More lessons, to read when needed"  # The title of the entry that leads there.
_SHELF_NAME = re.compile(r"specialist|knowledge")
_NOT_SPECIALISTS = re.compile(r"(^|/)(\.claude/agent-memory|\.squad|\.learnings|\.jules|memory-bank|skills)(/|$)", re.I)
_DECLARED = re.compile(r"^\W{0,3}(?:keywords|tags|triggers)\W{1,5}(.+)$", re.I | re.M)
_EMPTY_WORDS = {"and", "the", "for", "with", "principle", "principles", "guidelines", "rules", "standards", "readme"}
_ENDING = re.compile(r"(?:ies|ing|ed|es|s|y|e)$")


class Specialist(Layout):
    name = "specialist"
    label = "Specialists"
    summary = "A team of coding agents, each with a definition and its own patterns, gotchas and integration notes."
    order = 20
    reflects = owns_its_folder = True

    def discover(self, tree: Tree, paths: Sequence[str]) -> list[Agent]:
        files = tree.contexts.files
        definitions = _definitions(files, paths)
        defining = set(definitions.values())
        folders: dict[str, list[str]] = defaultdict(list)
        memories: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            if memory := memory_folder_of(path):
                memories[memory.lower().replace("-memory-local/", "-memory/")].append(path)
            elif path not in defining:
                home = folder_of(path).removesuffix(f"/{ON_DEMAND}")
                folders[join(*below) if (below := subfolder_of(path)) else home].append(path)
        projects = sorted({project for project, _ in definitions}, key=len, reverse=True)

        def key(folder: str) -> tuple[str, str]:
            project = next((p for p in projects if not p or folder.startswith(p + "/")), "")
            return project, name_of(folder).lower()

        named = {
            folder: {name_of(path).lower() for path in files} & PREFIXES.keys()
            for folder, files in folders.items()
            if folder and not _holds_definitions(folder) and not _NOT_SPECIALISTS.search(folder)
        }
        shelves = {
            folder_of(folder)
            for folder, names in named.items()
            if _holds_definitions(folder_of(folder))
            or ((names or key(folder) in definitions) and _SHELF_NAME.search(name_of(folder_of(folder)).lower()))
            or (names and key(folder) in definitions)
            or ("gotchas.md" in names and len(names) > 1 and name_of(folder).lower() not in ("doc", "docs"))
        }
        homes: dict[tuple[str, str], list[str]] = defaultdict(list)
        for folder, names in named.items():
            has_notes = _holds_definitions(folder_of(folder)) and any(map(_may_be_knowledge, folders[folder]))
            is_shared = name_of(folder).startswith("_")
            if folder_of(folder) in shelves and (names or (has_notes and not is_shared) or key(folder) in definitions):
                homes[key(folder)].append(folder)

        usual = Counter((project, folder_of(home[0])) for (project, _), home in homes.items())
        agents = []
        for project, name in sorted({*definitions, *homes}):
            definition, own = definitions.get((project, name)), homes.get((project, name), [])
            memory, keeps_memory = "", False
            if definition and (memories or not own):  # Reading every definition would slow each start.
                memory, keeps_memory = memory_folder(files, definition)
            remembered = memories.pop(memory.lower().replace("-memory-local/", "-memory/"), [])
            remembered += memories.pop(join(project, f".claude/agent-memory/{name}").lower(), []) if definition else []
            documents = _documents(definition, own, [path for folder in own for path in folders[folder]], remembered)
            if definition and not own:
                shelf = next((s for (p, s), _ in usual.most_common() if p == project), folder_of(definition))
                own = [memory if keeps_memory or remembered else join(shelf, stem_of(definition))]
            if definition:
                identity, title = definition[: -len(".md")], name if subfolder_of(definition) else stem_of(definition)
            else:
                identity, title = own[0], name_of(own[0])
            status = "" if len(documents) > bool(definition) else "nothing yet"
            agents.append(Agent(identity, title, self.name, own[0], documents, status))
        return agents

    def prompt(self, tree: Tree, agent: Agent, task: str, design: str) -> Prompt:
        definition = [info for info in agent.documents if info.access == "people"]
        indexes = [info for info in agent.documents if info.role == "memory" and is_index(info.path)]
        return Prompt(
            (
                *file_parts(tree, definition),
                *_matching_principles(tree, self.principles(tree, agent) if task else [], task),
                *file_parts(tree, [info for info in agent.documents if info.access == "open" and not info.role]),
                *memory_parts(tree, [info for info in indexes if self.loading(tree, agent, info).when == "always"]),
                *request_parts(tree, task, design),
            )
        )

    def principles(self, tree: Tree, agent: Agent) -> list[str]:
        project = next((project_of(info.path) for info in agent.documents if info.access == "people"), "")
        folder = join(project, "docs/principles").lower()
        inside = (path for path in tree.paths if folder_of(path).lower() == folder)
        return [path for path in inside if path.lower().endswith(".md") and not tree.is_link(path)]

    def loading(self, tree: Tree, agent: Agent, info: DocumentInfo) -> Loading:
        if info.role == "memory":
            # The agent at hand may have been picked by its memory folder, and so lack its definition.
            definition = (tree.owner(info.path) or agent).documents[0].path
            return subagent_memory_loading(tree.contexts.files, definition, info.path)
        if info.role == ON_DEMAND:
            return Loading("on-demand", f"It is in the folder {ON_DEMAND}, which the agent searches when it needs to.")
        if info.access != "people":
            return Loading("always", "Its definition, or the team's own script, presumably has it read.")
        by_claude = next((each for each in tree.contexts.loadings(info.path) if each.tool == "claude"), None)
        if by_claude and by_claude.alarm == "warning":
            return by_claude
        if by_claude and by_claude.when != "never":
            return Loading("always", "It is given whenever this subagent runs.", "docs", "claude")
        return Loading("always", "Claude Code does not know it as a subagent, so a script presumably hands it over.")

    def never_loaded(self, tree: Tree, agent: Agent, entry: Entry) -> str:
        info = tree.info(entry.path)
        return self.loading(tree, agent, info).misses(entry.end) if info and info.role == "memory" else ""

    def writable(self, tree: Tree, agent: Agent) -> list[str]:
        present = super().writable(tree, agent)
        names = {name_of(path).lower() for path in present}
        if memory_folder_of(agent.root + "/"):
            return present if "memory.md" in names else [join(agent.root, "MEMORY.md"), *present]
        keeps_others_instead = names and not names & PREFIXES.keys()
        return present + [join(agent.root, n) for n in PREFIXES if n not in names and not keeps_others_instead]

    def section_prefix(self, path: str) -> str:
        return PREFIXES.get(name_of(path).lower(), "")

    def starter(self) -> dict[str, File]:
        definition = "---\nname: reviewer\ndescription: Reviews changes for correctness.\n---\n\nYou review changes.\n"
        files = {f"{_DEFINITIONS}/reviewer/{name}": File(f"# {label_of(name)}\n".encode()) for name in PREFIXES}
        return {f"{_DEFINITIONS}/reviewer.md": File(definition.encode()), **files}


def definition_path(agents: Sequence[Agent], slug: str) -> str:
    """A new specialist is defined where most of the others are."""
    documents = [info for agent in agents if agent.layout == Specialist.name for info in agent.documents]
    folders = Counter(folder_of(info.path) for info in documents if info.access == "people")
    return join(folders.most_common(1)[0][0] if folders else _DEFINITIONS, f"{slug}.md")


def _definitions(files: ToolFiles, paths: Sequence[str]) -> dict[tuple[str, str], str]:
    """By project and name. In a subfolder, only its front matter tells a definition from a note."""
    found = {
        (_project_of(folder_of(path)), stem_of(path).lower()): path
        for path in paths
        if _holds_definitions(folder_of(path)) and _may_be_knowledge(path)
    }
    at_the_top = set(found)
    for path in paths:
        if (below := subfolder_of(path)) and name_of(path).lower() not in PREFIXES:
            project = _project_of(below.definitions)
            if (project, below.name.lower()) not in at_the_top and (name := declared_name(files, path)):
                found.setdefault((project, name.lower()), path)
    return found


def _may_be_knowledge(path: str) -> bool:
    return name_of(path).lower() not in ("readme.md", "agents.md", "claude.md")


def _documents(
    definition: str | None, homes: list[str], files: list[str], remembered: list[str]
) -> tuple[DocumentInfo, ...]:
    order = list(PREFIXES)
    documents = (
        [DocumentInfo(definition, "Definition", "people", "uniform", shapes_catalogue=True)] if definition else []
    )
    for path in sorted(files, key=lambda p: order.index(n) if (n := name_of(p).lower()) in order else len(order)):
        is_named = name_of(path).lower() in PREFIXES
        split: Split = "h2" if is_named else "uniform"
        section = folder_of(path) if len(homes) > 1 else folder_of(path)[len(homes[0]) + 1 :]
        may_define = not definition and not is_named and subfolder_of(path) is not None
        info = DocumentInfo(path, label_of(path), "open", split, section, shapes_catalogue=may_define)
        if name_of(folder_of(path)) == ON_DEMAND and folder_of(path) not in homes:
            info = replace(info, label=f"{info.label} on demand", section="", role=ON_DEMAND)
        documents.append(info)
    for path in sorted(remembered, key=lambda path: not is_index(path)):
        documents.append(DocumentInfo(path, name_of(path), section="Memory" if files else "", role="memory"))
    return tuple(documents)


def _holds_definitions(folder: str) -> bool:
    return ("/" + folder.lower()).endswith("/" + _DEFINITIONS)


def _project_of(definitions_folder: str) -> str:
    return folder_of(folder_of(definitions_folder))


def _matching_principles(tree: Tree, paths: list[str], task: str) -> list[Part]:
    """The principles that bear on a task, by keywords."""
    parts = []
    for path in paths:
        text = text_of(tree, path)
        if matched := [word for word in _keywords(tree, path, text) if _mentions(task, word)]:
            why = "The task mentions " + ", ".join(f"“{word}”" for word in matched)
            parts.append(Part(f"Principle: {label_of(path)}", text, path, why))
    return parts


def _keywords(tree: Tree, path: str, text: str) -> list[str]:
    """Those that the config gives; else the file's own Keywords line with the words of its name and title."""
    if configured := tree.config.principles.get(stem_of(path).lower()):
        return list(configured)
    declared = [word.strip(" \"'`[]*.") for line in _DECLARED.findall(text) for word in line.split(",")]
    title = " ".join(heading.title for heading in headings(text)[:1])
    named = re.findall(r"[^\W_]{3,}", f"{stem_of(path)} {title}")
    return [word for word in dict.fromkeys(map(str.casefold, declared + named)) if word and word not in _EMPTY_WORDS]


def _mentions(task: str, keyword: str) -> bool:
    keyword, task = keyword.casefold(), task.casefold()
    if not keyword.isascii():
        return keyword in task
    stem = re.sub(r"(.)\1$", r"\1", _ENDING.sub("", keyword))
    stem = stem if len(stem) >= 3 else keyword
    return re.search(rf"(?<![a-z0-9]){re.escape(stem)}(?:\w?(?:ies|ing|ed)|es|s|y|e)?(?![a-z0-9])", task) is not None


LAYOUT = Specialist()
