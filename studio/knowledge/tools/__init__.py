"""The coding agents whose files the studio knows. A module here that has a TOOL needs no registering."""

import importlib
import pkgutil
from collections.abc import Sequence
from functools import cached_property

from studio.errors import StudioError
from studio.knowledge.loading import Context, Loading
from studio.knowledge.tools.base import Tool
from studio.knowledge.tools.launch import Launch
from studio.knowledge.tools.tool_files import ToolFiles

_MODULES = [importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
_FOUND: list[Tool] = [module.TOOL for module in _MODULES if hasattr(module, "TOOL")]
TOOLS = {tool.name: tool for tool in sorted(_FOUND, key=lambda tool: tool.order)}


def tool_named(name: str) -> Tool:
    """By name or label, in any letter case."""
    wanted = name.strip().lower().replace("-", " ")
    for tool in TOOLS.values():
        if wanted in (tool.name, tool.label.lower()):
            return tool
    raise StudioError(f"No tool is called “{name}”. There are: {', '.join(TOOLS)}.")


class Contexts:
    """What each tool makes of one snapshot's files."""

    def __init__(self, files: ToolFiles) -> None:
        self.files = files
        self._loadings: dict[str, list[Loading]] = {}

    @cached_property
    def in_use(self) -> list[Tool]:
        """The tools that have files of their own here."""
        return [tool for tool in TOOLS.values() if tool.is_used(self.files)]

    def of(self, tool: str, folder: str = "", touching: Sequence[str] = ()) -> Context:
        chosen = tool_named(tool)
        launch = self._launched(chosen, folder, touching)
        for path in self.files.matching(chosen.offered):
            chosen.offer(launch, path)
        files = sorted(launch.noted.values(), key=lambda file: 0 if file.text else 1 + file.loading.rank)
        return Context(chosen.name, folder, tuple(touching), tuple(files))

    def loadings(self, path: str) -> list[Loading]:
        """One for each tool in use that would look at the file, started at the top. The most often loaded is first."""
        if path not in self._loadings:
            self._loadings[path] = self._ask_each_tool(path)
        return self._loadings[path]

    def _ask_each_tool(self, path: str) -> list[Loading]:
        found = []
        for tool, launch in self._at_the_top:
            if path not in launch.noted:
                launch = Launch(self.files, tool.name, tool.certainty)
                for name in filter(tool.offered.search, self.files.names_of(path)):
                    tool.offer(launch, name)
            found += [launch.noted[path].loading] if path in launch.noted else []
        return sorted(found, key=lambda loading: loading.rank)

    @cached_property
    def _at_the_top(self) -> list[tuple[Tool, Launch]]:
        # Skills can be many, so each is read only when it is asked about.
        return [(tool, self._launched(tool)) for tool in self.in_use]

    def _launched(self, tool: Tool, folder: str = "", touching: Sequence[str] = ()) -> Launch:
        launch = Launch(self.files, tool.name, tool.certainty, folder, tuple(touching))
        tool.load(launch)
        return launch
