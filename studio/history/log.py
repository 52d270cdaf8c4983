"""Commits and the files that each one touched, as git's log gives them."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

from studio.repository import Repository

_RAW = ("--raw", "-z", "--no-renames", "--no-abbrev", "--relative")
_FORMAT = "--format=%x00%x01%H %P%n%aI%n%aN%n%s"
_HEADER = re.compile("\0\1(?=[0-9a-f]{40,64} )")


class Touch(NamedTuple):
    """One file between two commits. A blob id is empty where the file does not exist."""

    path: str
    old: str
    new: str
    mode: str


@dataclass(frozen=True)
class Commit:
    id: str
    parents: tuple[str, ...]  # In one file's log, the nearest ancestors that touched that file.
    date: datetime
    author: str
    subject: str
    raw: str = field(default="", repr=False, compare=False)

    @cached_property
    def touches(self) -> dict[str, Touch]:
        """Against its first parent. Parsed late, because most commits are never looked at."""
        return _touches(self.raw)

    def touch(self, path: str) -> Touch | None:
        at = self.raw.find(f"\0{path}\0")
        return _touches(self.raw[self.raw.rfind("\0", 0, at) + 1 : at + len(path) + 2]).get(path) if at > 0 else None


def read_log(repository: Repository, *revisions: str, path: str = "") -> dict[str, Commit]:
    """Newest first, and no parent before its child. With a path, only the commits that shaped that file."""
    limits = ("--parents", "--full-diff", "--no-follow") if path else ("--date-order",)
    options = (*_RAW, _FORMAT, "--root", "--diff-merges=first-parent", *limits)
    listed = repository.git.run("log", *options, *revisions, "--", *([path] if path else []))
    commits = map(_commit, _HEADER.split(listed.decode(errors="surrogateescape"))[1:])
    return {commit.id: commit for commit in commits}


def touches_between(repository: Repository, old: str, new: str) -> dict[str, Touch]:
    return _touches(repository.git.run("diff-tree", "-r", *_RAW, old, new).decode(errors="surrogateescape"))


def real_parents(repository: Repository, commit: str) -> list[str]:
    parents: list[str] = []
    while parent := repository.commit_id(f"{commit}^{len(parents) + 1}"):
        parents.append(parent)
    return parents


def shallow_commits(repository: Repository) -> frozenset[str]:
    """Those whose parents this clone does not have."""
    try:
        listed = (repository.common_dir / "shallow").read_text(encoding="ascii").split()
    except OSError:
        return frozenset()
    # A clone that is just deep enough lists the true first commit too.
    found = ((commit, repository.objects.read(commit, 200)) for commit in listed)
    return frozenset(commit for commit, stored in found if stored and b"\nparent " in stored[1])


def _commit(record: str) -> Commit:
    header, _, raw = record.partition("\0")
    ids, written, author, subject = header.encode(errors="replace").decode().split("\n", 3)
    commit, *parents = ids.split()
    try:
        date = datetime.fromisoformat(written)
    except ValueError:
        date = datetime.fromtimestamp(0, UTC)
    return Commit(commit, tuple(parents), date, author, subject, raw.lstrip("\n"))


def _touches(raw: str) -> dict[str, Touch]:
    fields = raw.split("\0")
    touches = {}
    for status, path in zip(fields[::2], fields[1::2], strict=False):
        if status.startswith(":"):
            old_mode, new_mode, old, new, _ = status[1:].split()
            old, new = (blob if blob.strip("0") else "" for blob in (old, new))
            touches[path] = Touch(path, old, new, new_mode if new else old_mode)
    return touches
