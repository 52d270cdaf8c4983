"""Looks for code names in the files on disk."""

import re
from collections.abc import Collection

from studio.repository.repository import Repository

_FOUND = re.compile(r"([^\0]+)\0(\d+)\0(\w+)\n")
_MOST_NAMES = 200  # Git tries each in turn on every file.


def lines_with(repository: Repository, names: Collection[str]) -> list[tuple[str, int, str]]:
    """The path, line and name of each whole-word match, in the text files that git does not ignore."""
    if not names:
        return []
    listed = "\n".join(sorted(names)[:_MOST_NAMES]).encode()
    options = ("--untracked", "--no-full-name", "--no-column", "--no-color", "-IFwnoz", "-f", "-")
    found = repository.git.attempt("grep", *options, stdin=listed).stdout.decode(errors="surrogateescape")
    return [(path, int(line), name) for path, line, name in _FOUND.findall(found)]


def files_with(repository: Repository, text: str) -> set[str]:
    """The text files that hold one line of plain text in any letter case, and that git does not ignore."""
    options = ("--untracked", "--no-full-name", "--no-color", "-IFilz", "-f", "-")
    found = repository.git.attempt("grep", *options, stdin=text.encode(errors="replace")).stdout
    return set(found.decode(errors="surrogateescape").split("\0")[:-1])
