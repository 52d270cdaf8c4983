"""Where changes find the files that they are applied to."""

from dataclasses import dataclass
from typing import Protocol

from studio.knowledge.document import Document, File, parse
from studio.knowledge.entry import Split

Files = dict[str, File | None]


class Source(Protocol):
    def file(self, path: str) -> File | None: ...

    def parse(self, path: str, data: bytes, split: Split | None = None) -> Document: ...


@dataclass(frozen=True)
class InMemory:
    files: Files

    def file(self, path: str) -> File | None:
        return self.files.get(path)

    def parse(self, path: str, data: bytes, split: Split | None = None) -> Document:
        return parse(path, data, split)
