"""Replays the sample's recorded history in memory. resources/sample/README.md describes the record."""

import json
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from studio.assets import resource_path
from studio.knowledge.document import EXECUTABLE, LINK, REGULAR, File

Tree = Mapping[str, File]
Table = Mapping[str, Any]
MAIN = "main"


@dataclass(frozen=True)
class StoryEdit:
    before: Tree
    after: Tree
    why: str


@dataclass(frozen=True)
class StoryCommit:
    date: datetime
    author: str
    message: str
    review: Table | None
    steps: tuple[StoryEdit, ...]
    branch: str = MAIN

    @property
    def identity(self) -> str:
        return f"{self.author} <{self.author.split()[-1].lower()}@example.com>"


def replay() -> Iterator[StoryCommit]:
    """The commits of every storyline, oldest first."""
    storylines = sorted(resource_path("sample/history").glob("*.toml"))
    recorded = [commit for path in storylines for commit in tomllib.loads(path.read_text("utf-8"))["commit"]]
    trees: dict[str, Tree] = {MAIN: {}}
    for commit in sorted(recorded, key=lambda commit: commit["date"]):
        branch = commit.get("branch", MAIN)
        tree = trees.get(branch, trees[MAIN])
        steps = []
        for step in commit["step"]:
            steps.append(StoryEdit(tree, _take(step, tree), step.get("why", "")))
            tree = steps[-1].after
        trees[branch] = tree
        yield StoryCommit(
            commit["date"], commit["author"], commit["message"], commit.get("review"), tuple(steps), branch
        )


def _take(step: Table, before: Tree) -> Tree:
    tree, path = dict(before), step["file"]
    match step:
        case {"text": text}:
            tree[path] = File(text.encode(), EXECUTABLE if step.get("executable") else REGULAR)
        case {"link": target}:
            tree[path] = File(target.encode(), LINK)
        case {"rename": source}:
            tree[path] = tree.pop(source)
        case {"copy": source}:
            inside = [name for name in before if name.startswith(f"{source}/")]
            tree |= {path + name.removeprefix(source): before[name] for name in inside}
        case {"move": heading, "to": target, "new": new_heading}:
            rest, section = _cut_section(tree[path].data.decode(), heading)
            tree[path] = File(rest.encode())
            tree[target] = File(tree[target].data + f"\n{section.replace(heading, new_heading)}".encode())
        case _:
            tree[path] = File(_edit(step, tree[path].data.decode()).encode(), tree[path].mode)
    return tree


def _edit(step: Table, text: str) -> str:
    match step:
        case {"append": addition}:
            return text + str(addition)
        case {"old": old, "new": new} if text.count(old) == 1:
            return text.replace(old, new)
        case {"remove": heading}:
            return _cut_section(text, heading)[0]
        case {"item": item}:
            data = json.loads(text)
            (data[step["field"]] if "field" in step else data).append(item)
            return json.dumps(data, indent=2, ensure_ascii=False) + "\n"
    raise ValueError(f"This step of the sample's history does not apply: {step}")


def _cut_section(text: str, heading: str) -> tuple[str, str]:
    """The text without the section under `heading`, and that section."""
    start = text.index(f"\n{heading}\n")
    following = text.find("\n## ", start + 1)
    end = len(text) if following < 0 else following
    return text[:start] + text[end:], text[start + 1 : end]
