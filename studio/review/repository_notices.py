"""What a person should know about the repository before they start deciding."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath

from studio.knowledge.document import REGULAR
from studio.knowledge.layouts import has_known_ending
from studio.repository import Blob, Repository
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import DECISIONS
from studio.workspace.workspace import NEVER_WALKED

_DEEPEST = 3
_MOST_LOOKED_AT = 200  # Folders, in each ignored one. A build's output can hold any number.
_MOST_NAMED = 3


def repository_notices(workspace: Workspace, snapshot: Snapshot) -> list[str]:
    """The most pressing first. `snapshot` is the work tree's."""
    repository = workspace.repository
    notices = [detached_notice(repository)]
    if operation := repository.operation_under_way():
        notices.append(f"A {operation} is under way in git. Nothing can be committed until it is finished or aborted.")
    # Git never calls a tracked file ignored, so it is asked about new ones beside them.
    beside = {PurePosixPath(path).with_stem("new").as_posix() for path in snapshot.catalogue.documents if "/" in path}
    ignored = repository.ignored([record := f"{DECISIONS}/new.json", *beside])
    folders = {path.rpartition("/")[0] + "/" for path in ignored - {record}} | _unseen_knowledge(workspace, snapshot)
    outermost = sorted(each for each in folders if not any(each != f and each.startswith(f) for f in folders))
    if outermost:
        names = ", ".join(outermost[:_MOST_NAMED]) + (" and more" if outermost[_MOST_NAMED:] else "")
        notices.append(
            f"Git ignores {names}, where there is knowledge. Files there that were never committed are not shown, "
            "and new ones cannot be approved. Take the rule out of .gitignore to review them."
        )
    if record in ignored:
        notices.append(
            "Git ignores .studio/, but the record of each decision is committed there all the same. "
            "Take the rule out of .gitignore, or settings and cases that you write there are not read."
        )
    return [notice for notice in notices if notice]


def detached_notice(repository: Repository) -> str:
    """Nothing during a rebase, which leaves the branch for a while and stops commits anyway."""
    if repository.branch() or repository.operation_under_way():
        return ""
    return (
        "This folder is on no branch (a detached HEAD), so what you commit is left behind when you switch to one. "
        "To keep it, start a branch with “git switch -c NAME”."
    )


def _unseen_knowledge(workspace: Workspace, snapshot: Snapshot) -> set[str]:
    """The ignored folders in which agents would be found."""
    folders = workspace.repository.ignored_folders()
    within = {path: folder for folder in folders for path in _shallow_files(workspace.folder, folder)}
    if not within:
        return set()
    disk, listing = workspace.disk(), {**snapshot.listing, **dict.fromkeys(within, Blob(REGULAR, ""))}
    whole = Snapshot(listing, lambda path: disk.file(path) if path in within else snapshot.file(path))
    # A lone AGENTS.md in an ignored folder is some download's or build's.
    agents = [agent for agent in whole.agents if agent.owns_root]
    return {within[info.path] for agent in agents for info in agent.documents if info.path in within}


def _shallow_files(root: Path, folder: str) -> Iterator[str]:
    for place, folders, files in islice(os.walk(root / folder), _MOST_LOOKED_AT):
        relative = Path(place).relative_to(root)
        is_foreign = relative.name in NEVER_WALKED or ".git" in (*folders, *files)
        if is_foreign or len(relative.parts) - folder.count("/") >= _DEEPEST:
            folders.clear()
        if not is_foreign:
            yield from ((relative / name).as_posix() for name in files if has_known_ending(name))
