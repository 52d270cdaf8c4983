"""Reviewing knowledge that is outside git: any plain folder, and Claude Code's own memory of a project."""

from contextlib import closing
from pathlib import Path

from studio.errors import StudioError
from studio.knowledge.config import CONFIG_PATH
from studio.repository.private_history import start_private_history
from studio.settings import consent, set_consent
from studio.workspace import Workspace
from studio.workspace.claude_folders import memory_folder
from studio.workspace.workspace import NEVER_WALKED

_MEMORY = "claude-code-memory"


def track(folder: Path) -> Workspace:
    """Keeps its history in the data folder, from the knowledge that it holds now. Doing so again changes nothing."""
    with closing(Workspace(folder)) as workspace:
        if _has_a_history(workspace):
            return Workspace(folder)
        snapshot = workspace.as_plain_folder()
    paths = [*snapshot.catalogue.documents, *snapshot.catalogue.fixtures, CONFIG_PATH]
    start_private_history(workspace.folder, [path for path in paths if path in snapshot.listing], NEVER_WALKED)
    return Workspace(folder)


def _has_a_history(workspace: Workspace) -> bool:
    """A repository around it that holds none of its files, such as one of a home folder's settings, is not one."""
    return workspace.is_repository and (not workspace.repository.prefix or bool(workspace.repository.index()))


def memory_to_offer(project: Workspace) -> Path | None:
    """The memory folder, if it holds anything and the person has not been asked yet. No file in it is opened."""
    if project.repository.is_private or consent(project.folder, _MEMORY) is not None:
        return None
    folder = memory_folder(project)
    return folder if any(folder.glob("*.md")) else None


def decline_memory(project: Workspace) -> None:
    set_consent(project.folder, _MEMORY, False)


def find_memory(project: Workspace) -> tuple[Path, bool]:
    """The memory folder, and whether the person has agreed to its being read."""
    if not (folder := memory_folder(project)).is_dir():
        raise StudioError(f"Claude Code has no memory of this project yet. It would be in {folder}.")
    return folder, bool(consent(project.folder, _MEMORY))


def track_memory(project: Workspace) -> Workspace:
    """Only for a person who has just agreed to it, or did so before."""
    folder, _ = find_memory(project)
    set_consent(project.folder, _MEMORY, True)
    memory = track(folder)
    if memory.repository.is_private:
        memory.repository.set_project(project.folder)
    return memory
