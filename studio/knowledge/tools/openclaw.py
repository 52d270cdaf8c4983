"""OpenClaw: the files of a workspace that has a SOUL.md, and its dated notes. From its documentation."""

import re

from studio.knowledge.loading import Cut
from studio.knowledge.paths import folder_of, join, name_of
from studio.knowledge.tools.base import Home, Tool
from studio.knowledge.tools.launch import Launch, Reach, always, on_demand
from studio.knowledge.tools.tool_files import ToolFiles
from studio.text.front_matter import read_front_matter

_AT_THE_START = ("AGENTS", "SOUL", "TOOLS", "IDENTITY", "USER", "HEARTBEAT", "BOOTSTRAP", "MEMORY")
_LONGEST = 20_000
_LIMIT = f"Unless its settings say otherwise, OpenClaw shortens a file of over {_LONGEST:,} characters."


class OpenClaw(Tool):
    name = "openclaw"
    label = "OpenClaw"
    order = 90
    own = re.compile(rf"(?:^|/)(?:{'|'.join(_AT_THE_START[1:])}|BOOT|memory/.+)\.md$")
    offered = re.compile(r"^skills/[^/]+/SKILL\.md$")

    def home(self, files: ToolFiles, path: str) -> Home | None:
        found = self.own.search(path)
        folder = path[: found.start()] if found else folder_of(path)
        soul, *others = (files.real(join(folder, f"{name}.md")) for name in ("SOUL", "AGENTS", "USER", "MEMORY"))
        if not soul or not any(others) or files.real(join(folder, "memories/MEMORY.md")):
            return None
        return Home(join(folder, "SOUL.md"), join(folder, "OpenClaw"), join(folder, "memory"), tool=self.name)

    def load(self, launch: Launch) -> None:
        homes = {path: self.home(launch.files, path) for path in launch.files.matching(self.own)}
        for folder in sorted({folder_of(home.id) for home in homes.values() if home}):
            reach = Reach("always", "OpenClaw puts it in the prompt of its main session.", folder == launch.folder)
            for path in (join(folder, f"{name}.md") for name in _AT_THE_START):
                text = launch.files.text(path)
                launch.note(path, reach, text[:_LONGEST], Cut(_LONGEST, _LIMIT) if text[_LONGEST:].strip() else None)
        for path in filter(homes.get, homes):
            launch.note(path, on_demand("The agent searches for it, or reads it when it is told to."))

    def offer(self, launch: Launch, path: str) -> None:
        values = read_front_matter(launch.files.text(path)).values
        if values.get("description") and launch.files.real("SOUL.md"):
            line = f"- {values.get('name') or name_of(folder_of(path))}: {values['description']}"
            launch.offer(path, always(""), line, "skill")


TOOL = OpenClaw()
