"""Each agent's size at the end of a period, and the lessons in which that differs from the start."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from studio.actions.lesson_table import documents_of
from studio.errors import StudioError
from studio.history import Difference
from studio.history.events import Kind
from studio.history.pairing import VersionPair, pairs_of
from studio.jobs import Control
from studio.knowledge.change import Change
from studio.knowledge.document import Document
from studio.knowledge.entry import Entry
from studio.knowledge.layouts import layout_of
from studio.knowledge.layouts.base import Agent
from studio.knowledge.memory_index import lessons_in, note_behind
from studio.wording import counted, listed
from studio.workspace import Snapshot
from studio.workspace.reviewed import Approval, Approvals

VERB_TONES = {"Added": "success", "Removed": "danger", "Reworded": "neutral"}
TOKENS = "“Always loaded” is the text that an agent reads before every task. A token is about three quarters of a word."


@dataclass(frozen=True)
class LessonChange:
    agent: Agent
    difference: Difference
    approval: Approval | None

    @property
    def entry(self) -> Entry:
        entry = self.difference.new or self.difference.old
        assert entry
        return entry

    @property
    def verb(self) -> str:
        return {"added": "Added", "removed": "Removed"}.get(self.difference.kind, "Reworded")

    @property
    def review(self) -> str:
        if not self.approval:
            return "not reviewed"
        if self.approval.is_starting_point:
            return "accepted as it stood"
        return f"approved by {self.approval.by or 'someone'}" + ", unattended" * (self.approval.via == "unattended")


@dataclass(frozen=True)
class AgentFigures:
    agent: Agent
    entries: int
    unreviewed: int
    tokens: int | None  # Always loaded. None while one of its documents cannot be read.
    changes: tuple[LessonChange, ...]
    is_gone: bool = False
    problems: tuple[str, ...] = ()

    @cached_property
    def counts(self) -> Counter[Kind]:
        return Counter(change.difference.kind for change in self.changes)

    @property
    def growth(self) -> int:
        return self.counts["added"] - self.counts["removed"]

    @property
    def reviewed(self) -> str:
        """Rounded down, so that 100% means all."""
        return f"{100 * (self.entries - self.unreviewed) // self.entries}%" if self.entries else ""

    @property
    def kind(self) -> str:
        return "gone" if self.is_gone else kind_of(self.agent)


def kind_of(agent: Agent) -> str:
    layout = layout_of(agent)
    if layout.has_iterations:
        return agent.status
    heading = (agent.heading or layout.label).lower()
    return heading.removesuffix("s") if heading in ("specialists", "subagents", "skills") else heading


def counted_documents(snapshot: Snapshot, agent: Agent) -> dict[str, str]:
    """Those of the table, less a skill's reference files, which the tree does not count as lessons either."""
    references = {info.path for info in agent.documents if info.role == "reference"}
    return {named: path for named, path in documents_of(snapshot, agent.id).items() if path not in references}


def counterparts(agents: Sequence[Agent], earlier: Sequence[Agent]) -> dict[str, Agent]:
    """By id, what each agent was before. One whose folder has moved is known by its name."""
    left = {agent.id: agent for agent in earlier}
    found = {agent.id: left.pop(agent.id) for agent in agents if agent.id in left}
    named = {(agent.name, agent.layout): agent for agent in left.values()}
    moved = ((a.id, named.pop((a.name, a.layout), None)) for a in agents if a.id not in found)
    return found | {key: was for key, was in moved if was}


def figures_of(start: Snapshot, end: Snapshot, approvals: Approvals, control: Control) -> list[AgentFigures]:
    """The fastest-growing first. An agent that has gone is listed with what it lost."""
    were, figures = counterparts(end.agents, start.agents), []
    kept = {agent.id for agent in were.values()}
    sides = [(were.get(agent.id), agent, False) for agent in end.agents]
    sides += [(agent, agent, True) for agent in start.agents if agent.id not in kept]
    for was, agent, is_gone in sides:
        control.check()
        new = {named: end.document(path) for named, path in _paths(end, None if is_gone else agent).items()}
        old = {
            named: end.document(path) if _is_same(start, path, end) else start.document(path)
            for named, path in _paths(start, was).items()
        }
        entries = [entry for document in new.values() for entry in lessons_in(document)]
        changes = tuple(LessonChange(agent, each, _approval(approvals, each)) for each in _differences(old, new))
        problems = [document.complaint for document in new.values() if document.problem]
        problems += [f"At the start, {document.complaint}" for document in old.values() if document.problem]
        unreviewed = sum(not approvals.of_text(entry.text) for entry in entries)
        tokens = 0 if is_gone else _tokens(end, agent)
        if changes or not is_gone:
            figures.append(AgentFigures(agent, len(entries), unreviewed, tokens, changes, is_gone, tuple(problems)))
    return sorted(figures, key=lambda each: (not each.changes, -each.growth, -each.entries))


def summary_of(figures: Sequence[AgentFigures]) -> str:
    totals = sum((each.counts for each in figures), Counter())
    if not totals:
        return "No lesson changed in this period."
    verbs: dict[Kind, str] = {"added": "added", "edited": "reworded", "removed": "removed"}
    (number, verb), *others = [(totals[kind], verb) for kind, verb in verbs.items() if totals[kind]]
    first = f"{counted(number, 'lesson was', 'lessons were')} {verb}"
    told = listed([first, *(f"{number:,} {verb}" for number, verb in others)]) + "."
    if leader := fastest_growing(figures):
        before = leader.entries - leader.growth
        return f"{told} {leader.agent.name} grew fastest, from {before:,} to {leader.entries:,}."
    return told


def fastest_growing(figures: Sequence[AgentFigures]) -> AgentFigures | None:
    """None where there is no clear leader."""
    first, second = [*sorted((each.growth for each in figures), reverse=True), 0, 0][:2]
    return next(each for each in figures if each.growth == first) if figures[1:] and first > max(second, 0) else None


def _paths(snapshot: Snapshot, agent: Agent | None) -> dict[str, str]:
    return counted_documents(snapshot, agent) if agent else {}


def _is_same(start: Snapshot, path: str, end: Snapshot) -> bool:
    """Most files do not change in a period, and need not be fetched from git."""
    return start.listing.get(path) == end.listing.get(path) and start.split_of(path) == end.split_of(path)


def _differences(old: dict[str, Document], new: dict[str, Document]) -> Iterator[Difference]:
    steps = []
    for named in new | old:
        before, after = (side[named] if named in side and not side[named].problem else None for side in (old, new))
        if not (before and after and (before.data, before.split) == (after.data, after.split)):
            steps.append(VersionPair(before, after))
    for pair in pairs_of(steps):
        was, now = (side.entry if side else None for side in (pair.old, pair.new))
        before_text, after_text = was.text if was else "", now.text if now else ""
        if (entry := now or was) and before_text != after_text and not note_behind(entry.path, entry.text):
            kind: Kind = "added" if not was else "removed" if not now else "edited"
            yield Difference(kind, "entry", entry.path, (was or entry).path, before_text, after_text, was, now)


def _approval(approvals: Approvals, difference: Difference) -> Approval | None:
    if difference.new:
        return approvals.of_text(difference.after)
    return approvals.of_change(Change("remove", difference.path, difference.before))


def _tokens(snapshot: Snapshot, agent: Agent) -> int | None:
    with suppress(StudioError):
        return snapshot.always_loaded(agent).tokens
    return None
