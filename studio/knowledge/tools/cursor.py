"""Cursor: .cursor/rules, the older .cursorrules, AGENTS.md, CLAUDE.md and skills. From its documentation."""

import re

from studio.knowledge.tools.base import Tool, from_the_top, note_shared_files, project_of
from studio.knowledge.tools.launch import Launch, never, on_demand
from studio.knowledge.tools.markup import patterns_in
from studio.text.front_matter import body_of, read_front_matter

_SHARED = re.compile(r"(?:^|/)AGENTS\.md$|^CLAUDE\.md$")


class Cursor(Tool):
    name = "cursor"
    label = "Cursor"
    order = 30
    own = re.compile(r"(?:^|/)(?:\.cursorrules|\.cursor/rules/.+\.mdc?)$")
    agent_name = "Cursor rules"
    offered = re.compile(r"(?:^|/)\.(?:agents|claude|codex|cursor)/skills/[^/]+/SKILL\.md$")
    reads_yaml = False

    def load(self, launch: Launch) -> None:
        for path in from_the_top(launch.files.matching(self.own)):
            text, folder = launch.files.text(path), project_of(path)
            is_assumed = bool(folder)  # The documentation speaks only of the rules at the top.
            values, reach = read_front_matter(text).values, launch.reach(folder)._replace(is_assumed=is_assumed)
            if path.endswith(".md"):
                launch.note(path, never("Cursor reads a rule only if its name ends in .mdc.", "warning"))
            elif path.endswith(".cursorrules") or values.get("alwaysApply", "").lower() == "true":
                launch.note(path, reach, body_of(text))
            elif patterns := patterns_in(text, "globs"):
                launch.note(path, launch.scoped(folder, patterns)._replace(is_assumed=is_assumed), body_of(text))
            elif description := values.get("description"):
                launch.offer(path, reach, f"- {path}: {description}", "rule")
            else:
                launch.note(path, on_demand("With no alwaysApply, globs or description, it loads only when mentioned."))
        note_shared_files(launch, _SHARED)


TOOL = Cursor()
