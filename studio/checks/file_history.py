"""What git remembers of every file, read in one pass, for rules that compare now with then."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from studio.history.log import read_log
from studio.knowledge.document import MAX_DOCUMENT_BYTES
from studio.repository import Repository
from studio.text.encoding import decode, with_lf
from studio.wording import day_and_year

_MOST_COMMITS = 30_000
_MOST_ORIGINS = 400


@dataclass(frozen=True, slots=True)
class Commit:
    id: str
    age: int  # How many commits came after it.
    day: date
    subject: str

    @property
    def line(self) -> str:
        return f"commit {self.id[:7]}, {day_and_year(self.day)}: {self.subject}"


class Touch(NamedTuple):
    """One commit's effect on one file. A blob id is empty where the file did not exist."""

    commit: Commit
    path: str
    old: str
    new: str


class FileHistory:
    """Follows first parents, so a merge counts as one change and each commit has one state before it."""

    def __init__(self, repository: Repository, revision: str) -> None:
        self._repository = repository
        self.touches: dict[str, list[Touch]] = defaultdict(list)  # Newest first.
        self._by_commit: dict[int, list[Touch]] = {}
        self.text = lru_cache(maxsize=128)(self._text)
        self._renames = lru_cache(maxsize=256)(self._renames_in)
        for age, logged in enumerate(read_log(repository, "--first-parent", f"-n{_MOST_COMMITS}", revision).values()):
            commit = Commit(logged.id, age, logged.date.date(), logged.subject)
            self._by_commit[age] = [Touch(commit, each.path, each.old, each.new) for each in logged.touches.values()]
            for touch in self._by_commit[age]:
                self.touches[touch.path].append(touch)
        self.touches = dict(self.touches)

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
                return self._by_commit[age][0].commit
            arrival = next((touch for touch in earlier if text not in self.text(touch.old)), earlier[-1])
            origin = next((other for other in self._origins(arrival) if text in self.text(other.old)), None)
            if origin is None:
                return arrival.commit
            path, age = origin.path, arrival.commit.age

    def moved_to(self, path: str) -> Touch | None:
        """Where the last rename of a deleted file left it."""
        found, age = None, _MOST_COMMITS
        while later := [touch for touch in self.touches.get(path, ()) if not touch.new and touch.commit.age < age]:
            deletion = later[-1] if found else later[0]
            if not (found := self._successor(deletion)):
                return None
            path, age = found.path, found.commit.age
        return found

    def _origins(self, arrival: Touch) -> Iterator[Touch]:
        """The other documents that the same commit took text from, those of the same name first."""
        if arrival.commit.age + 1 not in self._by_commit:
            return
        name, suffix = arrival.path.rpartition("/")[2], arrival.path[-3:]
        others = [t for t in self._by_commit[arrival.commit.age] if t.old and t.path[-3:] == suffix and t != arrival]
        yield from sorted(others, key=lambda touch: not touch.path.endswith(name))[:_MOST_ORIGINS]

    def _successor(self, deletion: Touch) -> Touch | None:
        added = {touch.path: touch for touch in self._by_commit[deletion.commit.age] if not touch.old}
        if not added:
            return None
        renames = self._renames(deletion.commit.id)
        if deletion.path in renames:
            return added.get(renames[deletion.path])
        # A file that was rewritten while its folder moved is too unlike itself for git to pair.
        for old, new in renames.items():
            old_folder, new_folder = moved_folder(old, new)
            rest = deletion.path.removeprefix(old_folder)
            if rest != deletion.path and (touch := added.get(new_folder + rest)):
                return touch
        return None

    def _renames_in(self, commit: str) -> dict[str, str]:
        options = ("-r", "-z", "-M", "--relative", "--name-status", "--diff-filter=R")
        fields = self._repository.git.records("diff-tree", *options, f"{commit}^", commit)
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def _text(self, blob: str) -> str:
        found = self._repository.objects.read(blob, MAX_DOCUMENT_BYTES) if blob else None
        return with_lf(decode(found[1])[0]) if found else ""


def moved_folder(old: str, new: str) -> tuple[str, str]:
    """The two paths without the end that they share, each with its final slash."""
    old_parts, new_parts = old.split("/"), new.split("/")
    while old_parts and new_parts and old_parts[-1] == new_parts[-1]:
        del old_parts[-1], new_parts[-1]
    return "".join(f"{part}/" for part in old_parts), "".join(f"{part}/" for part in new_parts)
