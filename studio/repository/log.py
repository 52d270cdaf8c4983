"""Reads git's history: the commits, how they descend from each other, and the files that each one touched."""

import re
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

from studio.repository.repository import Repository
from studio.wording import day_and_year

_RAW = ("--raw", "-z", "--no-renames", "--no-abbrev", "--relative")
_FORMAT = "--format=%x00%x01%H %P%n%aI%n%aN%n%s%n%b"
_HEADER = re.compile("\0\1(?=[0-9a-f]{40,64} )")


class Touch(NamedTuple):
    """One commit's effect on one file. A blob id is empty where the file does not exist."""

    commit: "Commit"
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
    age: int = field(default=0, compare=False)  # How many commits stood above it in the log that it was read from.
    body: str = field(default="", repr=False, compare=False)  # Its message, after the subject.

    @property
    def message(self) -> str:
        return f"{self.subject}\n\n{self.body}".strip()

    @property
    def line(self) -> str:
        return f"commit {self.id[:7]}, {day_and_year(self.date)}: {self.subject}"

    @cached_property
    def touches(self) -> dict[str, Touch]:
        """Against its first parent. Parsed late, because most commits are never looked at."""
        return _touches(self, self.raw)

    def touch(self, path: str) -> Touch | None:
        at = self.raw.find(f"\0{path}\0")
        start = self.raw.rfind("\0", 0, at) + 1
        return _touches(self, self.raw[start : at + len(path) + 2]).get(path) if at > 0 else None


def read_log(repository: Repository, *revisions: str, path: str = "") -> dict[str, Commit]:
    """Newest first, and no parent before its child. With a path, only the commits that shaped that file."""
    options = (*_RAW, "--root", "--diff-merges=first-parent")
    if not path:
        return {commit.id: commit for commit in _log(repository, *options, "--date-order", *revisions)}
    # Asked for merges' diffs, git would also list the merges that did nothing to the file. So it chooses first.
    lines = repository.git.text("rev-list", "--parents", *revisions, "--", path).splitlines()
    parents = {commit: tuple(earlier) for commit, *earlier in map(str.split, lines)}
    found = _log(repository, *options, "--no-walk=unsorted", "--stdin", stdin="\n".join(parents)) if parents else ()
    return {commit.id: replace(commit, parents=parents[commit.id]) for commit in found}


def mainline(repository: Repository, revision: str, limit: int) -> list[Commit]:
    """First parents, newest first."""
    return list(read_log(repository, "--first-parent", f"-n{limit}", revision).values())


def latest_commits(
    repository: Repository, revision: str, path: str = "", count: int = 1, did: str = ""
) -> list[Commit]:
    """Without their touches. `did` narrows them by git's letters, such as D for those that deleted the path."""
    kinds = ("--no-renames", f"--diff-filter={did}") if did else ()
    return _log(repository, "-z", f"-{count}", *kinds, revision, path=path)


def subjects_by_id(repository: Repository, count: int) -> dict[str, str]:
    """The subjects of those that touched the workspace, by short id, newest first."""
    listed = repository.git.attempt("log", f"-{count}", "--format=%h %s", "--", ".").stdout
    return dict(line.partition(" ")[::2] for line in listed.decode(errors="replace").split("\n") if line)


def messages_since(repository: Repository, tip: str, without: str | None) -> list[list[str]]:
    """The id, parents, author, email and whole message of each commit, newest first."""
    span = (tip, "--not", *filter(None, [without]))
    records = repository.git.records("log", "-z", "--format=%H%n%P%n%an%n%ae%n%B", *span, "--")
    return [record.encode(errors="replace").decode().split("\n", 4) for record in records]


def touches_between(repository: Repository, old: str, new: Commit) -> dict[str, Touch]:
    return _touches(new, repository.git.run("diff-tree", "-r", *_RAW, old, new.id).decode(errors="surrogateescape"))


def renamed_in(repository: Repository, commit: str) -> dict[str, str]:
    """The new path of each file that git takes the commit to have renamed."""
    options = ("-r", "-z", "-M", "--relative", "--name-status", "--diff-filter=R")
    fields = repository.git.records("diff-tree", *options, f"{commit}^", commit)
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def merge_base(repository: Repository, one: str, other: str) -> str:
    """The latest commit that both descend from, or nothing."""
    return repository.git.attempt("merge-base", one, other).stdout.decode().strip()


def last_commit_before(repository: Repository, moment: datetime) -> str:
    """On the way to HEAD, or nothing."""
    return repository.git.text("rev-list", "-1", "--first-parent", f"--before={moment.isoformat()}", "HEAD", "--")


def count_commits(repository: Repository, tip: str | None, without: str | None) -> int:
    return int(repository.git.text("rev-list", "--count", tip, "--not", *filter(None, [without]))) if tip else 0


def commits_outside(repository: Repository, tip: str, others: list[str], *, merges: bool = True) -> list[str]:
    return repository.git.text("rev-list", *([] if merges else ["--no-merges"]), tip, "--not", *others, "--").split()


def in_date_order(repository: Repository, revision: str) -> list[str]:
    return repository.git.text("rev-list", "--date-order", revision, "--").split()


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


def _log(repository: Repository, *arguments: str, path: str = "", stdin: str = "") -> list[Commit]:
    in_blocks = {"GIT_FLUSH": "0"}  # Or git hands over one commit at a time.
    paths = [path] if path else []
    listed = repository.git.run("log", _FORMAT, *arguments, "--", *paths, stdin=stdin.encode(), env=in_blocks)
    return [
        _commit(record, age) for age, record in enumerate(_HEADER.split(listed.decode(errors="surrogateescape"))[1:])
    ]


def _commit(record: str, age: int) -> Commit:
    header, _, raw = record.partition("\0")
    ids, written, author, subject, body = header.encode(errors="replace").decode().split("\n", 4)
    commit, *parents = ids.split()
    try:
        date = datetime.fromisoformat(written)
    except ValueError:
        date = datetime.fromtimestamp(0, UTC)
    return Commit(commit, tuple(parents), date, author, subject, raw.lstrip("\n"), age, body.strip())


def _touches(commit: Commit, raw: str) -> dict[str, Touch]:
    fields = raw.split("\0")
    touches = {}
    for status, path in zip(fields[::2], fields[1::2], strict=False):
        if status.startswith(":"):
            old_mode, new_mode, old, new, _ = status[1:].split()
            old, new = (blob if blob.strip("0") else "" for blob in (old, new))
            touches[path] = Touch(commit, path, old, new, new_mode if new else old_mode)
    return touches
