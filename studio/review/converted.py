"""Files that git stores in another form, as LFS and git-crypt do. Reading that form would take the workspace's own
programs, so the studio neither compares these files with git's copy nor changes them."""

from collections.abc import Iterable

from studio.errors import StudioError
from studio.workspace import Workspace


def conversions(workspace: Workspace, paths: Iterable[str]) -> dict[str, str]:
    """For each such path, the sentence that says so."""
    return {
        path: f"Git converts {path} when storing it ({attribute}), so changes to it are reviewed and made with git."
        for path, attribute in workspace.repository.converted(paths).items()
    }


def refuse_converted(workspace: Workspace, paths: Iterable[str]) -> None:
    if found := conversions(workspace, paths):
        raise StudioError(found[min(found)])
