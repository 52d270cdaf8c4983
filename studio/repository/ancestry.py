"""How commits descend from each other."""

from studio.repository.repository import Repository


def merge_base(repository: Repository, one: str, other: str) -> str:
    """The latest commit that both descend from, or nothing."""
    return repository.git.attempt("merge-base", one, other).stdout.decode().strip()


def count_commits(repository: Repository, tip: str | None, without: str | None) -> int:
    return int(repository.git.text("rev-list", "--count", tip, "--not", *filter(None, [without]))) if tip else 0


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
