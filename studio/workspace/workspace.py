"""Opens a folder, which may be a repository, a subfolder of one, a linked worktree, or none of these yet."""

import hashlib
import os
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Literal

from studio.errors import FileUnreadable, StudioError
from studio.knowledge.document import LINK, REGULAR, File, Files
from studio.repository import Blob, NotARepository, Repository
from studio.repository.disk import READ_LIMIT, Disk
from studio.repository.journal import recover_if_needed
from studio.repository.repository import Busy, Index, not_a_repository
from studio.repository.setting_up import create_repository
from studio.storage import PARTIAL_SUFFIX
from studio.user_files import with_home
from studio.workspace import presence
from studio.workspace.real_prompts import load_real_prompts
from studio.workspace.snapshot import Snapshot
from studio.workspace.worktrees import HAND_EDITS, gather

NEVER_WALKED = {".git", "node_modules", ".venv", "venv", "__pycache__"}
_MOST_WALKED = 200_000


class Workspace:
    """Opening one runs nothing from it, and writes only to end an interrupted write or to gather the inbox."""

    def __init__(
        self, folder: str | os.PathLike[str], *, via: str = "", warn: Callable[[str], object] = lambda notice: None
    ) -> None:
        self.warn = warn  # Told what a person should know just before a commit. The window has said it long before.
        self.via = via or presence.of_this_process()  # How its decisions are made.
        self.folder = with_home(folder).resolve()
        if not self.folder.is_dir():
            fault = "is not a folder" if self.folder.exists() else "does not exist"
            raise StudioError(f"{self.folder} {fault}.")
        self.written: set[Literal["proposal", "commit"]] = set()  # Through this object, for the follow-up.
        self._head: Snapshot | None = None
        self._work: Snapshot | None = None
        self._repository: Repository | None = None
        try:
            self._repository = Repository(self.folder)
        except NotARepository:
            return
        recover_if_needed(self._repository)
        with suppress(Busy, OSError):  # The next start or decision tries again.
            gather(self._repository)

    @property
    def is_repository(self) -> bool:
        return self._repository is not None

    @property
    def repository(self) -> Repository:
        if self._repository is None:
            raise not_a_repository(self.folder)
        return self._repository

    @property
    def private(self) -> Path:
        """Where unshared records and caches are, the same for all worktrees. It may not exist yet."""
        return self._folder_in(self.repository.common_dir)

    @property
    def local(self) -> Path:
        """For what is true only of this work tree's files and index. It goes when the worktree does."""
        return self._folder_in(self.repository.git_dir)

    @property
    def hand_edits(self) -> Path:
        """For this work tree's “My edits”, which must outlive it."""
        git_dir = self.repository.git_dir
        return self.private if git_dir == self.repository.common_dir else self.private / HAND_EDITS / git_dir.name

    def _folder_in(self, git_dir: Path) -> Path:
        prefix = self.repository.prefix
        name = hashlib.sha256(os.fsencode(prefix)).hexdigest()[:12]
        return git_dir / "studio/folders" / name if prefix else git_dir / "studio"

    @property
    def title(self) -> str:
        project = self._repository and self._repository.project
        return f"Your memory of {project.name}" if project else self.folder.name

    @property
    def branch(self) -> str:
        """For display: the branch, or the commit when detached, or nothing outside a repository."""
        if self._repository is None or self._repository.is_private:
            return ""
        return (self._repository.branch() or (self._repository.commit_id() or "")[:8]).removeprefix("refs/heads/")

    def init(self) -> None:
        if self._repository is None:
            create_repository(self.folder)
            self._repository = Repository(self.folder)

    def close(self) -> None:
        if self._repository:
            self._repository.objects.close()

    def snapshot(self) -> Snapshot:
        """The work tree as it stands."""
        if self._repository is None:
            return self.as_plain_folder()
        head, status, listing = self.at(), self._repository.status(), self._repository.index()
        for path, letters in status.items():
            location = self.folder / path
            if path.endswith(PARTIAL_SUFFIX) or not (location.is_symlink() or location.is_file()):
                listing.pop(path, None)
            elif letters[1] != " " or path not in listing:
                known = listing[path].mode if path in listing and letters[1] != "T" else REGULAR
                listing[path] = Blob(LINK if location.is_symlink() else known, "")
        disk, left_out = self.disk(listing), self._left_out(listing)

        def load(path: str) -> File | None:
            return disk.file(path) or (self._blob(left_out, path) if path in left_out else None)

        work = Snapshot(listing, load, head.listing, head.revision, status)
        work.not_downloaded, work.real_prompts = head.not_downloaded, load_real_prompts(self.local)
        work.inherit(head, list(status))
        if (last := self._work) and last.revision == work.revision:
            work.inherit(last, [*status, *last.status])
        self._work = work
        return work

    def as_plain_folder(self) -> Snapshot:
        """Every file on disk, whatever git says of it."""
        return Snapshot(self._walk(), Disk(self.folder).file, committed=())

    def certainly_edited(self, work: Snapshot) -> set[str]:
        """Its uncommitted paths, less those that may only look so because git's filters are switched off."""
        doubtful = [path for path, letters in work.status.items() if letters == " M"]
        return work.status.keys() - (self.repository.converted(doubtful) if doubtful else ())

    def at(self, revision: str = "HEAD") -> Snapshot:
        """One commit. Before the first commit, HEAD is empty."""
        commit = self.repository.commit_id(revision)
        if commit is None and revision != "HEAD":
            raise StudioError(f"“{revision}” is not a commit in this repository.")
        if (head := self._head) and head.revision == commit:
            return head
        listing = self.repository.tree(commit) if commit else {}
        snapshot = Snapshot(listing, partial(self._blob, listing), revision=commit)
        if revision == "HEAD":
            snapshot.not_downloaded = self._not_downloaded(commit)
            self._head = snapshot
        return snapshot

    def at_or_empty(self, revision: str | None) -> Snapshot:
        """With no revision, what there was before the first commit."""
        return self.at(revision) if revision else Snapshot({}, lambda _: None)

    def staged(self, paths: Iterable[str] = ()) -> Snapshot:
        """The index: all of it, or at least `paths`."""
        head, listing = self.at(), self.repository.index(paths)
        snapshot = Snapshot(listing, partial(self._blob, listing), head.listing, head.revision)
        snapshot.flagged, snapshot.not_downloaded = listing.flagged, head.not_downloaded
        return snapshot

    def left_out(self, paths: Collection[str]) -> Files:
        """Of these files that are not on disk, the staged version of each that a sparse checkout leaves out."""
        if not paths or not self._is_sparse:
            return {}
        blobs = self._left_out(self.repository.index(paths))
        return {path: self._blob(blobs, path) for path in paths if path in blobs}

    @property
    def _is_sparse(self) -> bool:
        return self.repository.flag("core.sparsecheckout", False)

    def _not_downloaded(self, commit: str | None) -> set[str]:
        if not (commit and self._is_sparse and any(key.endswith(".promisor") for key in self.repository.config)):
            return set()
        return self.repository.not_downloaded(commit)

    def _left_out(self, index: Index) -> dict[str, Blob]:
        flagged = index.flagged if self._is_sparse else {}
        return {path: index[path] for path, flags in flagged.items() if "--skip-worktree" in flags and path in index}

    def disk(self, listing: dict[str, Blob] | None = None) -> Disk:
        """Direct reads, of ignored files too."""
        if self._repository is None:
            return Disk(self.folder)
        return self._repository.disk(self.folder, self.at().listing if listing is None else listing)

    def refuse_obstructed(self, paths: Collection[str], leaving: Collection[str] = ()) -> None:
        """For files that HEAD lacks. To make room for one, git would drop a file, folder or submodule in its way."""
        head = self.at()
        folders = {folder.as_posix(): path for path in paths for folder in PurePosixPath(path).parents[:-1]}
        known = {*folders, *paths} & _folders_of(head.listing.keys() - leaving) if paths else set()
        unknown = folders.keys() - known
        submodules = self.repository.submodules(head.revision) if unknown and head.revision else set()
        for folder in sorted(unknown):
            location = self.folder / folder
            if folder in submodules or os.path.lexists(location / ".git"):
                raise StudioError(f"{folders[folder]} is in another repository. Open {folder} as a workspace.")
            if folder not in leaving and (folder in head.listing or location.is_file()):
                raise StudioError(f"{folders[folder]} cannot be made, because {folder} is not a folder.")
        for path in paths:
            if path in known or (not (self.folder / path).is_symlink() and (self.folder / path).is_dir()):
                raise StudioError(f"{path} is a folder.")

    def advance(self, head: Snapshot, commit: str, files: Files, blob_ids: dict[bytes, str]) -> None:
        """Notes a commit made on `head`, so that the next write need not list and sort out every file again."""
        self.written.add("commit")
        listing = dict(head.listing)
        for path, file in files.items():
            if file:
                listing[path] = Blob(file.mode, blob_ids[file.data])
            else:
                listing.pop(path, None)
        snapshot = Snapshot(listing, partial(self._blob, listing), revision=commit)
        snapshot.not_downloaded = head.not_downloaded
        snapshot.inherit(head, list(files))
        self._head = snapshot

    def _blob(self, listing: dict[str, Blob], path: str) -> File:
        found = self.repository.objects.read(listing[path].id, READ_LIMIT)
        if found is None:
            raise FileUnreadable(path, "this clone does not have that version")
        return File(found[1], listing[path].mode)

    def _walk(self) -> dict[str, Blob]:
        listing = {}
        for folder, folders, files in os.walk(self.folder):
            links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
            folders[:] = [name for name in folders if name not in NEVER_WALKED]
            for name in files + links:
                location = Path(folder, name)
                mode = LINK if location.is_symlink() else REGULAR
                listing[location.relative_to(self.folder).as_posix()] = Blob(mode, "")
            if len(listing) > _MOST_WALKED:
                raise StudioError(f"{self.folder} holds over {_MOST_WALKED:,} files. Open the project's own folder.")
        return listing


def _folders_of(paths: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in found:
            found.add(path)
    return found
