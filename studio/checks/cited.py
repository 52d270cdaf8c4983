"""What an entry cites, and where each of those things is today."""

import posixpath
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from studio.checks.citations import FileIndex
from studio.knowledge.entry import Entry
from studio.knowledge.mentions import Mention, mentions_in
from studio.repository.searching import lines_with
from studio.workspace import Snapshot, Workspace

_MOST_PLACES = 20


class CodePlace(NamedTuple):
    path: str
    line: int = 0  # 0 for the whole file.


@dataclass(frozen=True)
class Citation:
    mention: Mention
    places: tuple[CodePlace, ...]  # The likeliest first. Empty when it is nowhere.


def citations_of(
    workspace: Workspace, snapshot: Snapshot, entry: Entry, files: FileIndex | None = None
) -> list[Citation]:
    """In the order of the text. What is nowhere is left out, unless the entry declares it.

    It may run one `git grep`. For many entries, pass the same `files`.
    """
    files = files or FileIndex(snapshot.listing)
    mentions = mentions_in(entry.text)
    resolved = {mention: resolve(files, mention, entry.path) for mention in mentions if mention.kind != "name"}
    cited_files = {path for paths in resolved.values() for path in paths}
    names = _name_places(workspace, snapshot, {each.target for each in mentions if each.kind == "name"}, cited_files)
    found, end = [], 0
    for mention in mentions:
        if mention.kind != "name":
            places = [CodePlace(path, mention.line) for path in resolved[mention][:_MOST_PLACES]]
        else:
            places = names.get(mention.target, []) if mention.start >= end else []  # tide_table.py is a file.
        if places or mention.declared:
            found.append(Citation(mention, tuple(places)))
            end = mention.end
    return found


def resolve(files: FileIndex, mention: Mention, document: str) -> list[str]:
    """The files that a mention in `document` stands for. A code name stands for none."""
    if mention.kind == "import":  # Tools look only beside the importing file.
        return files.matching(posixpath.normpath(posixpath.join(posixpath.dirname(document), mention.target)))
    if mention.kind == "note":
        return files.find(mention.target.removesuffix(".md") + ".md", document)
    return files.find(mention.target, document) if mention.kind != "name" else []


def _name_places(
    workspace: Workspace, snapshot: Snapshot, names: Collection[str], cited_files: Collection[str]
) -> dict[str, list[CodePlace]]:
    """The first line in each file: in the cited files first, then in code, then in prose."""
    places: dict[str, dict[str, int]] = {}
    for path, line, name in lines_with(workspace.repository, names) if workspace.is_repository else ():
        if not snapshot.info(path) and not path.startswith(".studio/"):  # Records quote the lessons.
            places.setdefault(name, {}).setdefault(path, line)

    def rank(path: str) -> tuple[bool, bool, bool]:
        return path not in cited_files, path.endswith(".md"), "test" in path.lower()

    return {
        name: [CodePlace(path, lines[path]) for path in sorted(lines, key=rank)[:_MOST_PLACES]]
        for name, lines in places.items()
    }
