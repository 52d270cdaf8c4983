"""Tells which of the connected workspaces an agent is working in."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from studio.errors import StudioError
from studio.repository import Repository


def workspace_for(folder: Path, connected: Sequence[Path]) -> Path | None:
    """None in another project, whose agent must neither get these lessons nor add to them."""
    here, places = _place_of(folder), {each: place for each in connected if (place := _place_of(each))}
    if here is None:  # A folder outside git is another project too, unless it holds the repository.
        held = [each for each in places if each.resolve().is_relative_to(folder.resolve())]
        return held[0] if len(held) == 1 else None
    prefixes = {each: prefix for each, (git_dir, prefix) in places.items() if git_dir == here[0]}
    around = [each for each, prefix in prefixes.items() if here[1].startswith(prefix)]
    return max(around, key=lambda each: len(prefixes[each])) if around else next(iter(prefixes), None)


def _place_of(folder: Path) -> tuple[Path, str] | None:
    """What is the same for a folder in every worktree of its repository."""
    try:
        repository = Repository(folder.resolve(strict=True))
    except (StudioError, OSError):
        return None
    with closing(repository.objects):
        return repository.common_dir.resolve(), repository.prefix
