"""What git remembers of every file, read in one pass, for rules that compare now with then."""

from collections.abc import Iterator
from functools import lru_cache, partial

from studio.knowledge.document import MAX_DOCUMENT_BYTES
from studio.repository import Repository
from studio.repository.log import Commit, Touch, mainline, renamed_in
from studio.text.encoding import decode, with_lf

_MOST_COMMITS = 30_000
_MOST_ORIGINS = 400


class FileHistory:
    """Follows first parents, so a merge counts as one change and each commit has one state before it."""

    def __init__(self, repository: Repository, revision: str) -> None:
        self._repository = repository
        self.touches: dict[str, list[Touch]] = {}  # Newest first.
        self._commits = mainline(repository, revision, _MOST_COMMITS)
        self.text = lru_cache(maxsize=128)(self._text)
        self.renamed_in = lru_cache(maxsize=256)(partial(renamed_in, repository))
        for commit in self._commits:
            for touch in commit.touches.values():
                self.touches.setdefault(touch.path, []).append(touch)

    def since(self, path: str, commit: Commit) -> list[Touch]:
        return [touch for touch in self.touches.get(path, ()) if touch.commit.age < commit.age]

    def written(self, path: str, text: str) -> Commit | None:
        """The commit since which `text` has stood unchanged, here or where it was moved from. None if uncommitted."""
        touches = self.touches.get(path)
        if not touches or text not in self.text(touches[0].new):
            return None
        age = -1
        while True:
            earlier = [touch for touch in self.touches[path] if touch.commit.age > age]
            if not earlier:
                return self._commits[age]
            arrival = next((touch for touch in earlier if text not in self.text(touch.old)), earlier[-1])
            origin = next((other for other in self._origins(arrival) if text in self.text(other.old)), None)
            if origin is None:
                return arrival.commit
            path, age = origin.path, arrival.commit.age

    def _origins(self, arrival: Touch) -> Iterator[Touch]:
        """The other documents that the same commit took text from, those of the same name first."""
        if arrival.commit.age + 1 == len(self._commits):
            return
        name, suffix = arrival.path.rpartition("/")[2], arrival.path[-3:]
        others = [t for t in arrival.commit.touches.values() if t.old and t.path[-3:] == suffix and t != arrival]
        yield from sorted(others, key=lambda touch: not touch.path.endswith(name))[:_MOST_ORIGINS]

    def _text(self, blob: str) -> str:
        found = self._repository.objects.read(blob, MAX_DOCUMENT_BYTES) if blob else None
        return with_lf(decode(found[1])[0]) if found else ""
