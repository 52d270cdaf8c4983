"""Moves a branch so that, after a crash, the next start can tell for certain whether it moved."""

import os
import subprocess
import time
from contextlib import suppress

from studio.repository.git import failure
from studio.repository.repository import Repository

_PREPARED = b"prepare: ok\n"
_PATIENCE = 5  # A lock that lasts longer has no git behind it that was told to go on.


def move_ref(repository: Repository, ref: str, old: str | None, new: str, reflog: str) -> None:
    """Git outlives a kill of ours, so it is told to go on only once it holds the lock. Untold, it gives up."""
    order = f"update {ref} {new} {old}" if old else f"create {ref} {new}"
    # Apart from our process group: killed half way, git would leave a lock on the branch that is not ours.
    command = ("update-ref", "-m", reflog, "--no-deref", "--stdin")
    with repository.git.start(*command, live=True, stderr=subprocess.STDOUT, start_new_session=True) as git:
        assert git.stdin and git.stdout
        with suppress(BrokenPipeError):
            os.write(git.stdin.fileno(), os.fsencode(f"start\n{order}\nprepare\n"))
        said = b""
        while not said.endswith(_PREPARED) and (line := git.stdout.readline()):
            said += line
        if said.endswith(_PREPARED):
            with suppress(BrokenPipeError):
                os.write(git.stdin.fileno(), b"commit\n")
        git.stdin.close()
        said += git.stdout.read()
    if git.returncode:
        raise failure("update-ref", said)


def await_ref(repository: Repository, ref: str) -> None:
    """Until no git is in the middle of moving it."""
    folders = (repository.git_dir, repository.common_dir)
    locks = [folder / name for folder in folders for name in (f"{ref}.lock", "reftable/tables.list.lock")]
    deadline = time.monotonic() + _PATIENCE
    while any(map(os.path.exists, locks)) and time.monotonic() < deadline:
        time.sleep(0.01)


def can_name_a_branch(repository: Repository, name: str) -> bool:
    misleads = name.startswith("-") or name == "HEAD"
    return not misleads and not repository.git.attempt("check-ref-format", f"refs/heads/{name}").returncode


def default_of_origin(repository: Repository) -> str:
    """Such as origin/main, or nothing."""
    named = repository.git.attempt("symbolic-ref", "-q", "--short", "refs/remotes/origin/HEAD").stdout
    return os.fsdecode(named).strip()
