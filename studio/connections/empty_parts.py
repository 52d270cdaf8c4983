"""Remembers what was empty or missing in a settings file before Connect, so that Disconnect leaves it as it was."""

from pathlib import Path

from pydantic import Field

from studio.errors import StudioError
from studio.storage import write_atomically
from studio.user_files import config_folder
from studio.workspace.stored import Stored


class EmptyParts(Stored):
    by_file: dict[str, dict[str, str]] = Field(default_factory=dict)


def empty_parts_of(path: Path) -> dict[str, str]:
    return _load().by_file.get(str(path), {})


def keep_empty_parts(path: Path, parts: dict[str, str]) -> None:
    write_atomically(_file(), EmptyParts(by_file=_load().by_file | {str(path): parts}).dump())


def _load() -> EmptyParts:
    """Without the record, Disconnect only leaves an empty file behind or takes an empty list with it."""
    try:
        return EmptyParts.load(str(_file()), _file().read_bytes())
    except (OSError, StudioError):
        return EmptyParts()


def _file() -> Path:
    return config_folder() / "connections.json"
