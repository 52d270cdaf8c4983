"""Brings what other worktrees of a repository have left into its one inbox."""

import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from pathlib import Path
from typing import Any

from studio.errors import StudioError
from studio.knowledge.entry import digest_of
from studio.repository import Repository
from studio.repository.journal import JournalKeeper
from studio.storage import FORMAT, write_atomically

HAND_EDITS = "hand-edits"  # Holds a folder for each linked worktree, which outlives it.
_MY_EDITS = "my-edits.json"
# Earlier versions kept these in each worktree's git directory. A proposal moves last, so it never lacks its verdicts.
_MOVED = ("rejected", "verdicts", "trials", "triggers", "lab", "proposals")


def gather(repository: Repository, *, wait: bool = False) -> None:
    """Without `wait`, it is left to a writer that holds the lock. Each file moves by a rename, so a crash is safe."""
    common = repository.common_dir
    linked = sorted((common / "worktrees").glob("*/"))
    others = [git_dir for git_dir in (common, *linked) if git_dir != repository.git_dir]
    if not (any(map(_was_writing, others)) or any(any(_left_in(each)) for each in linked) or _orphans(common)):
        return
    with repository.lock() if wait else repository.lock(patience=0):
        if _was_writing(common) and common in others:
            _recover(common.parent, common)
        for git_dir in linked:
            with suppress(TimeoutError), _earlier_lock(git_dir):
                if _was_writing(git_dir) and git_dir in others:
                    _recover((git_dir / (git_dir / "gitdir").read_text("utf-8").strip()).parent, git_dir)
                _move_in(repository, git_dir)
        for folder in _orphans(common):
            _adopt(folder)


def _was_writing(git_dir: Path) -> bool:
    return (git_dir / "studio/writing/journal.json").exists()


def _recover(top: Path, git_dir: Path) -> None:
    """A write that died after its commit has yet to take its proposal out of the inbox."""
    with suppress(StudioError):  # That worktree is gone or broken, which must not stop work in this one.
        other = Repository(top)
        with closing(other.objects):
            if other.git_dir == git_dir:
                JournalKeeper(other).recover()


def _earlier_lock(git_dir: Path) -> AbstractContextManager[object]:
    """An earlier version may be writing there at this moment."""
    from filelock import FileLock

    lock = git_dir / "studio/lock"
    return FileLock(lock, timeout=0) if lock.exists() else nullcontext()


def _left_in(git_dir: Path) -> Iterator[tuple[Path, Path]]:
    """Each file that is to move, with the private folder of its workspace."""
    for folder in (git_dir / "studio", *(git_dir / "studio/folders").glob("*/")):
        for kind in _MOVED:
            yield from ((folder, file) for file in (folder / kind).rglob("*.json") if file.name != "outside.json")


def _move_in(repository: Repository, git_dir: Path) -> None:
    if not (files := list(_left_in(git_dir))):
        return
    branch = repository.branch_of_worktree(git_dir)
    for folder, file in files:
        home = repository.common_dir / folder.relative_to(git_dir)
        if file.name == _MY_EDITS and file.parent.name != "rejected":
            home = home / HAND_EDITS / git_dir.name
        target = home / file.relative_to(folder)
        if file.parent.name == "rejected" and target.exists():
            target = target.with_stem(f"{target.stem}-{digest_of(repr(file.read_bytes()))[:8]}")
        if file.parent.name == "proposals" and branch and (fields := _fields(file)):
            _save(file, {"branch": branch} | fields)
        if file.parent.name == "verdicts" and (theirs := _fields(file)) and (ours := _fields(target)):
            _save(file, theirs | {"by_change": ours.get("by_change", {}) | theirs.get("by_change", {})})
        _move(file, target)


def _orphans(common: Path) -> list[Path]:
    """The folders of hand edits whose worktree has been removed."""
    places = (f"studio/{within}{HAND_EDITS}/*/proposals/{_MY_EDITS}" for within in ("", "folders/*/"))
    folders = (file.parents[1] for place in places for file in common.glob(place))
    return [folder for folder in folders if not (common / "worktrees" / folder.name).exists()]


def _adopt(folder: Path) -> None:
    """They become a proposal like any other."""
    file, verdicts = folder / "proposals" / _MY_EDITS, folder / "verdicts" / _MY_EDITS
    if fields := _fields(file):
        name = f"edits-{digest_of(folder.name + str(fields.get('changes')))[:12]}"
        _save(file, fields | {"id": name, "title": f"My edits in the removed worktree {folder.name}"})
        for each in filter(Path.exists, (verdicts, file)):
            _move(each, folder.parents[1] / each.parent.name / f"{name}.json")


def _move(file: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.exists() and (data := target.read_bytes()) != file.read_bytes():
        write_atomically(target.with_suffix(f".{digest_of(repr(data))[:8]}.replaced"), data)
    os.replace(file, target)


def _fields(file: Path) -> dict[str, Any]:
    """Nothing for a file that is damaged or in a newer format. It moves as it is, and the inbox names it."""
    with suppress(FileNotFoundError, ValueError):
        if isinstance(fields := json.loads(file.read_bytes()), dict) and fields.get("format") == FORMAT:
            return fields
    return {}


def _save(file: Path, fields: dict[str, Any]) -> None:
    write_atomically(file, (json.dumps(fields, indent=2, ensure_ascii=False) + "\n").encode(errors="replace"))
