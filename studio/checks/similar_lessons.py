"""Pairs the lessons that resemble each other, or their agent's definition."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from studio.checks.finding import Evidence
from studio.checks.tool_copies import role_of
from studio.knowledge.entry import Entry
from studio.knowledge.layouts.base import Agent
from studio.knowledge.lesson import Lesson, read_lesson
from studio.knowledge.tools.base import SKILLS, project_of
from studio.knowledge.tools.launch import is_within
from studio.text.similarity import Gist, Likeness, candidate_pairs, compare, gist_of, restates


@dataclass(frozen=True, slots=True)
class Known:
    """A lesson, or a passage of a definition, ready to be compared."""

    agent: Agent
    entry: Entry
    gist: Gist
    in_definition: bool = False

    def as_evidence(self, label: str) -> Evidence:
        return Evidence(label, self.gist.body, self.entry.path, self.entry.locator)


@dataclass(frozen=True)
class Twins:
    earlier: Known
    later: Known
    likeness: Likeness

    @property
    def same_agent(self) -> bool:
        """An agent's files that are not read together, such as two packages' AGENTS.md, count as different agents'."""
        agent, paths = self.later.agent, (self.earlier.entry.path, self.later.entry.path)
        if self.earlier.agent.id != agent.id or paths[0] == paths[1]:
            return self.earlier.agent.id == agent.id
        outer, inner = sorted(map(project_of, paths), key=len)
        return is_within(inner, outer) if agent.tool else agent.heading != SKILLS

    @property
    def in_copies(self) -> bool:
        """In two files that do one job for different tools."""
        first, second = self.earlier.entry.path, self.later.entry.path
        return first != second and role_of(first) is not None and role_of(first) == role_of(second)


def gist(text: str, lesson: Lesson | None = None) -> Gist:
    """Pass `lesson` if the text has been read already."""
    lesson = lesson or read_lesson(text)
    return gist_of(lesson.title, lesson.body)


def find_twins(everything: Sequence[Known]) -> list[Twins]:
    """Each lesson with those before it that it resembles, and with its agent's definition."""
    lessons = [known for known in everything if not known.in_definition]
    found = [
        Twins(lessons[first], lessons[second], likeness)
        for first, second in candidate_pairs([known.gist for known in lessons])
        if (likeness := compare(lessons[first].gist, lessons[second].gist))
    ]
    definitions: dict[str, list[Known]] = {}
    for known in everything:
        if known.in_definition:
            definitions.setdefault(known.agent.id, []).append(known)
    for known in lessons:
        found += resembling(known, definitions.get(known.agent.id, ()))
    return found


def closest(all_twins: Iterable[Twins]) -> list[Twins]:
    """One pair for each lesson, so that ten copies give nine findings and not forty-five."""
    ranked = sorted(all_twins, key=lambda twins: (twins.same_agent, twins.likeness.score))
    return list({id(twins.later): twins for twins in ranked}.values())


def resembling(known: Known, others: Iterable[Known]) -> list[Twins]:
    return [
        Twins(other, known, likeness)
        for other in others
        if (likeness := restates(known.gist, other.gist) if other.in_definition else compare(other.gist, known.gist))
    ]
