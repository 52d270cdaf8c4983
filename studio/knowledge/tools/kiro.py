"""Kiro: steering files with those that they refer to, AGENTS.md and skills. From its documentation."""

import posixpath
import re

from studio.knowledge.paths import join
from studio.knowledge.tools.base import Tool, elsewhere, from_the_top, note_shared_files, project_of
from studio.knowledge.tools.launch import Launch, always, is_within, on_demand
from studio.knowledge.tools.markup import patterns_in
from studio.text.front_matter import body_of, read_front_matter

_REFERENCE = re.compile(r"#\[\[file:([^\]\n]+)\]\]")


class Kiro(Tool):
    name = "kiro"
    label = "Kiro"
    order = 70
    own = re.compile(r"(?:^|/)\.kiro/steering/.+\.md$")
    agent_name = "Kiro steering"
    offered = re.compile(r"(?:^|/)\.kiro/skills/[^/]+/SKILL\.md$")
    most_hops = 1

    def load(self, launch: Launch) -> None:
        for path in from_the_top(launch.files.matching(self.own)):
            text, folder = launch.files.text(path), project_of(path)
            values = read_front_matter(text).values
            inclusion = values.get("inclusion", "always")
            if not is_within(launch.folder, folder):
                reach = elsewhere(launch, folder)
            elif inclusion == "always":
                reach = always("No “inclusion” limits this steering file.")
            elif inclusion == "auto" and (description := values.get("description")):
                launch.offer(path, always(""), f"- {values.get('name', path)}: {description}", "steering file")
                continue
            elif inclusion == "fileMatch" and (patterns := patterns_in(text, "fileMatchPattern")):
                reach = launch.scoped(folder, patterns)
            else:
                reach = on_demand(f"With “inclusion: {inclusion}”, it loads when it is mentioned or asked for.")
            self.note_with_imports(launch, path, reach)
        note_shared_files(launch, assumed_below=True)  # It finds those too, but the documentation does not say when.

    def imports(self, path: str, text: str) -> list[str]:
        return [posixpath.normpath(join(project_of(path), each.strip())) for each in _REFERENCE.findall(text)]

    def given_text(self, text: str) -> str:
        return body_of(text)


TOOL = Kiro()
