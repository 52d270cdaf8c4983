"""Windsurf: .windsurf/rules, the older .windsurfrules, AGENTS.md and skills. From its documentation."""

import re

from studio.knowledge.loading import Cut
from studio.knowledge.tools.base import Tool, from_the_top, note_agents_files, project_of
from studio.knowledge.tools.launch import Launch, on_demand
from studio.knowledge.tools.markup import body_of, patterns_in
from studio.text.front_matter import read_front_matter

_LONGEST = 12_000
_LIMIT = f"Windsurf reads only the first {_LONGEST:,} characters of a rule."


class Windsurf(Tool):
    name = "windsurf"
    label = "Windsurf"
    order = 50
    own = re.compile(r"(?:^|/)(?:\.windsurfrules|\.windsurf/rules/.+\.md)$")
    agent_name = "Windsurf rules"
    offered = re.compile(r"(?:^|/)\.(?:agents|windsurf)/skills/[^/]+/SKILL\.md$")
    reads_yaml = False

    def load(self, launch: Launch) -> None:
        for path in from_the_top(launch.files.matching(self.own)):
            text, folder = launch.files.text(path), project_of(path)
            values, reach = read_front_matter(text).values, launch.reach(folder)
            trigger = "always_on" if path.endswith(".windsurfrules") else values.get("trigger")
            if trigger == "model_decision":
                launch.offer(path, reach, f"- {path}: {values.get('description', '')}", "rule")
                continue
            if trigger == "glob" and (patterns := patterns_in(text, "globs")):
                reach = launch.scoped(folder, patterns)
            elif trigger != "always_on":
                reach = on_demand("No “trigger” applies it by itself, so it loads only when mentioned.")
            launch.note(
                path, reach, body_of(text[:_LONGEST]), Cut(_LONGEST, _LIMIT) if text[_LONGEST:].strip() else None
            )
        note_agents_files(launch, nested=True)


TOOL = Windsurf()
