"""Copies of whatever a write overwrote that was not its own, as plain files in the git directory."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from studio.knowledge.document import File
from studio.repository.disk import Disk
from studio.repository.repository import Repository
from studio.storage import PARTIAL_SUFFIX, write_atomically

_STAMP = "%Y%m%d-%H%M%S-%f"


@dataclass(frozen=True)
class KeptFile:
    when: datetime
    path: str
    was: File
    became: File | None


def kept_folder(repository: Repository) -> Path:
    return repository.common_dir / "studio" / "kept"


def keep(repository: Repository, path: str, was: File, became: File | None) -> None:
    """`path` is relative to the top of the work tree."""
    folder = kept_folder(repository) / f"{datetime.now(UTC):{_STAMP}}"
    if became:
        write_atomically(folder / "became" / path, became.data)
    write_atomically(folder / "was" / path, was.data)


def kept_files(repository: Repository) -> Iterator[KeptFile]:
    """Those of this workspace, newest first."""
    for folder in sorted(kept_folder(repository).resolve().glob("*-*-*"), reverse=True):
        was, became = (Disk(folder / side / repository.prefix) for side in ("was", "became"))
        when = datetime.strptime(folder.name, _STAMP).replace(tzinfo=UTC)
        for parent, _, names in os.walk(was.root):
            for name in names:
                path = Path(parent, name).relative_to(was.root).as_posix()
                if not name.endswith(PARTIAL_SUFFIX) and (file := was.file(path)):
                    yield KeptFile(when, path, file, became.file(path))
