"""What each of an expert's iterations holds, and how any two differ."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import get_args

from studio.errors import StudioError
from studio.history.commit_index import Filter
from studio.history.events import Difference, Event, Kind
from studio.history.history import Check, History
from studio.history.pairing import VersionPair, aligned, differences_of
from studio.knowledge.document import Document
from studio.knowledge.layouts.base import Agent
from studio.knowledge.layouts.expert import DRAFT, Iteration, Iterations, iterations_of
from studio.knowledge.paths import name_of
from studio.knowledge.prompt import estimate_tokens
from studio.workspace import Snapshot

_KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True)
class IterationFacts:
    iteration: Iteration
    is_current: bool
    date: datetime | None  # When it was sealed, or a draft started. None if it is not committed.
    entries: int
    tokens: int
    source: Iteration | None  # The one that it grew from.
    changed: str  # Against that one, such as "2 added, 1 reworded".


def find_iteration(snapshot: Snapshot, name: str) -> tuple[Agent, Iterations, Iteration]:
    """By its folder or `current`. Where only one expert has it, its last part or its number is enough."""
    experts = [(a, iterations_of(snapshot, a.root)) for a in snapshot.experts]
    every = [(agent, iterations, each) for agent, iterations in experts for each in iterations.all]

    def names(iterations: Iterations, each: Iteration) -> list[str]:
        return [each.folder, iterations.link] if each == iterations.current else [each.folder]

    found = [row for row in every if name in names(*row[1:])] or [
        row for row in every if name.lower() in (str(row[2].number), *(name_of(n).lower() for n in names(*row[1:])))
    ]
    if len(found) == 1:
        return found[0]
    listed = ", ".join(each.folder for *_, each in (found or every)[-20:])
    if found:
        raise StudioError(f"Several experts have “{name}”. Use one of: {listed}.")
    raise StudioError(
        f"“{name}” is not an iteration. " + (f"There are: {listed}." if every else "There are none here.")
    )


def documents_of(snapshot: Snapshot, iteration: Iteration | None) -> dict[str, Document]:
    """By their paths within it."""
    if iteration is None:
        return {}
    inside = len(iteration.folder) + 1
    return {path[inside:]: snapshot.document(path) for path in iteration.files if snapshot.info(path)}


def source_of(snapshot: Snapshot, iterations: Iterations, iteration: Iteration) -> Iteration | None:
    """Nothing records which iteration was copied, so it is the earlier one that is most alike."""

    def texts(each: Iteration) -> set[str]:
        return {entry.text for document in documents_of(snapshot, each).values() for entry in document.entries}

    def likeness(other: Iteration) -> tuple[float, bool, int]:
        theirs = texts(other)
        share = len(own & theirs) / len(own | theirs) if own | theirs else 1
        return share, iteration.is_draft and other == iterations.current, other.number

    own = texts(iteration)
    return max((each for each in iterations.all if each.number < iteration.number), key=likeness, default=None)


def compare_iterations(snapshot: Snapshot, old: Iteration | None, new: Iteration) -> list[Difference]:
    """What the expert gains and loses in going from `old` to `new`, entry by entry."""
    before, after = documents_of(snapshot, old), documents_of(snapshot, new)
    steps = [aligned(VersionPair(before.get(name), after.get(name))) for name in {**after, **before}]
    found = differences_of(steps)
    order = {document.path: at for side in (before, after) for at, document in enumerate(side.values())}
    return sorted((each for each in found if not each.only_went_along), key=lambda each: order.get(each.path, 0))


def explain(
    history: History, agent: Agent, differences: Sequence[Difference], check: Check = bool
) -> list[Event | None]:
    return history.explain(differences, Filter(agent=agent.id), check)


def summary_of(differences: Sequence[Difference]) -> str:
    counts = Counter(each.kind for each in differences if each.part == "entry")
    said = ", ".join(f"{counts[kind]:,} {kind.replace('edited', 'reworded')}" for kind in _KINDS if counts[kind])
    if moved := sum(each.part == "file" and each.kind == "moved" and not each.carried for each in differences):
        said = ", ".join(filter(None, (said, f"{moved:,} file{'s' * (moved > 1)} moved")))
    return said or ("no entry changed" if differences else "no changes")


def list_iterations(history: History, snapshot: Snapshot, agent: Agent) -> list[IterationFacts]:
    """Newest first."""
    iterations, dates = iterations_of(snapshot, agent.root), _dates(history, agent)
    listed = []
    for each in reversed(iterations.all):
        documents, source = documents_of(snapshot, each).values(), source_of(snapshot, iterations, each)
        entries, tokens = sum(len(d.entries) for d in documents), sum(estimate_tokens(d.text) for d in documents)
        changed = summary_of(compare_iterations(snapshot, source, each))
        is_current = each == iterations.current
        listed.append(IterationFacts(each, is_current, dates.get(each.folder), entries, tokens, source, changed))
    return listed


def _dates(history: History, agent: Agent) -> dict[str, datetime]:
    """By folder: when its draft mark last came or went, or without one, when it first appeared."""
    dates: dict[str, datetime] = {}
    prefix = f"{agent.root}/" if agent.root else ""
    for commit in reversed(history.commit_index().commits.values()):
        for path in commit.touches if f"\0{prefix}" in commit.raw else ():
            if path.startswith(prefix):
                name, _, inside = path[len(prefix) :].partition("/")
                if inside == DRAFT or prefix + name not in dates:
                    dates[prefix + name] = commit.date
    return dates
