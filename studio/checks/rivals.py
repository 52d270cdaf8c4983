"""The pending and rejected changes that a change may repeat, sorted out once for all the proposals in the inbox."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from studio.checks.similar_lessons import gist
from studio.knowledge.change import Change
from studio.knowledge.layouts.base import Agent
from studio.text.ranking import WordIndex
from studio.text.similarity import Gist
from studio.workspace import Snapshot
from studio.workspace.records import Proposal, Rejection

cached_gist = lru_cache(maxsize=4096)(gist)


@dataclass(frozen=True)
class Rival:
    change: Change
    source: Proposal | Rejection

    @cached_property
    def gist(self) -> Gist:
        return cached_gist(self.change.after or "")

    @cached_property
    def proposal_id(self) -> str | None:
        """None once it is rejected."""
        return self.source.id if isinstance(self.source, Proposal) else None


def brings_a_lesson(change: Change) -> bool:
    return change.action in ("add", "edit") and change.kind not in ("gap", "spacing") and not change.literal


class RivalPool:
    """Changes for one agent. A search leaves out those of the pending proposal whose id is `besides`."""

    def __init__(self, snapshot: Snapshot, rivals: Sequence[Rival]) -> None:
        self._named = cache(snapshot.proposal_path)
        self._by_aim: dict[tuple[object, ...], list[Rival]] = defaultdict(list)
        for rival in rivals:
            self._by_aim[self._aim(rival.change)].append(rival)
        self._lessons = [rival for rival in rivals if brings_a_lesson(rival.change)]

    def same_as(self, change: Change, besides: str) -> Rival | None:
        """The first that does exactly the same."""
        return next((rival for rival in self._by_aim.get(self._aim(change), ()) if rival.proposal_id != besides), None)

    def near(self, lesson: Gist, besides: str) -> list[Rival]:
        places = self._index.near(lesson.body_words, lambda place: self._lessons[place].proposal_id != besides)
        return [self._lessons[place] for place in places]

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex(rival.gist.body_words for rival in self._lessons)

    def _aim(self, change: Change) -> tuple[object, ...]:
        return change.action, self._named(change.path), change.group, change.before, change.after


class Pools(NamedTuple):
    rejected: RivalPool
    pending: RivalPool


class Rivals:
    def __init__(self, pending: Sequence[Proposal], rejections: Sequence[Rejection]) -> None:
        self._rejected = [Rival(rejection.change, rejection) for rejection in rejections]
        # A hook's version is another spelling of the changes that it rides with.
        self._pending = [
            Rival(change, each) for each in pending if not each.kind.rides_along for change in each.changes
        ]
        self._grouped: dict[Snapshot, tuple[dict[str, list[Rival]], ...]] = {}
        self._pools: dict[tuple[Snapshot, str], Pools] = {}

    def of_agent(self, snapshot: Snapshot, agent: Agent) -> Pools:
        if snapshot not in self._grouped:
            self._grouped[snapshot] = _by_agent(snapshot, self._rejected), _by_agent(snapshot, self._pending)
        if (key := (snapshot, agent.id)) not in self._pools:
            self._pools[key] = Pools(*(RivalPool(snapshot, each.get(agent.id, ())) for each in self._grouped[snapshot]))
        return self._pools[key]


def _by_agent(snapshot: Snapshot, rivals: Iterable[Rival]) -> dict[str, list[Rival]]:
    grouped = defaultdict(list)
    for rival in rivals:
        if agent := snapshot.owner(rival.change.destination):
            grouped[agent.id].append(rival)
    return grouped
