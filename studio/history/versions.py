"""Past versions of documents, read and parsed once each."""

import re
from collections.abc import Iterable
from functools import lru_cache

from studio.errors import StudioError
from studio.knowledge.document import MAX_DOCUMENT_BYTES, Document, parse
from studio.knowledge.entry import Split
from studio.knowledge.layouts.expert import iteration_path
from studio.knowledge.paths import join
from studio.repository import Repository

_ITERATION_IN_TREE = re.compile(rb"40000 (iteration-(\d{1,9}))\0", re.I)


class Versions:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.document = lru_cache(maxsize=256)(self._document)

    def data(self, blob: str) -> bytes:
        found = self.repository.objects.read(blob, MAX_DOCUMENT_BYTES + 1)
        if found is None:
            raise StudioError("This clone lacks an earlier version of a file. Run “git fetch --refetch” to get it.")
        return found[1]

    def filtered(self, paths: Iterable[str]) -> dict[str, str]:
        """Those whose blobs may be a pointer or ciphertext. A file that git only re-encodes is stored as its text."""
        return {path: how for path, how in self.repository.converted(paths).items() if how.startswith("filter=")}

    def blob(self, revision: str, path: str) -> str:
        """Nothing where the file does not exist."""
        found = self.repository.objects.read(f"{revision}:./{path}", 0)
        return found[0] if found else ""

    def at(self, revision: str, path: str, split: Split | None = None) -> Document | None:
        blob = self.blob(revision, path)
        return self.document(path, blob, split) if blob else None

    def in_earlier_iterations(self, revision: str, path: str) -> list[str]:
        """The paths that a file of an iteration would have in those before it, latest first."""
        if not (place := iteration_path(path)):
            return []
        tree = self.repository.objects.read(f"{revision}:./{place.root}")
        folders = {int(number): name.decode() for name, number in _ITERATION_IN_TREE.findall(tree[1] if tree else b"")}
        earlier = sorted((number for number in folders if number < place.number), reverse=True)
        return [join(place.root, f"{folders[number]}/{place.inside}") for number in earlier]

    def _document(self, path: str, blob: str, split: Split | None) -> Document:
        return parse(path, self.data(blob), split)
