"""One agent's lessons that say the same in other words. Some contradict each other, so a person must read them."""

import re
from collections.abc import Sequence

from studio.checks.scope import Scope, comparable
from studio.checks.similar_lessons import Known
from studio.knowledge.entry import Entry
from studio.knowledge.layouts.base import Agent
from studio.knowledge.paths import stem_of
from studio.text.rewordings import alike_groups, nearest
from studio.workspace import Snapshot

# In a skill: the prompt of a subagent, or the whole skill in one file for other tools.
_OWN_READER = re.compile(r"(?:^|/)skills/.*/(?:(?:agents|personas)/[^/]+|AGENTS\.md)$")
_KINDS_OF_NOTE = ("feedback", "project", "user", "reference")  # Claude Code starts its notes' names with these.


def similar_groups(snapshot: Snapshot, agent: Agent) -> list[tuple[Entry, ...]]:
    """Each lesson is in at most one group, and a group is in the order of the files."""
    lessons = _lessons(snapshot, agent)
    return [tuple(known.entry for known in group) for group in grouped(lessons)]


def near_twins(snapshot: Snapshot, entry: Entry, count: int = 3) -> list[tuple[Entry, float]]:
    """The agent's lessons most like this one, best first."""
    agent = snapshot.owner(entry.path)
    lessons = _lessons(snapshot, agent) if agent else []
    index = next((at for at, known in enumerate(lessons) if known.entry == entry), None)
    found = [] if index is None else nearest([known.gist for known in lessons], index, count)
    return [(lessons[at].entry, score) for at, score in found]


def grouped(lessons: Sequence[Known]) -> list[list[Known]]:
    def belong_apart(first: int, second: int) -> bool:
        one, other = lessons[first].entry, lessons[second].entry
        has_own_reader = any(_OWN_READER.search(entry.path) for entry in (one, other))
        return one.path != other.path and (has_own_reader or _are_variants(one, other))

    return [[lessons[at] for at in group] for group in alike_groups([known.gist for known in lessons], belong_apart)]


def _are_variants(first: Entry, second: Entry) -> bool:
    """An agent reads one of python/README.md and go/README.md, or of server-vite.md and server-astro.md."""
    one, other = (re.split(r"[-_]", stem_of(entry.path).lower()) for entry in (first, second))
    is_one_word_apart = len(one) == len(other) > 1 and sum(a != b for a, b in zip(one, other, strict=True)) == 1
    is_note = one[0] in _KINDS_OF_NOTE
    from_one_template = bool(first.group) and first.group == second.group and first.kind == "bullet"
    return one == other or from_one_template or (is_one_word_apart and not is_note)


def _lessons(snapshot: Snapshot, agent: Agent) -> list[Known]:
    scope = Scope(snapshot)
    everything = (known for info in agent.documents for known in comparable(scope.subject(agent, info)))
    return [known for known in everything if not known.in_definition]
