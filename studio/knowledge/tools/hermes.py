"""Hermes: two files of memories and a soul, all given at the start. From its documentation."""

import re

from studio.knowledge.paths import folder_of, join, name_of
from studio.knowledge.tools.base import Home, Tool
from studio.knowledge.tools.launch import Launch, always
from studio.knowledge.tools.tool_files import ToolFiles


class Hermes(Tool):
    name = "hermes"
    label = "Hermes"
    order = 85
    own = re.compile(r"(?:^|/)(?:SOUL|(?<!\.serena/)memories/(?:MEMORY|USER))\.md$")

    def home(self, files: ToolFiles, path: str) -> Home | None:
        folder = join(folder_of(path), "memories") if name_of(path) == "SOUL.md" else folder_of(path)
        index = join(folder, "MEMORY.md")
        return Home(index, index, folder, owns_root=False) if files.real(index) else None

    def load(self, launch: Launch) -> None:
        for path in launch.files.matching(self.own):
            if self.home(launch.files, path):
                launch.note(path, always("Hermes puts it in the prompt of each session."), launch.files.text(path))


TOOL = Hermes()
