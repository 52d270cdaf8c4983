"""Claude Code: CLAUDE.md with its imports, rules, skills, commands and subagents."""

import re

from studio.knowledge.lesson import blank_code
from studio.knowledge.loading import Alarm
from studio.knowledge.paths import folder_of, join, name_of, stem_of
from studio.knowledge.tools.base import AGENTS_FILES, Tool, elsewhere, project_of, relative_imports
from studio.knowledge.tools.launch import Launch, Reach, is_within, never, on_demand
from studio.knowledge.tools.markup import patterns_in, unsent_spans, without
from studio.text.front_matter import body_of, front_matter, read_front_matter
from studio.wording import shortened

_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_IMPORT = re.compile(r"(?:^|(?<=[\s*_]))@((?:\\ |[^\s\\*#])+)")
_LONGEST_DESCRIPTION = 1536


class Claude(Tool):
    name = "claude"
    label = "Claude Code"
    order = 10
    checked_against = "2.1.358"
    own = re.compile(r"(?:^|/)(?:(?i:claude(?:\.local)?\.md)|\.claude/rules/.+\.md)$")
    agent_name = "CLAUDE.md"
    offered = re.compile(r"(?:^|/)\.claude/(?:skills/.+/(?i:skill\.md)|(?:agents|commands)/.+\.md)$")
    most_hops = 4

    def load(self, launch: Launch) -> None:
        files = launch.files
        paths = sorted([*files.matching(self.own), *files.matching(AGENTS_FILES)], key=_reading_order)
        own = [path for path in paths if path in (join(_speaks_for(path), name) for name in _NAMES)]
        above = [path for path in own if is_within(launch.folder, _speaks_for(path))]
        hidden = []
        for path in paths:
            folder = _speaks_for(path)
            if ".claude/rules/" in path:
                self.note_with_imports(launch, path, _rule_reach(launch, path))
            elif name_of(path) == "AGENTS.md" and (rivals := [p for p in own if _speaks_for(p) == folder] or above):
                hidden.append((path, rivals[-1] if rivals is above else rivals[0]))
            elif path in own or name_of(path) == "AGENTS.md":
                self.note_with_imports(launch, path, launch.reach(folder))
            elif name_of(path) not in _NAMES:
                self.note_misspelt(launch, path, "CLAUDE.local.md" if "local" in name_of(path) else "CLAUDE.md")
        for path, rival in hidden:
            _note_hidden(launch, path, rival)

    def imports(self, path: str, text: str) -> list[str]:
        found = _IMPORT.finditer(blank_code(self.given_text(text))) if "@" in text else ()
        return relative_imports(path, (each[1].replace("\\ ", " ").rstrip(".,;:!?)") for each in found))

    def given_text(self, text: str) -> str:
        return without(text, unsent_spans(text))

    def import_reach(self, launch: Launch, target: str, reach: Reach) -> Reach:
        if is_within(target, launch.folder) or reach.when == "on-demand":
            return reach
        return on_demand(f"{reach.why} It is outside the starting folder, so it loads only once you have allowed that.")

    def offer(self, launch: Launch, path: str) -> None:
        text, folder = launch.files.text(path), project_of(path)
        kind, _, inside = path[len(folder) :].lstrip("/").removeprefix(".claude/").partition("/")
        if kind == "agents":
            _offer_subagent(launch, path, text)
        elif kind == "skills" and inside.count("/") > 1:
            launch.note(path, never("Claude Code finds a skill only directly in .claude/skills/.", "warning"))
        elif kind == "skills" and name_of(path) != "SKILL.md":
            self.note_misspelt(launch, path, "SKILL.md")
        else:
            _offer_skill(launch, path, text, folder_of(inside) or stem_of(path), kind[:-1])


def _speaks_for(path: str) -> str:
    if ".claude/rules/" in path or name_of(folder_of(path)) == ".claude":
        return project_of(path)
    return folder_of(path)


def _reading_order(path: str) -> tuple[list[str], int]:
    rank = 2 if ".claude/rules/" in path else 3 if "local" in name_of(path) else ".claude/" in path
    return _speaks_for(path).split("/"), rank


def _rule_reach(launch: Launch, path: str) -> Reach:
    patterns, reach = patterns_in(launch.files.text(path), "paths"), launch.reach(_speaks_for(path))
    if set(patterns) - {"**"}:
        return launch.scoped(_speaks_for(path), [pattern.removesuffix("/**") for pattern in patterns])
    return reach._replace(why="It is a rule with no “paths” to limit it.") if reach.when == "always" else reach


def _note_hidden(launch: Launch, path: str, rival: str) -> None:
    text, theirs = launch.files.text(path), launch.files.text(rival)
    is_beside = _speaks_for(path) == _speaks_for(rival)
    why = f"Claude Code does not load this file, because {rival} hides it and does not import it."
    alarm: Alarm = "" if text.strip() in theirs else "warning" if is_beside and "AGENTS.md" not in theirs else "hint"
    launch.note(path, never(why, alarm), hidden_by=launch.files.real(rival) if is_beside else "")


def _offer_subagent(launch: Launch, path: str, text: str) -> None:
    values, folder = read_front_matter(text).values, project_of(path)
    if missing := [key for key in ("name", "description") if not values.get(key)]:
        # Without front matter it may be a note, or a role that the team's own scripts hand over.
        is_meant = bool(front_matter(text)) and len(missing) == 1
        if is_meant or folder_of(path) == join(folder, ".claude/agents"):
            why = f"Claude Code skips a subagent's definition that has no {' and no '.join(missing)}."
            launch.note(path, never(why, "warning" if is_meant else ""))
        return
    reach = launch.reach(folder) if is_within(launch.folder, folder) else elsewhere(launch, folder)
    launch.offer(path, reach, f"- {values['name']}: {values['description']}", "subagent")


def _offer_skill(launch: Launch, path: str, text: str, name: str, kind: str) -> None:
    values, folder = read_front_matter(text).values, project_of(path)
    if values.get("disable-model-invocation", "").lower() == "true":
        launch.note(path, on_demand(f"Only a person can call this {kind}, so the model is not told of it."))
        return
    patterns = patterns_in(text, "paths")
    description = values.get("description") or body_of(text).strip().partition("\n")[0].lstrip("# ")
    line = f"- {stem_of(path) if kind == 'command' else name}: {shortened(description, _LONGEST_DESCRIPTION)}"
    launch.offer(path, launch.scoped(folder, patterns) if patterns else launch.reach(folder), line, kind)


TOOL = Claude()
