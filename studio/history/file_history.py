"""What git remembers of every file, read in one pass, for rules that compare now with then."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache, partial

from studio.knowledge.document import MAX_DOCUMENT_BYTES
from studio.repository import Repository
from studio.repository.log import Commit, Touch, mainline, renamed_in, shallow_commits
from studio.result_cache import ResultCache, program_version
from studio.text.encoding import decode, with_lf
from studio.workspace import Snapshot

_MOST_COMMITS = 30_000
_MOST_ORIGINS = 400
_WORTH_KEEPING = 2_000  # Commits.


@dataclass(frozen=True)
class _Uncommitted(Commit):
    @property
    def line(self) -> str:
        return "an edit that is not committed yet"


_UNCOMMITTED = _Uncommitted("", (), datetime.fromtimestamp(0, UTC), "", "", age=-1)


class FileHistory:
    """Follows first parents, so a merge counts as one change and each commit has one state before it."""

    def __init__(self, repository: Repository, revision: str) -> None:
        self._repository = repository
        self.touches: dict[str, list[Touch]] = {}  # Newest first.
        self._commits = _kept_mainline(repository, revision)
        self.text = lru_cache(maxsize=128)(self._text)
        self.renamed_in = lru_cache(maxsize=256)(partial(renamed_in, repository))
        self.written = lru_cache(maxsize=64)(self._written)
        self._branch = lru_cache(maxsize=32)(partial(FileHistory, repository))
        for commit in self._commits:
            for touch in commit.touches.values():
                self.touches.setdefault(touch.path, []).append(touch)

    def since(self, path: str, commit: Commit) -> list[Touch]:
        return [touch for touch in self.touches.get(path, ()) if touch.commit.age < commit.age]

    def changes(self, work: Snapshot) -> Iterator[Touch]:
        """Newest first. Those that are only in the work tree have a commit without an id, and no `new`."""
        for path in work.status:
            if path in self.touches:
                yield Touch(_UNCOMMITTED, path, self.touches[path][0].new, "", "")
        for commit in self._commits:
            yield from commit.touches.values()

    def branch_of(self, merge: Commit) -> "FileHistory | None":
        """The commits that a merge brought."""
        return self._branch("..".join(merge.parents[:2])) if len(merge.parents) > 1 else None

    def named_before(self, document: str, words: str, departure: Touch) -> bool:
        """Whether the document held these words already when something left. Otherwise its writer knew."""
        named = self.written(document, words)
        if named is None or named.age != departure.commit.age:
            return named is not None and named.age > departure.commit.age
        branch = self.branch_of(named)
        if branch is None or not (touches := branch.touches.get(departure.path)):
            return False
        name = words.rpartition("/")[2]
        took = next((t for t in touches if not t.new or (name in self.text(t.old)) > (name in self.text(t.new))), None)
        return took is not None and branch.named_before(document, words, took)

    def data(self, blob: str, limit: int = MAX_DOCUMENT_BYTES) -> bytes:
        found = self._repository.objects.read(blob, limit) if blob else None
        return found[1] if found else b""

    def _written(self, path: str, text: str) -> Commit | None:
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
        return with_lf(decode(data)[0]) if (data := self.data(blob)) else ""


def _kept_mainline(repository: Repository, revision: str) -> list[Commit]:
    """A long one is kept, since a check after each edit would wait for it. `revision` is made of commit ids."""
    key = (program_version(), str(repository.top), repository.prefix, revision, sorted(shallow_commits(repository)))
    kept = ResultCache("mainlines", key)
    commits: list[Commit] | None = kept.read()
    if commits is None:
        commits = mainline(repository, revision, _MOST_COMMITS)
        if len(commits) >= _WORTH_KEEPING:
            kept.write(commits)
    return commits
