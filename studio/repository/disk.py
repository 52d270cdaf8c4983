"""Files in a folder, never reached through `..`, an absolute path or a link."""

import os
import posixpath
import re
import secrets
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from studio.errors import FileUnreadable, StudioError
from studio.knowledge.document import EXECUTABLE, LINK, MAX_DOCUMENT_BYTES, REGULAR, File
from studio.storage import PARTIAL_SUFFIX, hold_on_to, write_atomically

READ_LIMIT = MAX_DOCUMENT_BYTES + 1  # Enough to tell that a file is too large.
_GIT_FOLDER = re.compile(r"(\.git|git~\d+)([. ]*|:.*)", re.I)
_IGNORED_BY_MACOS = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_CONTROL = re.compile("[\x00-\x1f\ud800-\udfff]")


def check_path(path: str) -> str:
    parts = path.replace("\\", "/").split("/")
    if not path or _CONTROL.search(path) or any(len(part.encode()) > 255 for part in parts):
        raise StudioError(f"{path!r} is not a usable file name.")
    if parts[0] == "" or ".." in parts or re.match(r"[A-Za-z]:", path):
        raise StudioError(f"{path} is outside the workspace.")
    if any(_GIT_FOLDER.fullmatch(_IGNORED_BY_MACOS.sub("", part)) for part in parts):
        raise StudioError(f"{path} is inside git's own folder.")
    if "" in parts or "." in parts:
        raise StudioError(f"{path} is not a plain path to a file.")
    return path


def inside(folder: Path, typed: str) -> str:
    """A path as people type it, relative to `folder` and with forward slashes. The folder itself is the empty path."""
    path = Path(typed)
    if path.is_absolute() and (real := path.parent.resolve() / path.name).is_relative_to(folder):
        typed = real.relative_to(folder).as_posix()
    normal = posixpath.normpath(typed.replace("\\", "/"))
    if Path(normal).is_absolute() or normal.split("/")[0] == "..":
        raise StudioError(f"{typed} is outside the workspace.")
    return "" if normal == "." else normal


class Disk:
    """`known_mode` gives git's mode for a path, for file systems that have no links or no executable bit.

    With a `records_root`, the files of .studio/ go there, except any that a person has put under `root`.
    """

    def __init__(
        self,
        root: Path,
        *,
        symlinks: bool = True,
        executables: bool = True,
        known_mode: Callable[[str], str | None] = lambda path: None,
        whole: bool = False,
        records_root: Path | None = None,
    ) -> None:
        self.root = root
        self._records_root = records_root
        self.symlinks = symlinks
        self._executables = executables
        self._known_mode = known_mode
        self._limit = None if whole else READ_LIMIT

    def location(self, path: str) -> Path:
        root = self._root_of(check_path(path))
        folder = os.path.dirname(os.path.join(root, *path.split("/")))
        if os.path.normcase(os.path.realpath(folder)) != os.path.normcase(folder):
            raise StudioError(f"{path} is behind a link, which the studio does not follow.")
        return root / path

    def _root_of(self, path: str) -> Path:
        if self._records_root and path.startswith(".studio/") and not os.path.lexists(self.root / path):
            return self._records_root
        return self.root

    def file(self, path: str) -> File | None:
        try:
            location = self.location(path)
            status = location.lstat()
        except (StudioError, FileNotFoundError, NotADirectoryError):
            return None
        except UnicodeEncodeError:
            raise FileUnreadable(path, "its name needs a UTF-8 locale") from None
        if stat.S_ISLNK(status.st_mode):
            return File(os.fsencode(os.readlink(location)), LINK)
        if not stat.S_ISREG(status.st_mode):
            return None
        try:
            with location.open("rb") as file:
                data = file.read(self._limit) if status.st_size >= READ_LIMIT else file.read()
        except OSError as error:
            raise FileUnreadable(path, str(error.strerror)) from None
        known = self._known_mode(path)
        if known == LINK and not self.symlinks:
            return File(data, LINK)
        executable = status.st_mode & stat.S_IXUSR if self._executables else known == EXECUTABLE
        return File(data, EXECUTABLE if executable else REGULAR)

    def write(self, path: str, file: File | None, hold: Path | None = None) -> None:
        location = self.location(path)
        if file is None:
            hold_on_to(location, hold)
            location.unlink(missing_ok=True)
            with suppress(OSError):
                for folder in location.parents[: path.count("/")]:
                    folder.rmdir()
        elif file.mode == LINK and self.symlinks:
            location.parent.mkdir(parents=True, exist_ok=True)
            partial = location.with_name(f".{secrets.token_hex(6)}{PARTIAL_SUFFIX}")
            try:
                partial.symlink_to(os.fsdecode(file.data))
                partial.replace(location)
            finally:
                partial.unlink(missing_ok=True)
        else:
            executable = file.mode == EXECUTABLE if self._executables else None
            write_atomically(location, file.data, executable=executable, hold=hold)
