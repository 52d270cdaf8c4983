"""The layouts, and the catalogue of agents that they find among a workspace's files.

Each module here but `base` has one layout, named LAYOUT, and needs no registering.
"""

import importlib
import pkgutil
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from studio.errors import StudioError
from studio.knowledge.config import CONFIG_PATH, covers
from studio.knowledge.layouts.base import Agent, DocumentInfo, Layout, Tree
from studio.knowledge.layouts.notes import archives, lone_agents
from studio.knowledge.paths import folder_of, name_of
from studio.text.encoding import folded

_MODULES = [f"{__name__}.{module.name}" for module in pkgutil.iter_modules(__path__) if module.name != "base"]
_FOUND = [importlib.import_module(module).LAYOUT for module in _MODULES]
LAYOUTS: dict[str, Layout] = {layout.name: layout for layout in sorted(_FOUND, key=lambda layout: layout.order)}
ENDINGS = tuple({ending for layout in LAYOUTS.values() for ending in layout.endings})
LINKS = tuple({name for layout in LAYOUTS.values() for name in layout.links})
_READ_TO_DISCOVER = {name for layout in LAYOUTS.values() for name in layout.read_to_discover}
_LEFT_OUT = re.compile(
    r"(?:^|/)(?:node_modules|vendor|vendored|third[-_]party|\.?venv|site-packages|_*fixtures_*|test[-_]?data)/", re.I
)
_TEST_FIXTURES = re.compile(r"(?:^|/)tests?[-_]fixtures/", re.I)
_TEMPLATES = re.compile(r"(?:^|/)(?:\.\w+-)?templates?/", re.I)
# In one of these, a folder of templates is part of the knowledge.
_KNOWLEDGE_FOLDER = re.compile(
    r"(?:^|/)(?:skills|rules|agents|agent-memory|commands|solutions|memory-bank|iteration-\d+)/"
)
NAMING_KEYS = ("id", "name", "root")
_UNDECODABLE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Catalogue:
    agents: tuple[Agent, ...]

    @cached_property
    def documents(self) -> dict[str, tuple[Agent, DocumentInfo]]:
        return {info.path: (agent, info) for agent in self.agents for info in agent.documents}

    @cached_property
    def fixtures(self) -> dict[str, Agent]:
        return {path: agent for agent in self.agents for path in agent.fixtures}

    @cached_property
    def _roots(self) -> dict[str, Agent]:
        return {agent.root: agent for agent in reversed(self.agents) if agent.owns_root}

    def owner(self, path: str) -> Agent | None:
        """The agent whose file this is, or in whose folder a new file would be."""
        if path in self.documents:
            return self.documents[path][0]
        if path in self.fixtures:
            return self.fixtures[path]
        while path:
            path = folder_of(path)
            if path in self._roots:
                return self._roots[path]
        return None

    def agent(self, name: str) -> Agent:
        """By id, name or folder, in any letter case. The path of some of an agent's files gives it with only those."""
        for found in self._candidates(folded(name).rstrip("/")):
            if len(found) == 1:
                return found[0]
            if found:
                raise StudioError(f"Several agents match “{name}”. Use one of: {', '.join(a.id for a in found)}.")
        names = [agent.name for agent in self.agents]
        known = ", ".join(names[:20]) + (" and more" if len(names) > 20 else "")
        raise StudioError(f"No agent is called “{name}”. " + (f"There are: {known}." if names else "There are none."))

    def having(self, key: str, name: str) -> list[Agent]:
        """`key` is one of NAMING_KEYS."""
        wanted = folded(name).rstrip("/")
        return [agent for agent in self.agents if folded(getattr(agent, key)) == wanted]

    def _candidates(self, wanted: str) -> Iterator[list[Agent]]:
        for key in NAMING_KEYS:
            yield self.having(key, wanted)
        yield self._narrowed(wanted, lambda path: path == wanted)
        yield self._narrowed(wanted, lambda path: folder_of(path) == wanted)
        yield self._narrowed(wanted, lambda path: path.startswith(wanted + "/"))
        yield self._narrowed(wanted, lambda path: name_of(folder_of(path)) == wanted and "agent-memory/" in path)

    def _narrowed(self, name: str, is_meant: Callable[[str], bool]) -> list[Agent]:
        parts = ((agent, tuple(i for i in agent.documents if is_meant(folded(i.path)))) for agent in self.agents)
        return [
            replace(
                agent, documents=infos, picked_as=name, root=agent.root if agent.owns_root else folder_of(infos[0].path)
            )
            for agent, infos in parts
            if infos and not layout_of(agent).has_iterations
        ]


def layout_of(agent: Agent) -> Layout:
    return LAYOUTS[agent.layout]


def has_known_ending(path: str) -> bool:
    """Whether some layout keeps knowledge in files of this kind."""
    return path.lower().endswith(ENDINGS)


def discover(tree: Tree) -> Catalogue:
    include = tree.config.include
    return Catalogue(_agents_among(tree, [p for p in _eligible(tree) if not _is_specimen(p) or covers(include, p)]))


def discover_unlisted(tree: Tree, listed: Catalogue) -> Catalogue:
    """The agents that templates, fixtures, manual pages and archives would be."""
    free = [path for path in _eligible(tree) if path not in listed.documents]
    agents = [agent for agent in _agents_among(tree, list(filter(_is_specimen, free))) if not agent.tool]
    claimed = {info.path for agent in agents for info in agent.documents}
    lone = lone_agents([path for path in free if path not in claimed])
    return Catalogue((*agents, *lone, *archives(listed.agents)))


def _agents_among(tree: Tree, free: list[str]) -> tuple[Agent, ...]:
    agents: list[Agent] = []
    for layout in LAYOUTS.values():
        own = [path for path in free if path.lower().endswith(layout.endings) or name_of(path) in layout.links]
        found = layout.discover(tree, own)
        claimed = {info.path for agent in found for info in agent.documents}
        free = [path for path in free if path not in claimed]
        agents += found
    return tuple(agents)


def _eligible(tree: Tree) -> list[str]:
    exclude = tree.config.exclude
    return [path for path in tree.paths if _may_be_knowledge(tree, path) and not (exclude and covers(exclude, path))]


def _may_be_knowledge(tree: Tree, path: str) -> bool:
    if name_of(path) not in LINKS and (not has_known_ending(path) or tree.is_link(path)):
        return False
    if path.startswith(".studio/") or (not path.isascii() and _UNDECODABLE.search(path)):
        return False
    return not _LEFT_OUT.search(path) or covers(tree.config.include, path)


def _is_specimen(path: str) -> bool:
    """Whether it only looks like knowledge, as a template or a test's fixture does."""
    templates = _TEMPLATES.search(path)
    is_template = templates and not _KNOWLEDGE_FOLDER.search(path, 0, templates.start() + 1)
    return bool(is_template or _TEST_FIXTURES.search(path))


def shapes_the_catalogue(catalogue: Catalogue, path: str, *, appeared_or_went: bool) -> bool:
    """Whether a change to this file can alter which agents and documents there are."""
    if path.startswith(".studio/"):
        return path == CONFIG_PATH
    if path in catalogue.documents and catalogue.documents[path][1].shapes_catalogue:
        return True
    return appeared_or_went or name_of(path).lower() in _READ_TO_DISCOVER
