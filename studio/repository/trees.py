"""Builds, merges and unpacks trees without touching the user's index or files. Paths are from the repository's top."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from studio.knowledge.document import File
from studio.repository.git import GitError
from studio.repository.repository import Blob, Repository

Blobs = Mapping[str, Blob | None]  # None stands for no file.
_ABSENT = "000000"


def index_rows(repository: Repository, blobs: Blobs) -> str:
    """As update-index reads them. Removals come first, so that a folder can take the place of a file."""
    nothing = ("0", "0" * (64 if repository.config.get("extensions.objectformat") == "sha256" else 40))
    ordered = sorted(blobs.items(), key=lambda item: item[1] is not None)
    return "".join(f"{' '.join(blob or nothing)}\t{path}\0" for path, blob in ordered)


def store_blobs(repository: Repository, contents: Iterable[bytes], scratch: Path) -> dict[bytes, str]:
    """The id of each, stored as it is."""
    files = {data: scratch / f"blob-{number}" for number, data in enumerate(dict.fromkeys(contents))}
    for data, file in files.items():
        file.write_bytes(data)
    names = os.fsencode("".join(f"{file}\n" for file in files.values()))
    ids = repository.git.text("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=names) if files else ""
    return dict(zip(files, ids.split(), strict=True))


def tree_with(repository: Repository, tree: str, files: Mapping[str, Blob | File | None]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        ids = store_blobs(repository, (file.data for file in files.values() if isinstance(file, File)), Path(scratch))
        blobs = {path: Blob(new.mode, ids[new.data]) if isinstance(new, File) else new for path, new in files.items()}
        rows = os.fsencode(index_rows(repository, blobs))
        options: dict[str, Any] = {"env": {"GIT_INDEX_FILE": str(Path(scratch, "index"))}, "cwd": repository.top}
        repository.git.run("read-tree", tree, **options)
        repository.git.run("update-index", "-z", "--index-info", stdin=rows, **options)
        return repository.git.text("write-tree", **options)


def commit_tree(repository: Repository, tree: str, parents: Iterable[str], message: str) -> str:
    options = [word for parent in parents for word in ("-p", parent)]
    options += ["-S"] if repository.flag("commit.gpgsign", False) else []
    return repository.git.text("commit-tree", tree, *options, stdin=message.encode())


def merge_by_lines(repository: Repository, mine: str, theirs: str) -> tuple[str, set[str]]:
    """The tree of git's own merge, and the files in which it found conflicts."""
    command = ("-c", "merge.directoryRenames=false", "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages")
    done = repository.git.attempt(*command, mine, theirs, live=True, cwd=repository.top)
    if done.returncode > 1 or not done.stdout:
        raise GitError("The two histories could not be merged.", done.stderr.decode(errors="replace"))
    tree, *conflicted = os.fsdecode(done.stdout).split("\0")
    return tree, set(filter(None, conflicted))


def differing_blobs(repository: Repository, old: str | None, new: str) -> tuple[Blobs, Blobs]:
    """What differs, as it is in each commit. None is the empty tree."""
    start = old or repository.git.text("hash-object", "-t", "tree", "--stdin")
    records = repository.git.records("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", start, new)
    before, after = {}, {}
    for header, path in zip(records[::2], records[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, _ = header[1:].split()
        before[path] = None if old_mode == _ABSENT else Blob(old_mode, old_id)
        after[path] = None if new_mode == _ABSENT else Blob(new_mode, new_id)
    return before, after


def check_out(repository: Repository, commit: str, paths: Iterable[str], scratch: Path) -> Path:
    """A folder in `scratch` with the files as git would write them, with this computer's line ends and filters."""
    root, environment = scratch.resolve() / "files", {"GIT_INDEX_FILE": str(scratch / "index")}
    repository.git.run("read-tree", commit, env=environment)
    names = os.fsencode("".join(f"{path}\0" for path in paths))
    command = ("checkout-index", "-z", "--stdin", f"--prefix={root.as_posix()}/")
    repository.git.run(*command, stdin=names, env=environment, live=True, start_new_session=True)
    return root


def ids_when_stored(repository: Repository, paths: list[str]) -> dict[str, str]:
    """The blob that each file of the work tree would become, after its filters."""
    names = os.fsencode("".join(f"./{path}\n" for path in paths))
    ids = repository.git.text("hash-object", "--stdin-paths", stdin=names, live=True).split()
    return dict(zip(paths, ids, strict=True))
