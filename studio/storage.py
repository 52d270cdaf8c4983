"""The format of stored files, and writing one so that a crash or a full disk leaves the old bytes or the new."""

import os
import stat
from contextlib import suppress
from pathlib import Path

FORMAT = 1  # Of every file that the studio stores.
PARTIAL_SUFFIX = ".studio-partial"


def format_problem(stated: object) -> str:
    """Why a file that people write cannot be used with this `format`, or nothing. They may leave it out."""
    if stated in (None, FORMAT) or (text := str(stated).strip()) == str(FORMAT):
        return ""
    if text.isdecimal() and text.strip("0"):
        return f"has format {text}, which needs a newer Knowledge Studio"
    return f"has “{text}” as its format, which must be the number {FORMAT}"


def write_atomically(path: Path, data: bytes, *, executable: bool | None = None, hold: Path | None = None) -> None:
    """Replace `path`, keeping its permissions unless `executable` says otherwise. `hold` is as in `hold_on_to`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(6).hex()}{PARTIAL_SUFFIX}")
    try:
        with partial.open("xb") as file:
            model = path if path.is_file() and not path.is_symlink() else partial
            mode = stat.S_IMODE(model.stat().st_mode)
            if executable is not None and executable != bool(mode & stat.S_IXUSR):
                mode = mode | (mode & 0o444) >> 2 if executable else mode & ~0o111
            partial.chmod(mode)  # While it is empty, since the bytes may hold keys and a crash leaves it behind.
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        hold_on_to(path, hold)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def hold_on_to(path: Path, hold: Path | None) -> None:
    """Gives a file a second name as it is about to lose its own, so that a last write to it can still be seen."""
    if hold and not path.is_symlink():
        with suppress(OSError):  # It is new, or this file system has no hard links.
            os.link(path, hold)
