"""The repository's other branches, here and as last fetched, and the worktrees that have them checked out."""

import os
from dataclasses import dataclass
from pathlib import Path

from studio.errors import StudioError
from studio.repository.log import merge_base
from studio.repository.repository import Repository

HEADS, REMOTES = "refs/heads/", "refs/remotes/"


@dataclass(frozen=True)
class Branch:
    """A local branch and its fetched twin are one. A commit id is None where that side has no such branch."""

    name: str
    local: str | None = None
    remote: str = ""
    fetched: str | None = None

    @property
    def ref(self) -> str:
        return HEADS + self.name

    def tip(self, repository: Repository) -> str:
        """The later of the two."""
        if not (self.local and self.fetched) or self.local == self.fetched:
            return str(self.local or self.fetched)
        shared = merge_base(repository, self.local, self.fetched)
        if shared not in (self.local, self.fetched):
            raise StudioError(
                f"The branch “{self.name}” has other commits on this computer than on {self.remote}. "
                "Merge the two with git first."
            )
        return self.fetched if shared == self.local else self.local


def branches(repository: Repository, *, unmerged: bool = False) -> dict[str, Branch]:
    """By name, the latest changed first. With `unmerged`, only those that have commits which HEAD lacks."""
    layout = "--format=%(objectname) %(refname) %(symref)"
    listed = repository.git.text("for-each-ref", layout, "--sort=-committerdate", HEADS, REMOTES)
    found: dict[str, Branch] = {}
    for commit, ref, points_to in (line.split(" ") for line in listed.split("\n") if line):
        remote, _, name = ref.removeprefix(REMOTES).partition("/") if ref.startswith(REMOTES) else ("", "", ref)
        name = name.removeprefix(HEADS)
        known = found.get(name, Branch(name))
        if not remote:
            found[name] = Branch(name, commit, known.remote, known.fetched)
        elif not points_to and (not known.remote or remote == repository.config.get(f"branch.{name}.remote", "origin")):
            found[name] = Branch(name, known.local, remote, commit)
    if unmerged and repository.commit_id():
        ahead = set(repository.git.text("for-each-ref", "--format=%(objectname)", "--no-merged=HEAD").split())
        return {name: branch for name, branch in found.items() if ahead & {branch.local, branch.fetched}}
    return found


def find_branch(repository: Repository, typed: str) -> Branch:
    """`typed` may name its remote too, as in origin/topic."""
    known = branches(repository)
    name = typed.removeprefix(HEADS).removeprefix(REMOTES)
    remote, _, rest = name.partition("/")
    if name not in known and rest in known and (fetched := repository.commit_id(REMOTES + name)):
        return Branch(rest, known[rest].local, remote, fetched)
    if name not in known:
        raise StudioError(
            f"There is no branch “{typed}” here. If it is new on the server, sync or run “git fetch” first."
        )
    return known[name]


def worktree_with(repository: Repository, branch: Branch) -> Path | None:
    """The folder in which it is checked out. One that is being rebased is in none, and is refused."""
    folder = None
    for line in repository.git.records("worktree", "list", "--porcelain", "-z"):
        if line.startswith("worktree "):
            folder = Path(line.removeprefix("worktree "))
        elif line == f"branch {branch.ref}":
            return folder
    for git_dir in (repository.common_dir, *(repository.common_dir / "worktrees").glob("*/")):
        for marker in (git_dir / "rebase-merge/head-name", git_dir / "rebase-apply/head-name"):
            if marker.exists() and os.fsdecode(marker.read_bytes()).strip() == branch.ref:
                raise StudioError(f"The branch “{branch.name}” is being rebased. Finish or abort that, then try again.")
    return None


def arrivals(repository: Repository, revision: str) -> list[tuple[str, int]]:
    """First parents, oldest first, each with the time in seconds at which it reached the branch."""
    listed = repository.git.text("rev-list", "--first-parent", "--reverse", "--timestamp", revision, "--").split()
    return list(zip(listed[1::2], map(int, listed[::2]), strict=True))
