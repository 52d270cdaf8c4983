"""Serena: memories that the model lists and reads through its tools. From its documentation."""

import re

from studio.knowledge.tools.base import Home, Tool
from studio.knowledge.tools.launch import Launch, on_demand
from studio.knowledge.tools.tool_files import ToolFiles

_FOLDER = ".serena/memories"


class Serena(Tool):
    name = "serena"
    label = "Serena"
    order = 80
    own = re.compile(r"(?:^|/)\.serena/memories/.+\.md$")

    def home(self, files: ToolFiles, path: str) -> Home:
        folder = path.partition(_FOLDER)[0] + _FOLDER
        return Home(folder, folder, folder)

    def load(self, launch: Launch) -> None:
        for path in launch.files.matching(self.own):
            launch.note(path, on_demand("Serena lists its memories by name, and the model reads those that it wants."))


TOOL = Serena()
