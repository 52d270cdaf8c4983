"""Specialists: a definition under .claude/agents, and a folder of Markdown lessons for each."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from studio.knowledge.document import File
from studio.knowledge.entry import Split
from studio.knowledge.layouts.base import Agent, DocumentInfo, Layout, Tree, file_parts, request_parts, text_of
from studio.knowledge.lesson import PREFIXES
from studio.knowledge.markdown_spans import headings
from studio.knowledge.paths import folder_of, join, label_of, name_of, stem_of
from studio.knowledge.prompt import Part, Prompt

_DEFINITIONS = ".claude/agents"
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
        folders: dict[str, list[str]] = defaultdict(list)
        for path in paths:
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
        documents = [DocumentInfo(definition, "Definition", "people", "uniform")] if definition else []
        for path in sorted(files, key=lambda p: order.index(n) if (n := name_of(p).lower()) in order else len(order)):
            split: Split = "h2" if name_of(path).lower() in PREFIXES else "uniform"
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
                *_matching_principles(tree, join(project, "docs/principles"), task),
                *file_parts(tree, [info for info in agent.documents if info.access == "open"]),
                *request_parts(tree, task, design),
            )
        )

    def writable(self, tree: Tree, agent: Agent) -> list[str]:
        present = super().writable(tree, agent)
        names = {name_of(path).lower() for path in present}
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


def _holds_definitions(folder: str) -> bool:
    return ("/" + folder.lower()).endswith("/" + _DEFINITIONS)


def _project_of(definitions_folder: str) -> str:
    return folder_of(folder_of(definitions_folder))


def _matching_principles(tree: Tree, folder: str, task: str) -> list[Part]:
    """The principles that bear on a task, by keywords."""
    parts = []
    for path in tree.paths if task else ():
        if folder_of(path).lower() == folder.lower() and path.lower().endswith(".md") and not tree.is_link(path):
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
