"""Finds the files that a cited path, folder or glob stands for."""

import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property

EVERY_PATH = "\0paths"


class FileIndex:
    """It adds to `consulted` the files that it finds, and EVERY_PATH if another file could change an answer."""

    def __init__(self, paths: Iterable[str], consulted: set[str] | None = None) -> None:
        self._consulted = set() if consulted is None else consulted
        self._known = set(paths)
        self._found: dict[str, list[str]] = {}

    def find(self, cited: str, document: str) -> list[str]:
        """People cite from the workspace's top, from the document's folder, or by the end of a path alone."""
        if cited in self._known:
            self._consulted.add(cited)
            return [cited]
        for path in (cited, posixpath.join(posixpath.dirname(document), cited)):
            if found := self.matching(posixpath.normpath(path.replace("\\", "/")).lstrip("/")):
                return found
        found = self._ending_in(cited.strip("/"))
        self._consulted.update(found)
        return found

    def matching(self, path: str) -> list[str]:
        """The file itself, the files in the folder, or those that the glob matches."""
        if path not in self._found:
            self._found[path] = [path] if path in self._known else self._under(f"{path}/") or self._globbed(path)
        self._consulted.update(self._found[path], [EVERY_PATH])
        return self._found[path]

    def most_like(self, path: str) -> str:
        """A file in the same folder with nearly the same name, or nothing."""
        from rapidfuzz import fuzz, process

        folder = path[: path.rstrip("/").rfind("/") + 1]
        names = [other[len(folder) :] for other in self._under(folder)] if folder else []
        stem, ending = posixpath.splitext(path[len(folder) :].rstrip("/"))
        names = [name for name in names if name.endswith(ending)]
        lengthened = [name for name in names if re.match(rf"{re.escape(stem)}[-_/.]", name)]
        close = process.extractOne(stem + ending, names, scorer=fuzz.ratio, score_cutoff=85)
        return folder + lengthened[0] if len(lengthened) == 1 else folder + close[0] if close else ""

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._known)

    @cached_property
    def _by_part(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._sorted:
            for part in set(path.split("/")):
                paths[part].append(path)
        return paths

    def _under(self, start: str) -> list[str]:
        return self._sorted[bisect_left(self._sorted, start) : bisect_left(self._sorted, start + "\U0010ffff")]

    def _globbed(self, pattern: str) -> list[str]:
        return list(_fitting(self._under(fixed_start(pattern)), pattern)) if is_glob(pattern) else []

    def _ending_in(self, cited: str) -> list[str]:
        fixed = [part for part in cited.split("/") if not is_glob(part)]
        return list(_fitting(self._by_part.get(fixed[-1], []) if fixed else [], f"*/{cited}"))


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path


def fixed_start(pattern: str) -> str:
    return re.split(r"[*?]", pattern)[0]


def _fitting(paths: list[str], pattern: str) -> Iterator[str]:
    # Brackets are far more often part of a name, as in app/[id]/page.tsx, than a set of characters.
    pattern = pattern.replace("[", "[[]").replace("**/", "*")
    return (path for path in paths if fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*"))
