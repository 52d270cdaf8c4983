"""How much an agent knew, at points along the branch."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from studio.history.commit_index import EVERYTHING, CommitIndex, Filter
from studio.history.pairing import holds_entries
from studio.history.versions import Versions
from studio.knowledge.layouts.expert import iteration_path
from studio.knowledge.memory_index import lessons_in
from studio.knowledge.prompt import estimate_tokens
from studio.repository.log import Commit

_EVEN_POINTS = 60
_A_LEAP = 0.05  # Of the largest size.


@dataclass(frozen=True)
class Size:
    commit: Commit
    entries: int
    tokens: int


def sizes_over_time(
    versions: Versions,
    index: CommitIndex,
    paths: Collection[str],
    check: Callable[[], object],
    period: Filter = EVERYTHING,
) -> list[Size]:
    """Oldest first, starting with how it stood as the period began. An expert is its latest iteration.

    A long history is sampled evenly. Each leap between two samples is then traced to its own commit.
    """
    wanted = set(paths)
    commits = [commit for commit in index.mainline() if not wanted.isdisjoint(commit.touches)][::-1]
    blobs: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for at, commit in enumerate(commits):
        for touch in filter(holds_entries, (commit.touches[path] for path in wanted.intersection(commit.touches))):
            blobs[touch.path].append((at, touch.new))
    numbers = {path: place.number if (place := iteration_path(path)) else -1 for path in blobs}

    @cache
    def measure(path: str, version: int) -> tuple[int, int]:
        for _, blob in reversed(blobs[path][: version + 1]):
            document = versions.document(path, blob, index.known.split_of(path)) if blob else None
            if document and not document.problem:  # A broken file is not an empty one: it keeps its last size.
                return len(lessons_in(document)), estimate_tokens(document.text)
        return 0, 0

    def size(at: int) -> Size:
        check()
        then = {path: bisect_right(each, at, key=lambda step: step[0]) - 1 for path, each in blobs.items()}
        then = {path: version for path, version in then.items() if version >= 0 and blobs[path][version][1]}
        latest = max((numbers[path] for path in then), default=-1)
        parts = [measure(path, version) for path, version in then.items() if numbers[path] == latest]
        return Size(commits[at], sum(part[0] for part in parts), sum(part[1] for part in parts))

    days = [commit.date.date() for commit in commits]
    last = max((at for at, day in enumerate(days) if day <= (period.until or day)), default=-1)
    first = max((at for at, day in enumerate(days[: last + 1]) if day < (period.since or day)), default=0)
    if last < 0:
        return []
    sizes = {at: size(at) for at in (*range(first, last, (last - first) // _EVEN_POINTS + 1), last)}
    leap = max(1, _A_LEAP * max(each.entries for each in sizes.values()))
    spans = list(pairwise(sizes))
    while spans:
        start, end = spans.pop()
        if end - start > 1 and abs(sizes[end].entries - sizes[start].entries) > leap:
            middle = (start + end) // 2
            sizes[middle] = size(middle)
            spans += [(start, middle), (middle, end)]
    return [sizes[at] for at in sorted(sizes)]
