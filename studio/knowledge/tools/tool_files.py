"""A workspace's files as a tool meets them: through the links that stay inside the workspace."""

import posixpath
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

from studio.errors import StudioError
from studio.knowledge.document import MAX_DOCUMENT_BYTES, File
from studio.knowledge.paths import folder_of
from studio.text.encoding import decode
from studio.text.front_matter import has_too_much_front_matter

ENDINGS = (".md", ".mdc", ".txt", ".cursorrules", ".windsurfrules", ".clinerules")
_MOST_HOPS = 8


class FileListing(Protocol):
    @property
    def paths(self) -> Sequence[str]: ...

    def is_link(self, path: str) -> bool: ...

    def file(self, path: str) -> File | None: ...


class ToolFiles:
    def __init__(self, tree: FileListing) -> None:
        self._tree = tree
        # Of the paths read so far, those that are past a limit.
        self.too_large: set[str] = set()
        self.too_much_front_matter: set[str] = set()

    def real(self, path: str) -> str:
        """The file that a path leads to, or nothing."""
        for _ in range(_MOST_HOPS):
            above = (link for link in self._folder_links if path.startswith(link + "/"))
            link = path if path in self._links else next(above, "")
            if not link:
                return path if path in self._listed else ""
            path = self._links[link] + path[len(link) :]
        return ""

    def text(self, path: str) -> str:
        """Nothing for a file that is absent or cannot be read."""
        if has_too_much_front_matter(text := self._read(self.real(path))):
            self.too_much_front_matter.add(path)
        return text

    def matching(self, pattern: re.Pattern[str]) -> list[str]:
        return list(filter(pattern.search, self._texts))

    def names_of(self, real: str) -> list[str]:
        """Its own path, and those that lead to it."""
        return [real, *(name for name, target in self._linked.items() if target == real)]

    def _read(self, path: str) -> str:
        try:
            file = self._tree.file(path)
        except StudioError:
            return ""  # The format rule names it.
        if file and len(file.data) > MAX_DOCUMENT_BYTES:
            self.too_large.add(path)
        return decode(file.data)[0] if file else ""

    @cached_property
    def _listed(self) -> set[str]:
        return set(self._tree.paths)

    @cached_property
    def _links(self) -> dict[str, str]:
        links = filter(self._tree.is_link, self._tree.paths)
        return {path: beside(path, self._read(path)) for path in links}

    @cached_property
    def _folder_links(self) -> list[str]:
        """Tools look only in their own folders, whose names start with a dot."""
        return [path for path, target in self._links.items() if "/." in f"/{path}" and target not in self._listed]

    @cached_property
    def _plain(self) -> list[str]:
        return [path for path in self._tree.paths if path.lower().endswith(ENDINGS) and path not in self._links]

    @cached_property
    def _linked(self) -> dict[str, str]:
        names = [path for path in self._links if path.lower().endswith(ENDINGS)]
        for link in self._folder_links:
            target = self._links[link]
            names += [link + path[len(target) :] for path in self._plain if path.startswith(target + "/")]
        return {name: real for name in names if (real := self.real(name))}

    @cached_property
    def _texts(self) -> list[str]:
        return sorted([*self._plain, *self._linked])


def beside(path: str, relative: str) -> str:
    """The path that a file means by `relative`."""
    return posixpath.normpath(posixpath.join(folder_of(path), relative))
