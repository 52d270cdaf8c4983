"""Reads a conversation as a stream of turns, from plain text, a list of chat messages or a coding tool's .jsonl."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from studio.errors import StudioError
from studio.jobs import Control
from studio.learning.transcripts.messages import LISTS, turns_in_record
from studio.learning.transcripts.prose import turns_in_prose
from studio.learning.transcripts.streams import TOO_LONG, UNREADABLE, Stream, parse
from studio.learning.transcripts.turns import Skipped, Turn
from studio.text.encoding import UNKNOWN, UNKNOWN_CAUSE, UTF8, encoding_of

SIZE_LIMIT = 500 * 1024 * 1024
_HEAD = 256 * 1024
_LIST_START = re.compile(rf'"(?:{"|".join(LISTS)})"\s*:\s*\[', re.I)
_FROM_A_TOOL = re.compile(rb'\{[^\n]*?"(?:type|sessionId)"')
# JSON copied out of a chat or an editor may stand in a fence or under a comment.
_JSON_START = re.compile(r'(?>\s*+(?:```|//|#).*+)*+\s*+(?:\[(?=\s*[{\]])|(?P<object>\{)\s*")')


class Transcript:
    """Iterate once for the turns. `notes` then say what was passed over, and why."""

    def __init__(self, source: Path | bytes, control: Control) -> None:
        self._source, self._control = source, control
        self.name = (source.name or str(source)) if isinstance(source, Path) else "Pasted conversation"
        self._skipped: Counter[Skipped] = Counter()
        self._first_places: dict[Skipped, str] = {}
        self.guessed_encoding = False
        self._first_garbled = ""
        self._size = 0

    def __iter__(self) -> Iterator[Turn]:
        try:
            with self._open() as raw:
                for turn in self._turns(raw):
                    # What a tool printed may have been garbled before it was saved.
                    if not self._first_garbled and not turn.failed and "\ufffd" in turn.text:
                        self._first_garbled = turn.place
                    yield turn
        except OSError as error:
            raise StudioError(f"{self.name} cannot be read: {error.strerror or error}.") from error

    @property
    def notes(self) -> list[str]:
        """What could not be read may have been a correction, so its note says where to look."""
        skipped = [
            f"Skipped {count}: {why.cause}"
            + (f" ({'first ' * (count > 1)}at {self._first_places[why]})" if why in (UNREADABLE, TOO_LONG) else "")
            for why, count in self._skipped.items()
        ]
        garbled = f"Characters that are not UTF-8 were lost (first at {self._first_garbled}). Save the file as UTF-8"
        return skipped + [garbled] * bool(self._first_garbled)

    def _skip(self, why: Skipped, place: str) -> None:
        self._skipped[why] += 1
        self._first_places.setdefault(why, place)

    def _open(self) -> BinaryIO:
        source = self._source
        if isinstance(source, Path) and source.exists() and not source.is_file():
            raise StudioError(f"{self.name} is not a file.")
        self._size = source.stat().st_size if isinstance(source, Path) else len(source)
        if self._size > SIZE_LIMIT:
            raise StudioError(f"{self.name} is over the limit of 500 MB for a transcript. Split it first.")
        return source.open("rb") if isinstance(source, Path) else io.BytesIO(source)

    def _turns(self, raw: BinaryIO) -> Iterator[Turn]:
        sample = _sample(raw)
        encoding = UTF8 if _is_utf8_despite_stray_bytes(sample) else encoding_of(sample)
        if encoding is UNKNOWN:
            raise StudioError(f"{self.name} cannot be read: {UNKNOWN_CAUSE}. Save it as UTF-8.")
        self.guessed_encoding = encoding.codec == "cp1252"
        raw.seek(len(encoding.bom))
        head = io.TextIOWrapper(io.BytesIO(raw.read(_HEAD)), encoding.codec, "replace").read()
        raw.seek(len(encoding.bom))
        if head.count("\0") > 2 + len(head) // 500:
            raise StudioError(f"{self.name} is not text. Export the conversation as text, JSON or .jsonl.")
        with io.TextIOWrapper(raw, encoding.codec, "replace") as text:
            stream = Stream(text, lambda: self._advance(raw))
            opening = _JSON_START.match(head)
            named_jsonl = self.name.lower().endswith((".jsonl", ".ndjson"))
            wrapper = opening and opening["object"] and not named_jsonl and _LIST_START.search(head)
            if opening and not opening["object"]:
                yield from self._from_records(self._items(stream, opening.end()))
            elif wrapper and parse(head.lstrip().partition("\n")[0]) is UNREADABLE:
                yield from self._from_records(self._items(stream, wrapper.end()))
            elif opening or named_jsonl:
                yield from self._from_records(self._records(stream))
            else:
                yield from turns_in_prose(self._lines(stream), head)

    def _advance(self, raw: BinaryIO) -> None:
        self._control.check()
        self._control.progress(f"Reading {self.name}", raw.tell() // 1024, self._size // 1024 + 1)

    def _lines(self, stream: Stream) -> Iterator[tuple[int, str]]:
        for number, line in enumerate(stream.lines(), 1):
            if isinstance(line, Skipped):
                self._skip(line, f"line {number}")
            else:
                yield number, line

    def _records(self, stream: Stream) -> Iterator[tuple[str, Any]]:
        return ((f"line {number}", parse(line)) for number, line in self._lines(stream) if not line.isspace())

    @staticmethod
    def _items(stream: Stream, start: int) -> Iterator[tuple[str, Any]]:
        return ((f"message {number}", item) for number, item in enumerate(stream.items(start), 1))

    def _from_records(self, records: Iterable[tuple[str, Any]]) -> Iterator[Turn]:
        for place, record in records:
            for found in [record] if isinstance(record, Skipped) else turns_in_record(record, place):
                if isinstance(found, Skipped):
                    self._skip(found, place)
                else:
                    yield found


def _sample(raw: BinaryIO) -> bytes:
    """The start, and the first part that is not ASCII, since a transcript may be too large to hold."""
    sample = raw.read(_HEAD)
    if sample.isascii():
        sample += next((part for part in iter(lambda: raw.read(_HEAD), b"") if not part.isascii()), b"")
    # The sample, or a file that is still being written, may end in the middle of a character.
    whole = sample.rstrip(bytes(range(0x80, 0x100)))
    return sample if b"\0" in sample or (whole.isascii() and len(sample) < _HEAD) else whole


def _is_utf8_despite_stray_bytes(sample: bytes) -> bool:
    """Tools always write UTF-8. Other text counts as it if at least as many characters are whole as are broken."""
    text = sample.decode(errors="replace")
    broken, beyond_ascii = text.count("\ufffd"), len(text) - len(text.encode("ascii", "ignore"))
    return bool(_FROM_A_TOOL.match(sample)) or (0 < 2 * broken <= beyond_ascii and "\0" not in text[:200])
