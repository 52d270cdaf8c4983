"""GitHub Copilot: its instructions under .github, AGENTS.md and skills. From its documentation."""

import re

from studio.knowledge.tools.base import Tool, elsewhere, from_the_top, note_agents_files, project_of
from studio.knowledge.tools.launch import Launch, always, is_within, never, on_demand
from studio.knowledge.tools.markup import body_of, patterns_in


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
            if not is_within(launch.folder, folder):
                reach = elsewhere(launch, folder)
            elif path.endswith(".github/copilot-instructions.md"):
                reach = always("It holds the instructions for the whole repository.")
            elif not path.endswith(".instructions.md"):
                reach = never("Copilot reads a file here only if its name ends in .instructions.md.", "warning")
            elif "**" in patterns:
                reach = always("Its “applyTo” names every file.")
            elif patterns:
                reach = launch.scoped(folder, patterns)
            else:
                reach = on_demand("It has no “applyTo”, so it loads only when it is attached or asked for.")
            launch.note(path, reach, body_of(text))
        note_agents_files(launch, nested=True)


TOOL = Copilot()
