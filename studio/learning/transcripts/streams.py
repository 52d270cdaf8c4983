"""Cuts a text into lines, or into the items of a JSON list, without ever holding it whole."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, TextIO

from studio.learning.transcripts.turns import Skipped

RECORD_LIMIT = 32 * 1024 * 1024
TOO_LONG, UNREADABLE = Skipped("over 32 MB"), Skipped("cut short or unreadable")
_CHUNK = 64 * 1024
_REPORT_EVERY = 1_000_000
_BETWEEN_ITEMS = re.compile(r"[^\s,]")
_MARK = re.compile(r'\\.|["\[\]{}]', re.S)
_DECODER = json.JSONDecoder(strict=False)


def parse(source: str) -> Any:
    try:
        return _DECODER.decode(source.lstrip("\ufeff"))
    except (ValueError, RecursionError):
        return UNREADABLE


class Stream:
    """`advance` is called now and then, and may end the reading by raising."""

    def __init__(self, text: TextIO, advance: Callable[[], None]) -> None:
        self._text, self._advance = text, advance
        self._unreported = 0
        self._buffer, self._at = "", 0

    def lines(self) -> Iterator[str | Skipped]:
        while line := self._counted(self._text.readline(RECORD_LIMIT + 1)):
            if len(line) <= RECORD_LIMIT or line.endswith("\n"):
                yield line
                continue
            while line and not line.endswith("\n"):
                line = self._counted(self._text.readline(_CHUNK))
            yield TOO_LONG

    def items(self, start: int) -> Iterator[Any]:
        """Of the list whose bracket ends at `start`. An item that cannot be read costs only itself."""
        self._text.read(start)
        number = 0
        try:
            while self._next_sign() != "]":
                yield self._item()
                number += 1
        except EOFError:
            yield Skipped(f"{UNREADABLE.cause}, with all after message {number}")

    def _next_sign(self) -> str:
        while not (found := _BETWEEN_ITEMS.search(self._buffer, self._at)):
            self._refill()
        self._at = found.start()
        return found[0]

    def _item(self) -> Any:
        try:
            item, self._at = _DECODER.raw_decode(self._buffer, self._at)
        except (ValueError, RecursionError):
            return self._gathered_item()
        return item

    def _gathered_item(self) -> Any:
        pieces, length = [], 0
        for piece in self._to_the_closing_bracket():
            length += len(piece)
            if length <= RECORD_LIMIT:
                pieces.append(piece)
        return parse("".join(pieces)) if length <= RECORD_LIMIT else TOO_LONG

    def _to_the_closing_bracket(self) -> Iterator[str]:
        depth, quoted = 0, False
        while True:
            start = self._at
            for mark in _MARK.finditer(self._buffer, start):
                if mark[0] == '"':
                    quoted = not quoted
                elif not quoted:
                    depth += (mark[0] in "[{") - (mark[0] in "]}")
                if depth <= 0 and not quoted:
                    self._at = mark.end()
                    yield self._buffer[start : self._at]
                    return
            yield self._buffer[start:]
            self._refill()

    def _refill(self) -> None:
        chunk = self._counted(self._text.read(_CHUNK))
        if not chunk:
            raise EOFError
        inside_an_escape = (len(chunk) - len(chunk.rstrip("\\"))) % 2
        self._buffer, self._at = chunk + self._text.read(inside_an_escape), 0

    def _counted(self, piece: str) -> str:
        self._unreported += len(piece) + 100  # A short line takes time too.
        if self._unreported > _REPORT_EVERY:
            self._unreported = 0
            self._advance()
        return piece
