"""What a coding agent is given, for a folder and files as a person names them."""

from collections.abc import Sequence
from typing import Any

from studio.errors import StudioError
from studio.knowledge.loading import Context
from studio.knowledge.paths import folder_of, join
from studio.repository.disk import inside
from studio.workspace import Snapshot, Workspace

_PERSONAL = ("CLAUDE.local.md", "AGENTS.override.md")


def context_of(
    workspace: Workspace, tool: str, folder: str = "", touching: Sequence[str] = (), snapshot: Snapshot | None = None
) -> Context:
    """Paths are absolute or from the top of the workspace. A touched file need not exist yet."""
    start, touched = _path(workspace, folder), [_path(workspace, each) for each in touching]
    if not (workspace.folder / start).is_dir():
        raise StudioError(f"{folder} is not a folder of this workspace.")
    snapshot = _with_personal_files(workspace, snapshot or workspace.snapshot(), [join(start, "."), *touched])
    return snapshot.context(tool, start, touched)


def context_record(context: Context) -> dict[str, Any]:
    """These keys are public."""
    files = [
        {
            "path": file.path,
            "when": file.loading.when,
            "why": file.loading.why,
            "tokens": file.tokens,
            "loaded": file.is_loaded,
            "certainty": file.loading.certainty,
            "cut": file.loading.cut.why if file.loading.cut else "",
        }
        for file in context.files
    ]
    return {"text": context.prompt.text, "tokens": context.prompt.tokens, "files": files}


def _path(workspace: Workspace, typed: str) -> str:
    return inside(workspace.folder, str((workspace.folder / typed.replace("\\", "/")).resolve()))


def _with_personal_files(workspace: Workspace, snapshot: Snapshot, paths: Sequence[str]) -> Snapshot:
    """Git usually ignores these, but the tools read them all the same, and they hide an AGENTS.md."""
    folders = {""}
    for path in paths:
        while path := folder_of(path):
            folders.add(path)
    wanted = [path for folder in folders for name in _PERSONAL if (path := join(folder, name)) not in snapshot.listing]
    disk = workspace.disk()
    files = {path: disk.file(path) for path in wanted if (workspace.folder / path).is_file()}
    return snapshot.with_files(files) if files else snapshot
