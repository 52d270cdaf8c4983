"""Windsurf: .devin/rules, .windsurf/rules, the older .windsurfrules, AGENTS.md and skills. From its documentation."""

import re

from studio.knowledge.loading import Cut
from studio.knowledge.tools.base import Tool, from_the_top, note_shared_files, project_of
from studio.knowledge.tools.launch import Launch, assumed, on_demand
from studio.knowledge.tools.markup import patterns_in
from studio.text.front_matter import body_of, read_front_matter

_LONGEST = 12_000
_LIMIT = f"Windsurf limits a rule to {_LONGEST:,} characters, and presumably cuts it there."


class Windsurf(Tool):
    name = "windsurf"
    label = "Windsurf"
    order = 50
    own = re.compile(r"(?:^|/)(?:\.windsurfrules|\.(?:devin|windsurf)/rules/.+\.md)$")
    agent_name = "Windsurf rules"
    offered = re.compile(r"(?:^|/)\.(?:agents|windsurf)/skills/[^/]+/SKILL\.md$")
    reads_yaml = False

    def load(self, launch: Launch) -> None:
        for path in from_the_top(launch.files.matching(self.own)):
            text, folder = launch.files.text(path), project_of(path)
            values, reach = read_front_matter(text).values, launch.reach(folder)
            if path.endswith(".windsurfrules"):
                launch.note(path, assumed(reach) if folder else reach, body_of(text))
                continue
            trigger = values.get("trigger")
            if trigger == "model_decision":
                launch.offer(path, reach, f"- {path}: {values.get('description', '')}", "rule")
                continue
            if trigger == "glob" and (patterns := patterns_in(text, "globs")):
                reach = launch.scoped(folder, patterns)
            elif trigger != "always_on":
                reach = on_demand("No “trigger” applies it by itself, so it loads only when mentioned.")
                reach = reach if trigger == "manual" else assumed(reach)
            cut = Cut(_LONGEST, _LIMIT) if text[_LONGEST:].strip() else None
            launch.note(path, assumed(reach) if cut else reach, body_of(text[:_LONGEST]), cut)
        note_shared_files(launch)


TOOL = Windsurf()
