"""Gemini CLI: GEMINI.md, or the names that its settings give, with their imports, and skills."""

import json
import re

from studio.knowledge.json_spans import blank_comments, cause_of
from studio.knowledge.lesson import blank_code
from studio.knowledge.paths import folder_of, join, name_of
from studio.knowledge.tools.base import AGENTS_FILES, Tool, relative_imports
from studio.knowledge.tools.launch import Launch, never

_USUAL, _SETTINGS = "GEMINI.md", ".gemini/settings.json"
_IMPORT = re.compile(r"(?<!\S)@([./A-Za-z]\S*)")


class Gemini(Tool):
    name = "gemini"
    label = "Gemini CLI"
    order = 20
    checked_against = "0.72.0"
    own = re.compile(r"(?:^|/)GEMINI\.md$")
    agent_name = _USUAL
    offered = re.compile(r"(?:^|/)\.(?:agents|gemini)/skills/[^/]+/SKILL\.md$")
    most_hops = 5

    def load(self, launch: Launch) -> None:
        settings = blank_comments(launch.files.text(join(launch.folder, _SETTINGS)))
        try:
            names, fault = [*_named_in(settings), _USUAL], ""
        except json.JSONDecodeError as error:
            names, fault = [_USUAL], f" {_SETTINGS} cannot be read: {cause_of(settings, error)} (line {error.lineno})."
        wanted = re.compile(rf"(?:^|/)(?:{'|'.join(map(re.escape, names))})$")
        for path in sorted(launch.files.matching(wanted), key=lambda path: folder_of(path).split("/")):
            self.note_with_imports(launch, path, launch.reach(folder_of(path)))
        for path in launch.files.matching(AGENTS_FILES):
            why = f"Gemini CLI reads {name_of(path)} only if its settings or an import name it."
            launch.note(path, never(why + fault))

    def imports(self, path: str, text: str) -> list[str]:
        return relative_imports(path, (each[1] for each in _IMPORT.finditer(blank_code(text))))


def _named_in(settings: str) -> list[str]:
    try:
        named = json.loads(settings or "{}", parse_int=float)["context"]["fileName"]
    except (LookupError, TypeError, RecursionError):
        return []
    return [name for name in (named if isinstance(named, list) else [named]) if isinstance(name, str) and name]


TOOL = Gemini()
