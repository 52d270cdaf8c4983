"""Where Claude Code keeps a project's conversations and its own memory. Checked against Claude Code 2.1.358."""

import json
import re
import string
import struct
import unicodedata
from pathlib import Path

from studio.user_files import tool_folder
from studio.workspace.workspace import Workspace

_LONGEST_SLUG = 200


def project_folder(started_in: Path) -> Path:
    """It holds the conversations that were started in exactly this folder."""
    return tool_folder("claude") / "projects" / _slug(str(started_in))


def memory_folder(workspace: Workspace) -> Path:
    """All folders and worktrees of a repository share the memory of its main checkout. It may not exist."""
    if chosen := _chosen_memory_folder():
        return chosen
    if not workspace.is_repository or workspace.repository.is_private:
        return project_folder(workspace.folder) / "memory"
    repository = workspace.repository
    common = repository.common_dir.resolve()
    main = common.parent if common.name == ".git" else common
    return project_folder(repository.top if repository.git_dir == repository.common_dir else main) / "memory"


def _chosen_memory_folder() -> Path | None:
    """Only the user's own settings count: a project's could name any folder on this computer."""
    try:
        folder = Path(
            json.loads((tool_folder("claude") / "settings.json").read_bytes())["autoMemoryDirectory"]
        ).expanduser()
    except (OSError, ValueError, LookupError, TypeError, RuntimeError):
        return None
    return folder if folder.is_absolute() else None


def _slug(path: str) -> str:
    """The program is JavaScript, so it counts and hashes UTF-16 units."""
    encoded = unicodedata.normalize("NFC", path).encode("utf-16-le", errors="replace")
    units = [unit for (unit,) in struct.iter_unpack("<H", encoded)]
    slug = re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(slug) <= _LONGEST_SLUG:
        return slug
    digest, suffix = 0, ""
    for unit in units:
        digest = (31 * digest + unit) % 2**32
    digest = min(digest, 2**32 - digest)
    while digest or not suffix:
        digest, digit = divmod(digest, 36)
        suffix = (string.digits + string.ascii_lowercase)[digit] + suffix
    return f"{slug[:_LONGEST_SLUG]}-{suffix}"
