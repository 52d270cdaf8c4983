"""GitHub Copilot: instructions under .github, other tools' main files, and skills. From its CLI's documentation."""

import re

from studio.knowledge.tools.base import Tool, from_the_top, note_shared_files, project_of
from studio.knowledge.tools.launch import Launch, always, assumed, is_within, never, on_demand
from studio.knowledge.tools.markup import patterns_in
from studio.text.front_matter import body_of

_SHARED = re.compile(r"(?:^|/)(?:AGENTS|CLAUDE|GEMINI)\.md$")


class Copilot(Tool):
    name = "copilot"
    label = "GitHub Copilot"
    order = 40
    own = re.compile(r"(?:^|/)\.github/(?:copilot-instructions|instructions/.+)\.md$")
    agent_name = "Copilot instructions"
    offered = re.compile(r"(?:^|/)\.(?:agents|claude|github)/skills/[^/]+/SKILL\.md$")

    def load(self, launch: Launch) -> None:
        for path in from_the_top(launch.files.matching(self.own)):
            text, folder = launch.files.text(path), project_of(path)
            patterns = patterns_in(text, "applyTo")
            if path.endswith(".github/copilot-instructions.md"):
                reach = launch.reach(folder)
            elif not path.endswith(".instructions.md"):
                reach = never("Copilot reads a file here only if its name ends in .instructions.md.", "warning")
            elif "**" in patterns and is_within(launch.folder, folder):
                reach = always("Its “applyTo” names every file.")
            elif patterns:
                reach = launch.scoped(folder, patterns)
            else:
                reach = assumed(on_demand("It has no “applyTo”, so it loads only when it is attached or asked for."))
            launch.note(path, reach, body_of(text))
        note_shared_files(launch, _SHARED)


TOOL = Copilot()
