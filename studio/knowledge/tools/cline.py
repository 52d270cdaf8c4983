"""Cline: .clinerules, .cline/rules, other tools' single files, and skills. From its documentation."""

import re

from studio.knowledge.tools.base import Tool, elsewhere, from_the_top, note_shared_files, project_of
from studio.knowledge.tools.launch import Launch, always, is_within, on_demand
from studio.knowledge.tools.markup import patterns_in
from studio.text.front_matter import body_of

_SHARED = re.compile(r"^(?:\.cursorrules|\.windsurfrules|AGENTS\.md)$")


class Cline(Tool):
    name = "cline"
    label = "Cline"
    order = 60
    own = re.compile(r"(?:^|/)(?:\.clinerules|\.(?:clinerules|cline/rules)/(?!hooks/|skills/).+\.(?:md|txt))$")
    agent_name = "Cline rules"
    offered = re.compile(r"(?:^|/)\.(?:claude|cline|clinerules)/skills/[^/]+/SKILL\.md$")

    def load(self, launch: Launch) -> None:
        for path in from_the_top(launch.files.matching(self.own)):
            text, folder = launch.files.text(path), project_of(path)
            if not is_within(launch.folder, folder):
                reach = elsewhere(launch, folder)
            elif ".clinerules/workflows/" in path:
                reach = on_demand("A workflow is read when a person calls it.")
            elif patterns := patterns_in(text, "paths"):
                reach = launch.scoped(folder, patterns)
            else:
                reach = always("It is a rule with no “paths” to limit it.")
            launch.note(path, reach, body_of(text))
        note_shared_files(launch, _SHARED)


TOOL = Cline()
