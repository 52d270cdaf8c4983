"""Specialists: a definition under .claude/agents, and a folder of Markdown lessons for each."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from studio.knowledge.document import File
from studio.knowledge.entry import Split
from studio.knowledge.layouts.base import Agent, DocumentInfo, Layout, Tree, file_parts, request_parts
from studio.knowledge.layouts.principles import matching_principles
from studio.knowledge.lesson import PREFIXES
from studio.knowledge.paths import folder_of, join, label_of, name_of, stem_of
from studio.knowledge.prompt import Prompt

DEFINITIONS = ".claude/agents"
_SHELF_NAME = re.compile(r"specialist|knowledge")
_NOT_SPECIALISTS = re.compile(r"(^|/)(\.claude/agent-memory|\.squad|\.learnings|\.jules|memory-bank|skills)(/|$)", re.I)


class Specialist(Layout):
    name = "specialist"
    label = "Specialists"
    summary = "A team of coding agents, each with a definition and its own patterns, gotchas and integration notes."

    def discover(self, tree: Tree, paths: Sequence[str]) -> list[Agent]:
        folders: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            if path[-3:].lower() == ".md":
                folders[folder_of(path)].append(path)
        definitions = {
            (_project_of(folder), stem_of(path).lower()): path
            for folder, files in folders.items()
            if _holds_definitions(folder)
            for path in files
            if name_of(path).lower() not in ("readme.md", "agents.md", "claude.md")
        }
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
            if folder_of(folder) in shelves and (names or key(folder) in definitions):
                homes[key(folder)].append(folder)

        usual = Counter((project, folder_of(home[0])) for (project, _), home in homes.items())
        agents = []
        for project, name in sorted({*definitions, *homes}):
            definition, own = definitions.get((project, name)), homes.get((project, name), [])
            if definition and not own:
                shelf = next((s for (p, s), _ in usual.most_common() if p == project), folder_of(definition))
                own = [join(shelf, stem_of(definition))]
            agents.append(self._agent(definition, own, [path for folder in own for path in folders.get(folder, ())]))
        return agents

    def _agent(self, definition: str | None, homes: list[str], files: list[str]) -> Agent:
        order = list(PREFIXES)
        documents = [DocumentInfo(definition, "Definition", "people")] if definition else []
        for path in sorted(files, key=lambda p: order.index(n) if (n := name_of(p).lower()) in order else len(order)):
            split: Split | None = "h2" if name_of(path).lower() in PREFIXES else None
            section = folder_of(path) if len(homes) > 1 else ""
            documents.append(DocumentInfo(path, label_of(path), "open", split, section))
        name = stem_of(definition) if definition else name_of(homes[0])
        identity = definition[: -len(".md")] if definition else homes[0]
        return Agent(identity, name, self.name, homes[0], tuple(documents), "" if files else "nothing yet")

    def prompt(self, tree: Tree, agent: Agent, task: str, design: str) -> Prompt:
        definition = [info for info in agent.documents if info.access == "people"]
        project = _project_of(folder_of(definition[0].path)) if definition else ""
        return Prompt(
            (
                *file_parts(tree, definition),
                *matching_principles(tree, join(project, "docs/principles"), task),
                *file_parts(tree, [info for info in agent.documents if info.access == "open"]),
                *request_parts(tree, task, design),
            )
        )

    def writable(self, tree: Tree, agent: Agent) -> list[str]:
        present = super().writable(tree, agent)
        names = {name_of(path).lower() for path in present}
        keeps_others_instead = names and not names & PREFIXES.keys()
        return present + [join(agent.root, n) for n in PREFIXES if n not in names and not keeps_others_instead]

    def starter(self) -> dict[str, File]:
        definition = "---\nname: reviewer\ndescription: Reviews changes for correctness.\n---\n\nYou review changes.\n"
        files = {f"{DEFINITIONS}/reviewer/{name}": f"# {label_of(name)}\n" for name in PREFIXES}
        return {path: File(text.encode()) for path, text in {f"{DEFINITIONS}/reviewer.md": definition, **files}.items()}


def _holds_definitions(folder: str) -> bool:
    return ("/" + folder.lower()).endswith("/" + DEFINITIONS)


def _project_of(definitions_folder: str) -> str:
    return folder_of(folder_of(definitions_folder))
