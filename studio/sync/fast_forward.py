"""Brings the branch, the index and the files to a later commit together, through the journal of the write path.

`git merge --ff-only` is not used: killed half way, it leaves some files new, some old, and a lock that nobody owns.
"""

import tempfile
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path

from studio.errors import StudioError
from studio.knowledge.document import LINK, File
from studio.repository import Blob, Repository
from studio.repository.hooks import run_post_merge
from studio.repository.kept import keep
from studio.repository.transaction import transaction
from studio.repository.trees import Blobs, check_out, differing_blobs, ids_when_stored, index_rows

_SUBMODULE = "160000"
_MOST_NAMED = 8


class Blocked(StudioError):
    def __init__(self, cause: str, paths: Iterable[str], advice: str) -> None:
        self.paths = sorted(paths)
        more = f" and {len(self.paths) - _MOST_NAMED} more" if self.paths[_MOST_NAMED:] else ""
        named = ", ".join(self.paths[:_MOST_NAMED]) + more
        super().__init__(f"{cause}: {named}. Nothing was changed. {advice}", "\n".join(self.paths) if more else "")


class Uncommitted(Blocked):
    pass


def land(top: Path, branch: str, old: str | None, new: str) -> bool:
    """False, with nothing done, if the branch is no longer at `old`."""
    repository = Repository(top)
    with closing(repository.objects):
        before, after = differing_blobs(repository, old, new)
        incoming = _checked_out(repository, new, [path for path, blob in after.items() if _is_file(blob)])
        with transaction(repository) as writing:
            if (writing.branch, writing.head) != (branch, old):
                return False
            work = _work(repository, before, after, incoming)
            if old:
                _keep_filtered_out(repository, old, before, work)
            writing.fast_forward(new, work, index_rows(repository, after), "Sync")
        writing.require_finished()
        repository.refresh_index()
        run_post_merge(repository)
        return True


def _is_file(blob: Blob | None) -> bool:
    return blob is not None and blob.mode != _SUBMODULE


def _checked_out(repository: Repository, commit: str, paths: list[str]) -> dict[str, File | None]:
    with tempfile.TemporaryDirectory() as scratch:
        disk = repository.disk(check_out(repository, commit, paths, Path(scratch)), repository.tree(commit), whole=True)
        files = {path: disk.file(path) for path in paths}
    if odd := [path for path, file in files.items() if file is None]:
        raise Blocked("The studio does not write files with such names", odd, "Get them with “git pull”.")
    return files


def _work(
    repository: Repository, before: Blobs, after: Blobs, incoming: Mapping[str, File | None]
) -> dict[str, tuple[File | None, File | None]]:
    """Each file as it is and as it will be, new ones first. Contents are compared: a status can be told to lie."""
    disk = repository.disk(repository.top, before, whole=True)
    paths = [path for path in before if _is_file(before[path]) or _is_file(after[path])]
    leaving = {path for path in paths if path not in incoming}
    now = {path: disk.file(path) for path in paths}
    if repository.flag("core.ignorecase", False):  # A file that only changes its case is not in its own way.
        renamed = {path.casefold() for path in leaving}
        now |= {path: None for path in incoming if before[path] is None and path.casefold() in renamed}
    staged = repository.index(paths)
    stored = ids_when_stored(repository, [path for path, file in now.items() if file and file.mode != LINK])

    def is_untouched(path: str) -> bool:
        file, blob = now[path], before[path] if _is_file(before[path]) else None
        if staged.get(path) not in (blob, after[path]):
            return False
        if file is None and "--skip-worktree" in staged.flagged.get(path, ()):
            return True  # A sparse checkout leaves it out.
        if file == incoming.get(path) or file is None or blob is None:
            return file == incoming.get(path) or (file is None and blob is None)
        return file.mode == blob.mode and (
            stored.get(path) == blob.id or repository.objects.read(blob.id) == (blob.id, file.data)
        )

    in_the_way = {path for path in paths if not is_untouched(path)}
    in_the_way |= {found for path in incoming for found in _obstacles(repository.top, path) if found not in leaving}
    if in_the_way:
        raise Uncommitted(
            "The team changed files in which you have unfinished edits",
            in_the_way,
            "Review those edits in the inbox, or commit or move them, then sync again.",
        )
    work = {path: (now[path], incoming.get(path)) for path in sorted(paths, key=lambda path: path in leaving)}
    return {path: (old, new) for path, (old, new) in work.items() if old != new}


def _keep_filtered_out(
    repository: Repository, commit: str, blobs: Blobs, work: Mapping[str, tuple[File | None, File | None]]
) -> None:
    """A filter may strip text as a file is stored. Git then calls the file unchanged, yet cannot restore it."""
    files = {path: file for path, (file, _) in work.items() if file and _is_file(blobs[path])}
    if files and any(key.startswith("filter.") for key in repository.config):
        for path, restorable in _checked_out(repository, commit, list(files)).items():
            if restorable and restorable.data.splitlines() != files[path].data.splitlines():
                keep(repository, path, files[path], restorable)


def _obstacles(top: Path, path: str) -> list[str]:
    """A file or link where the path needs a folder, or the files of a folder where it needs a file."""
    location = top / path
    found = [top / folder for folder in Path(path).parents if (top / folder).is_symlink() or (top / folder).is_file()]
    if not found and location.is_dir() and not location.is_symlink():
        found = [inner for inner in location.rglob("*") if inner.is_symlink() or not inner.is_dir()] or [location]
    return [each.relative_to(top).as_posix() for each in found]
