"""Which specialists took part in a task, judged by the files that it changed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from studio.knowledge.layouts import layout_of
from studio.knowledge.layouts.base import Agent
from studio.knowledge.lesson import read_lesson
from studio.knowledge.paths import folder_of
from studio.workspace import Snapshot

_PATH = re.compile(r"[\w.-]+/[\w./-]+")


@dataclass(frozen=True)
class Involvement:
    agent: Agent
    why: str  # Empty when nothing that changed points to this agent.
    weight: float


def who_can_reflect(snapshot: Snapshot) -> Sequence[Agent]:
    return [agent for agent in snapshot.agents if layout_of(agent).reflects] or snapshot.agents


def who_was_involved(snapshot: Snapshot, changed: Sequence[str]) -> list[Involvement]:
    """Everyone who could reflect, the likeliest implementer first."""
    agents = who_can_reflect(snapshot)
    return sorted((_involvement(snapshot, agent, changed) for agent in agents), key=lambda each: -each.weight)


def _involvement(snapshot: Snapshot, agent: Agent, changed: Sequence[str]) -> Involvement:
    cited = {path for entry in snapshot.entries(agent) for path in read_lesson(entry.text).paths}
    defined = {path.rstrip("./") for path in _PATH.findall(definition_of(snapshot, agent))}
    near = {folder for path in cited if "/" in (folder := folder_of(path))}
    spelled = "[-_]".join(map(re.escape, agent.name.lower().split("-")))
    named = re.compile(rf"(?<![a-z]){spelled}(?![a-z])")
    signs = (
        (4, "Its lessons cite", [path for path in changed if _among(path, cited)]),
        (4, "Its name is in", [path for path in changed if named.search(path.lower())]),
        (3, "Its definition covers", [path for path in changed if _among(path, defined)]),
        (1, "Its lessons cite files beside", [path for path in changed if folder_of(path) in near]),
    )
    reasons = [
        f"{sign} {paths[0]}" + (f" and {len(paths) - 1} more" if paths[1:] else "") for _, sign, paths in signs if paths
    ]
    # A reviewer cites files everywhere. Whoever cites little but the parts that changed is likelier to own them.
    parts = set(map(_part_of, changed))
    focus = (1 + sum(_part_of(path) in parts for path in cited)) / (1 + len(cited))
    weight = focus**2 * sum(weight * len(paths) for weight, _, paths in signs)
    return Involvement(agent, reasons[0] if reasons else "", weight)


def _part_of(path: str) -> tuple[str, ...]:
    return tuple(folder_of(path).split("/")[:2])


def _among(path: str, names: set[str]) -> bool:
    return path in names or any(
        fnmatchcase(path, name) if "*" in name else path.startswith(name.rstrip("/") + "/") for name in names
    )


def definition_of(snapshot: Snapshot, agent: Agent) -> str:
    return "\n".join(snapshot.document(info.path).text for info in agent.documents if info.access == "people")
