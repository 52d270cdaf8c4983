"""Files that git stores in another form, as LFS and git-crypt do. Reading that form would take the workspace's own
programs, so the studio neither compares these files with git's copy nor changes them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from studio.checks.notice import Notice
from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.workspace import Snapshot, Workspace


def conversions(workspace: Workspace, paths: Iterable[str]) -> dict[str, str]:
    """For each such path, the sentence that says so."""
    return {
        path: f"Git converts {path} when storing it ({attribute}), so changes to it are reviewed and made with git."
        for path, attribute in workspace.repository.converted(paths).items()
    }


def conversion_notices(workspace: Workspace, snapshot: Snapshot, changes: Sequence[Change]) -> dict[str, Notice]:
    """By change id, so that the reviewer knows before deciding."""
    found = _of_documents(workspace, snapshot)
    aims = ((change, snapshot.locate(path)) for change in changes for path in change.paths) if found else ()
    return {change.id: Notice("converted", found[path]) for change, path in aims if path in found}


@lru_cache(maxsize=2)
def _of_documents(workspace: Workspace, snapshot: Snapshot) -> dict[str, str]:
    return conversions(workspace, snapshot.catalogue.documents)


def refuse_converted(workspace: Workspace, paths: Iterable[str]) -> None:
    if found := conversions(workspace, paths):
        raise StudioError(found[min(found)])
