"""The names that a repository's code holds today, and the commits that took the others out."""

import re
from collections.abc import Iterator
from functools import cached_property

from studio.errors import StudioError
from studio.history.file_history import FileHistory
from studio.knowledge.mentions import is_code_name
from studio.repository.log import Commit, Touch
from studio.workspace import Snapshot

_WORDS_APART = bytes(code if re.match(rb"\w", bytes([code])) else ord(" ") for code in range(256))
_NOT_CODE = re.compile(
    r"\.(?:md[xc]?(?:\.\w+)?|rst|jsonl|log|lock|snap|svg|map|min\.\w+|png|jpe?g|gif|pdf|zip)$|-lock\.\w+$|^\.studio/",
    re.I,
)
_LARGEST_FORMER = 512 * 1024  # A larger file is data or a bundle.
_MOST_FORMER_BYTES = 400 * 1024 * 1024
_MOST_FILES = 20
_DEFINITION = (
    r"\b(?:def|fn|func|fun|function|class|struct|enum|trait|interface|type|rpc|message|service|mod|model|TABLE|EXISTS)"
    r" +(?:\([^()\n]*\) +)?NAME\b|^(?:export |pub )?(?:const |let |var |static |val )?NAME *[:=(]"
    r"|^[ \t]*(?:async|public|private|protected|static) [^=\n(]*\bNAME\(|^[ \t]*NAME\([^\n]*\)[^\n(=]*\{"
)
_FIELD = r"^[ \t]*(?:(?:pub|readonly|private) )?NAME\?? *[:=(,]"
_KEY = r"^[ \t#-]*[\"']?NAME[\"']? *[:=]"
_RENAMED = 80  # How alike two names must be, of 100.


class CodeNames:
    """History is read from the newest commit back, only as far as a question needs."""

    def __init__(self, snapshot: Snapshot, past: FileHistory) -> None:
        self._snapshot = snapshot
        self._past = past
        self._left: dict[bytes, dict[str, Touch]] = {}  # Then by path.
        self._unread = self._changes()
        self._reached = -2  # The age of the last change that was read.
        self._room = _MOST_FORMER_BYTES

    def __contains__(self, name: str) -> bool:
        return name.encode() in self._present

    def departures(self, name: str, since: Commit) -> list[Touch]:
        """For each file that lost the name in `since` or after it, the change that did it. Newest first."""
        while self._reached <= since.age and self._room > 0 and (touch := next(self._unread, None)):
            self._reached = touch.commit.age
            data = self._past.data(touch.old, _LARGEST_FORMER + 1)
            self._room -= len(data)
            for word in _words(data) - self._present if len(data) <= _LARGEST_FORMER else ():
                if len(files := self._left.setdefault(word, {})) < _MOST_FILES:
                    files.setdefault(touch.path, touch)
        return [touch for touch in self._left.get(name.encode(), {}).values() if touch.commit.age <= since.age]

    def defined(self, name: str, touch: Touch, *, or_as_field: bool) -> bool:
        """Whether the file defined the name before this change, rather than use a library's."""
        # In code, a quoted key is as often one of a library's.
        field = _KEY if touch.path.endswith((".json", ".yaml", ".yml", ".toml")) else _FIELD
        pattern = f"{_DEFINITION}|{field}" if or_as_field else _DEFINITION
        return bool(re.search(pattern.replace("NAME", name).encode(), self._past.data(touch.old), re.M))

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
        sure = in_place if len(in_place) == 1 else []
        close = process.extractOne(name, sure or arrived, scorer=fuzz.ratio, score_cutoff=0 if sure else _RENAMED)
        return close[0] if close else ""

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
