"""The names that a repository's code holds today, and the commits that took the others out."""

import re
from collections.abc import Iterator
from functools import cached_property

from studio.errors import StudioError
from studio.history.file_history import FileHistory
from studio.knowledge.mentions import is_code_name
from studio.repository.log import Commit, Touch
from studio.workspace import Snapshot

_WORDS_APART = bytes(code if chr(code).isalnum() and code < 128 or code == 95 else 32 for code in range(256))
_NOT_CODE = re.compile(
    r"\.(?:md[xc]?|rst|jsonl|log|lock|snap|svg|map|min\.\w+|png|jpe?g|gif|pdf|zip)$|-lock\.\w+$|^\.studio/", re.I
)
_LARGEST_FORMER = 512 * 1024  # A larger file is data or a bundle.
_MOST_FORMER_BYTES = 400 * 1024 * 1024
_RENAMED = 80  # How alike two names must be, of 100.


class CodeNames:
    """History is read from the newest commit back, only as far as a question needs."""

    def __init__(self, snapshot: Snapshot, past: FileHistory) -> None:
        self._snapshot = snapshot
        self._past = past
        self._left: dict[bytes, Touch] = {}
        self._unread = self._changes()
        self._reached = -2  # The age of the last change that was read.
        self._room = _MOST_FORMER_BYTES

    def __contains__(self, name: str) -> bool:
        return name.encode() in self._present

    def departure(self, name: str, since: Commit) -> Touch | None:
        """The change that took the last use of a name out of the code, in `since` or after it."""
        word = name.encode()
        while word not in self._left and self._reached <= since.age and self._room > 0:
            if not (touch := next(self._unread, None)):
                break
            self._reached = touch.commit.age
            data = self._past.data(touch.old, _LARGEST_FORMER + 1)
            self._room -= len(data)
            for each in _words(data) - self._present if len(data) <= _LARGEST_FORMER else ():
                self._left.setdefault(each, touch)
        found = self._left.get(word)
        return found if found and found.commit.age <= since.age else None

    def successor(self, name: str, departure: Touch) -> str:
        """A name that the same change brought to that file: in the very same line, or else spelled much alike."""
        from rapidfuzz import fuzz, process

        old = self._past.data(departure.old)
        new = self._past.data(departure.new) if departure.commit.id else self._read(departure.path)
        arrived = sorted(word.decode() for word in (_words(new) - _words(old)) & self._present)
        arrived = list(filter(is_code_name, arrived))
        own = [line.strip() for line in old.decode(errors="replace").splitlines() if name in line]
        lines = {line.strip() for line in new.decode(errors="replace").splitlines()}
        in_place = [other for other in arrived if 2 * sum(o.replace(name, other) in lines for o in own) >= len(own)]
        close = process.extractOne(name, in_place or arrived, scorer=fuzz.ratio, score_cutoff=40 if in_place else _RENAMED)
        return in_place[0] if len(in_place) == 1 else close[0] if close else ""

    @cached_property
    def _present(self) -> set[bytes]:
        paths = self._snapshot.paths
        words = _words("\n".join(paths).encode(errors="replace"))
        for path in filter(self._is_code, paths):
            words |= _words(self._read(path))
        return words

    def _changes(self) -> Iterator[Touch]:
        for touch in self._past.changes(self._snapshot):
            if touch.old and self._is_code(touch.path):
                yield touch

    def _is_code(self, path: str) -> bool:
        return not _NOT_CODE.search(path) and not self._snapshot.info(path)

    def _read(self, path: str) -> bytes:
        try:
            return self._snapshot.read(path) or b""
        except StudioError:
            return b""


def _words(data: bytes) -> set[bytes]:
    return set() if b"\0" in data[:1024] else set(data.translate(_WORDS_APART).split())
