"""Starts a repository, and ties it to a server's."""

from pathlib import Path

from studio.repository.git import Git
from studio.repository.repository import Repository


def create_repository(folder: Path) -> None:
    Git(folder).run("init", "-q")


def import_repository(folder: Path, stream: bytes) -> None:
    """From a history in the form of git's fast-import. Files keep their line ends, which shell scripts need."""
    git = Git(folder)
    git.run("init", "--quiet", "--initial-branch=main", "--template=")
    git.run("config", "core.autocrlf", "false")
    git.run("fast-import", "--quiet", stdin=stream)
    git.run("read-tree", "--reset", "-u", "HEAD")


def leave_a_missing_branch(clone: Path) -> None:
    """A server may name a default branch that nobody ever sent, which would leave the folder empty."""
    git = Git(clone)
    if git.attempt("rev-parse", "-q", "--verify", "HEAD").returncode:
        listed = git.text("for-each-ref", "--sort=-committerdate", "--format=%(refname:lstrip=3)", "refs/remotes")
        if branches := listed.split():
            git.run("switch", "-q", "--", "main" if "main" in branches else branches[0], live=True)


def has_remote(repository: Repository) -> bool:
    return bool(repository.git.text("remote"))


def add_origin(repository: Repository, address: str) -> None:
    repository.git.run("remote", "add", "--", "origin", address, start_new_session=True)


def track_branch(repository: Repository, local: str, remote: str, theirs: str) -> None:
    """Both branches are given by their full names."""
    section = f"branch.{local.removeprefix('refs/heads/')}"
    for key, value in (("remote", remote), ("merge", theirs)):
        repository.git.run("config", "--", f"{section}.{key}", value, start_new_session=True)
