"""Git's three-way merge of one text."""

import tempfile
from pathlib import Path

from studio.repository.repository import Repository


def merge_texts(repository: Repository, mine: str, base: str, theirs: str) -> str | None:
    """None if both sides changed the same lines."""
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, name) for name in ("mine", "base", "theirs")]
        for file, text in zip(files, (mine, base, theirs), strict=True):
            file.write_bytes(text.encode(errors="surrogateescape"))
        done = repository.git.attempt("merge-file", "-p", *map(str, files))
    return None if done.returncode else done.stdout.decode(errors="surrogateescape")
