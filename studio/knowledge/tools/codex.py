"""Codex: one AGENTS.md from each folder down to the starting one, within a shared limit, and skills."""

import re

from studio.knowledge.loading import cut_at
from studio.knowledge.paths import folder_of, join, name_of
from studio.knowledge.tools.base import Tool, elsewhere, project_of
from studio.knowledge.tools.launch import Launch, Reach, is_within, never
from studio.knowledge.tools.tool_files import ToolFiles
from studio.text.front_matter import read_front_matter

_OVERRIDE, _USUAL = "AGENTS.override.md", "AGENTS.md"
_MOST_BYTES = 32 * 1024
_LIMIT = "Codex reads only 32 KiB of AGENTS.md files, counting those in the folders above."


class Codex(Tool):
    name = "codex"
    label = "Codex"
    order = 5
    checked_against = "0.177.3"
    own = re.compile(r"(?:^|/)agents(?:\.override)?\.md$", re.I)
    agent_name = "AGENTS.md"
    offered = re.compile(r"(?:^|/)\.(?:agents|codex)/skills/.+/SKILL\.md$")

    def is_used(self, files: ToolFiles) -> bool:
        return bool(files.matching(self.own) or files.matching(self.offered))

    def load(self, launch: Launch) -> None:
        left: dict[str, int] = {}  # The bytes that remain after each folder's file.
        for path in sorted(launch.files.matching(self.own), key=lambda path: folder_of(path).split("/")):
            folder, text = folder_of(path), launch.files.text(path)
            if name_of(path) not in (_OVERRIDE, _USUAL):
                self.note_misspelt(launch, path, _USUAL)
            elif name_of(path) == _USUAL and launch.files.real(override := join(folder, _OVERRIDE)):
                launch.note(path, never(f"Codex reads {override} in place of this file.", "hint"))
            else:
                room = min((size for above, size in left.items() if is_within(folder, above)), default=_MOST_BYTES)
                left[folder] = max(0, room - len(text.encode(errors="replace")))
                cut = cut_at(text, _LIMIT, size=room)
                reach = _reach(launch, folder) if room else never(_LIMIT, "warning")
                launch.note(path, reach, text[: cut.offset] if cut else text, cut if room else None)

    def offer(self, launch: Launch, path: str) -> None:
        values = read_front_matter(launch.files.text(path)).values
        if values.get("description"):
            line = f"- {values.get('name') or name_of(folder_of(path))}: {values['description']}"
            launch.offer(path, _reach(launch, project_of(path)), line, "skill")
        else:
            launch.note(path, never("Codex skips a skill that has no description.", "warning"))


def _reach(launch: Launch, folder: str) -> Reach:
    return launch.reach(folder) if is_within(launch.folder, folder) else elsewhere(launch, folder)


TOOL = Codex()
