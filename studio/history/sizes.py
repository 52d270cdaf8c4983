"""How much an agent knew, at points along the branch."""

from collections.abc import Callable
from dataclasses import dataclass

from studio.history.commit_index import CommitIndex
from studio.history.pairing import holds_entries
from studio.history.versions import Versions
from studio.knowledge.layouts.expert import iteration_path
from studio.knowledge.prompt import estimate_tokens
from studio.repository.log import Commit

_MOST_POINTS = 60


@dataclass(frozen=True)
class Size:
    commit: Commit
    entries: int
    tokens: int


def sizes_over_time(
    versions: Versions, chronicle: CommitIndex, agent_id: str, check: Callable[[], object]
) -> list[Size]:
    """Oldest first. What only people write, such as a definition, is left out; an expert is its latest iteration."""
    known = chronicle.known
    paths = {path for path in chronicle.paths_of(agent_id) if (info := known.info(path)) and info.access != "people"}
    commits = [commit for commit in chronicle.mainline() if not paths.isdisjoint(commit.touches)][::-1]
    every = max(1, -(-len(commits) // _MOST_POINTS))
    blobs: dict[str, str] = {}
    measured: dict[str, tuple[int, int]] = {}
    sizes = []
    for at, commit in enumerate(commits):
        touches = (commit.touches[path] for path in paths.intersection(commit.touches))
        blobs |= {touch.path: touch.new for touch in touches if holds_entries(touch)}
        if at % every and at != len(commits) - 1:
            continue
        check()
        numbers = {path: place.number if (place := iteration_path(path)) else -1 for path in blobs if blobs[path]}
        latest = max(numbers.values(), default=-1)
        counted = [path for path, number in numbers.items() if number == latest]
        for path in counted:
            document = versions.document(path, blobs[path], known.split_of(path))
            if not document.problem:  # A broken file is not an empty one: it keeps its last size.
                measured[path] = len(document.entries), estimate_tokens(document.text)
        parts = [measured.get(path, (0, 0)) for path in counted]
        sizes.append(Size(commit, sum(part[0] for part in parts), sum(part[1] for part in parts)))
    return sizes
