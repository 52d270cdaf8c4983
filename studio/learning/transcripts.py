"""Reads a conversation as a stream of turns, from plain text, a list of chat messages or a Claude Code .jsonl."""

import codecs
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from studio.errors import StudioError
from studio.jobs import Control

SIZE_LIMIT = 500 * 1024 * 1024
_RECORD_LIMIT = 32 * 1024 * 1024
_TURN_LIMIT = 100_000
_HEAD = 256 * 1024

_PEOPLE = frozenset(["user", "human", "you", "me", "person", "customer", "q", "question", "пользователь", "用户"])
_AGENTS = frozenset(
    ["assistant", "ai", "agent", "bot", "model", "claude", "chatgpt", "gpt", "gemini", "copilot", "a", "answer", "助手"]
)
_HARNESS = frozenset(["system", "developer", "tool", "function"])
_LISTS = ("messages", "chat_messages", "conversation", "conversations", "turns", "history")
_LIST_START = re.compile(rf'"(?:{"|".join(_LISTS)})"\s*:\s*\[', re.I)
# JSON copied out of a chat or an editor may stand in a fence or under a comment.
_JSON_START = re.compile(r'(?:\s*+(?:```|//|#).*+)*+\s*+(?:\[(?=\s*[{\]])|(?P<object>\{)\s*")')
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x00")
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_NOT_TYPED = ("ismeta", "issidechain", "iscompactsummary", "isvisibleintranscriptonly")
# Harnesses wrap what they add in tags such as <system-reminder> or <ide_selection>; people's HTML has plain names.
_WRAPPER = re.compile(r"^[ \t]*<([a-z]+(?:[-_][a-z]+)+)(?: [^>\n]{0,200})?>.*?(?:</\1>|\Z)", re.S | re.M)
_NOTICE = re.compile(
    r"\[Request interrupted|\[Image[ :]|Caveat: The messages below|This session is being continued"
    r"|(?:\w+ )?hook (?:feedback|error)|Base directory for this skill|# AGENTS\.md instructions"
)
_TYPED_INTO_A_REFUSAL = re.compile(
    r"The user doesn't want to proceed.{0,300}?the user said:(.*?)(?:\n\nNote:|\Z)", re.S
)
_STAMP = r"[\[(][^\])\n]{1,30}[\])]"
_LABEL = re.compile(
    rf"[ \t]{{0,8}}(?:{_STAMP} ?)?(?:#{{1,4}} |[*_]{{0,2}})([^\W\d_][\w.-]{{0,19}}(?: [\w.-]{{1,20}}){{0,2}}?)"
    rf"(?: said)?[*_]{{0,2}}(?: ?{_STAMP})?(?:(?P<colon>[:：])[*_]{{0,2}}(?!//)|[ \t]*$)"
)


@dataclass(frozen=True)
class Turn:
    by_person: bool
    text: str
    place: str


class Transcript:
    """Iterate once for the turns. `skipped` then counts what was passed over, by cause."""

    def __init__(self, source: Path | bytes, control: Control) -> None:
        self._source, self._control = source, control
        self.name = source.name if isinstance(source, Path) else "Pasted conversation"
        self.skipped: Counter[str] = Counter()
        self.guessed_encoding = False
        self._size = 0

    def __iter__(self) -> Iterator[Turn]:
        try:
            with self._open() as raw:
                yield from self._turns(raw)
        except OSError as error:
            raise StudioError(f"{self.name} cannot be read: {error.strerror or error}.") from error

    def _open(self) -> BinaryIO:
        source = self._source
        if isinstance(source, Path) and source.exists() and not source.is_file():
            raise StudioError(f"{self.name} is not a file.")
        self._size = source.stat().st_size if isinstance(source, Path) else len(source)
        if self._size > SIZE_LIMIT:
            raise StudioError(f"{self.name} is over the limit of 500 MB for a transcript. Split it first.")
        return source.open("rb") if isinstance(source, Path) else io.BytesIO(source)

    def _turns(self, raw: BinaryIO) -> Iterator[Turn]:
        start = raw.read(_HEAD)
        raw.seek(0)
        encoding = json.detect_encoding(start)
        try:
            codecs.getincrementaldecoder(encoding)().decode(start)
        except UnicodeError:
            self.guessed_encoding = encoding == "utf-8"
        errors = "windows-1252-fallback" if encoding.startswith("utf-8") else "replace"
        head = io.TextIOWrapper(io.BytesIO(start), encoding, errors).read()
        if head.count("\0") > 2 + len(head) // 500:
            raise StudioError(f"{self.name} is not text. Export the conversation as text, JSON or .jsonl.")
        with io.TextIOWrapper(raw, encoding, errors) as text:
            opening = _JSON_START.match(head)
            wrapper = opening and opening["object"] and not self._named_jsonl() and _LIST_START.search(head)
            if opening and not opening["object"]:
                yield from self._from_records(self._items(text, raw, opening.end()))
            elif wrapper and self._parse(head.lstrip().partition("\n")[0]) is None:
                yield from self._from_records(self._items(text, raw, wrapper.end()))
            elif opening or self._named_jsonl():
                yield from self._from_records(self._records(self._lines(text, raw)))
            else:
                yield from _from_prose(self._lines(text, raw), _speakers(_plain(head)))

    def _named_jsonl(self) -> bool:
        return self.name.lower().endswith((".jsonl", ".ndjson"))

    def _advance(self, raw: BinaryIO) -> None:
        self._control.check()
        self._control.progress(f"Reading {self.name}", raw.tell() // 1024, self._size // 1024 + 1)

    def _lines(self, text: TextIO, raw: BinaryIO) -> Iterator[tuple[int, str]]:
        unreported = 0
        for number, line in enumerate(iter(lambda: text.readline(_RECORD_LIMIT), ""), 1):
            unreported += len(line) + 100
            if unreported > 4_000_000:
                unreported = 0
                self._advance(raw)
            if len(line) < _RECORD_LIMIT:
                yield number, line
                continue
            while line and not line.endswith("\n"):
                line = text.readline(_HEAD)
            self.skipped["over 32 MB"] += 1

    @staticmethod
    def _parse(line: str) -> Any:
        try:
            return json.loads(line.lstrip("\ufeff"), strict=False)
        except (ValueError, RecursionError):
            return None

    def _records(self, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[str, Any]]:
        for number, line in lines:
            if isinstance(record := self._parse(line), dict):
                yield f"line {number}", record
            elif line.strip():
                self.skipped["cut short or unreadable"] += 1

    def _items(self, text: TextIO, raw: BinaryIO, start: int) -> Iterator[tuple[str, Any]]:
        """The items of a JSON array, one at a time, so that the file is never held whole."""
        decoder = json.JSONDecoder(strict=False)
        buffer, at, number = text.read(2 * _HEAD), start, 0
        while True:
            gap = _BETWEEN_ITEMS.match(buffer, at)
            at = gap.end() if gap else at
            if buffer.startswith("]", at):
                return
            try:
                item, at = decoder.raw_decode(buffer, at)
            except (ValueError, RecursionError):
                rest = buffer[at:]
                more = text.read(max(len(rest), 4 * _HEAD)) if len(rest) < _RECORD_LIMIT else ""
                if not more:
                    self.skipped[f"cut short or unreadable, with all after message {number}"] += 1
                    return
                buffer, at = rest + more, 0
                self._advance(raw)
            else:
                number += 1
                yield f"message {number}", item

    def _from_records(self, records: Iterable[tuple[str, Any]]) -> Iterator[Turn]:
        for place, found in records:
            record = _lowered(found)
            inner = next((record[name] for name in _LISTS if isinstance(record.get(name), list)), None)
            for each in [record] if inner is None else map(_lowered, inner):
                if turn := self._turn(each, place):
                    yield turn

    def _turn(self, record: dict[str, Any], place: str) -> Turn | None:
        message = _lowered(record.get("message") or record.get("payload")) or record
        said_by = (message.get(key) for key in ("role", "sender", "from", "speaker", "author"))
        role = str(next(filter(None, said_by), record.get("type"))).strip().lower()
        known_type = "message" not in record or str(record.get("type", role)).strip().lower() in (role, "message")
        if role not in _PEOPLE | _AGENTS | _HARNESS or not known_type:
            self.skipped["of an unknown type"] += 1
            return None
        content = next(filter(None, map(message.get, ("content", "text", "value", "parts", "message"))), "")
        text = _plain("\n".join(_texts(content))[:_TURN_LIMIT]).strip()
        if role in _PEOPLE:
            text = _WRAPPER.sub("", text).strip()
        if role in _AGENTS and not record.get("issidechain"):
            return Turn(False, text, place)
        if role in _PEOPLE and text and not _NOTICE.match(text) and not any(map(record.get, _NOT_TYPED)):
            return Turn(True, text, place)
        self.skipped["tool results or notices"] += 1
        return None


def _plain(text: str) -> str:
    return _TERMINAL_CODES.sub("", text).replace("\xa0", " ")


def _lowered(value: Any) -> dict[str, Any]:
    return {key.strip().lower(): item for key, item in value.items()} if isinstance(value, dict) else {}


def _texts(content: Any, nested: bool = False) -> Iterator[str]:
    for part in content if isinstance(content, list) else [content]:
        block = _lowered(part)
        if block.get("type") == "tool_result" and not nested:
            if typed := _TYPED_INTO_A_REFUSAL.match("".join(_texts(block.get("content"), nested=True))):
                yield typed[1]
        elif block.get("type") == "tool_use":
            yield f"[used {block.get('name')}: {str(block.get('input'))[:_TURN_LIMIT]}]"
        elif isinstance(text := block.get("text", part), str) and not _NOTICE.match(text):
            yield text


def _speakers(head: str) -> dict[str, bool]:
    """Which labels start a turn, and whether each is the person. Of two unknown names, the first to speak is."""
    labels = [match for line in head.splitlines() if (match := _LABEL.match(line))]
    names = [match[1].lower() for match in labels]
    speakers = {name: name in _PEOPLE for name in names if name in _PEOPLE | _AGENTS}
    unknown = Counter(match[1].lower() for match in labels if match["colon"] and match[1].lower() not in _HARNESS)
    missing = [role for role in (True, False) if role not in speakers.values()]
    likely = [name for name, _ in unknown.most_common() if name not in speakers][: len(missing)]
    if len(likely) == len(missing):
        speakers |= zip(sorted(likely, key=names.index), missing, strict=True)
    elif not speakers:
        return {}
    if True in speakers.values() and len(speakers) > 1:
        return speakers | dict.fromkeys(_HARNESS, False)
    return speakers


def _from_prose(lines: Iterable[tuple[int, str]], speakers: dict[str, bool]) -> Iterator[Turn]:
    """Without labels, a terminal's prompt signs tell who speaks; without those, each paragraph is the person's."""
    by_person, first, length, signs = not speakers, 1, 0, False
    gathered: list[str] = []
    for number, written in lines:
        line = _plain(written)
        label = _LABEL.match(line) if speakers else None
        starts = None
        if label and label[1].lower() in speakers:
            starts, line = speakers[label[1].lower()], line[label.end() :]
        elif not speakers and line.startswith(("> ", "❯ ", "⏺ ", "● ")):
            starts, line, signs = line[0] in ">❯", line[2:], signs or line[0] != ">"
        elif not speakers and not signs and not line.strip():
            starts = True
        if starts is not None:
            if text := "".join(gathered).strip():
                yield Turn(by_person, text, f"line {first}")
            by_person, first, length, gathered = starts, number + (not line.strip()), 0, []
        if length < _TURN_LIMIT:
            gathered.append(line[:_TURN_LIMIT])
            length += len(line)
    if text := "".join(gathered).strip():
        yield Turn(by_person, text, f"line {first}")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("windows-1252-fallback", _as_windows_1252)
