"""Lets a model read, search and see the log of the code. It asks in its reply, so every provider can."""

import json
from collections.abc import Sequence
from itertools import islice
from typing import Any, TypeVar

from pydantic import BaseModel, Field, create_model, model_validator

from studio.assets import resource_text
from studio.errors import StudioError
from studio.jobs import Control
from studio.learning.budget import Material, pack
from studio.learning.quoting import headline
from studio.learning.readable_code import ReadableCode, as_listed
from studio.learning.reply_fields import ReplyPart, completed
from studio.llm import Message, Model, Reply, Usage, estimate_tokens
from studio.wording import counted
from studio.workspace.records import Note

Shape = TypeVar("Shape", bound=BaseModel)
ROUNDS, PER_ROUND = 3, 8
LOOK_UP_SHARE = 0.25  # Of a request's token budget, kept free for what is looked up.
_LINES, _MOST_LINES = 60, 160
_MOST_FILES, _HITS_PER_FILE, _MOST_LISTED = 12, 4, 60
_LONGEST_SEARCH = 200
_SMALLEST_ROOM = 200
_ACTIONS: list[Any] = ["read", "search", "log"]


class LookUp(ReplyPart):
    action: str = Field(json_schema_extra={"enum": _ACTIONS})
    path: str
    text: str
    first_line: int
    last_line: int

    @property
    def label(self) -> str:
        if self.action.lower() == "search":
            return headline(f"Search for “{self.text}”" + (f" in {self.path}" if self.path else ""), 240)
        lines = f" from line {self.first_line}" if self.action.lower() == "read" and self.first_line > 1 else ""
        return headline(f"{self.action.capitalize()} {self.path}{lines}", 240)


class _Asking(BaseModel):
    look_ups: list[LookUp] = Field(json_schema_extra={"maxItems": PER_ROUND})

    @model_validator(mode="before")
    @classmethod
    def _with_look_ups(cls, given: Any) -> Any:
        """A reply may leave them out, and one that asks for some need hold nothing else."""
        if not isinstance(given, dict):
            return given
        asked = given.get("look_ups")
        return completed(cls, given) if asked and isinstance(asked, list) else given | {"look_ups": []}


def look_up_instructions() -> str:
    return resource_text("instructions/look-ups.md").format(rounds=ROUNDS, most=PER_ROUND)


class Inquiry:
    """One question to a model, with its rounds of look-ups. Without `code`, it is a plain question."""

    def __init__(self, model: Model, code: ReadableCode | None, room: int, control: Control) -> None:
        self.model, self._code, self._room, self._control = model, code, room, control
        self._rounds = ROUNDS if code and room >= _SMALLEST_ROOM else 0
        self.looked_up: list[Note] = []

    def ask(self, instructions: str, messages: list[Message], shape: type[Shape]) -> Reply[Shape]:
        """The rounds are added to `messages`. The usage is that of all of them."""
        usage = Usage()
        # Look-ups come first, so that a model decides on them before it writes an answer.
        either: Any = create_model(shape.__name__, __base__=(shape, _Asking))
        while True:
            reply: Reply[Any] = self.model.ask(instructions, messages, either if self._rounds else shape, self._control)
            usage += reply.usage
            if not (wanted := getattr(reply.value, "look_ups", None)):
                return Reply(reply.value, usage)
            asked = json.dumps({"look_ups": [each.model_dump() for each in wanted[:PER_ROUND]]}, ensure_ascii=False)
            self._room -= estimate_tokens(asked)
            messages += [Message("assistant", asked), Message("user", self._answer(wanted))]

    def _answer(self, wanted: Sequence[LookUp]) -> str:
        self._rounds -= 1
        found = []
        for look_up in wanted[:PER_ROUND]:
            self._control.check()
            try:
                text, outcome = self._look_up(look_up)
            except StudioError as error:
                text, outcome = error.message, f"refused. {error.message}"
            found.append(Material(look_up.label, text, essential=True))
            self.looked_up.append(Note(label=f"Look-up: {look_up.label}", text=outcome))
        # What one round finds usually raises a question for the next.
        packed = pack(found, self._room * 2 // 3 if self._rounds else self._room)
        self._room -= packed.tokens
        self._rounds *= self._room >= _SMALLEST_ROOM
        unserved = len(wanted) - len(packed.materials)
        told = [f"There was no room for the last {counted(unserved, 'look-up')}."] if unserved else []
        if self._rounds:
            told.append(
                f"Answer now, or look up more: {counted(self._rounds, 'round')} and {self._room} tokens remain."
            )
        else:
            told.append("No more can be looked up. Answer now.")
        return f"{packed.text}\n\n=== End of what was looked up ===\n{' '.join(told)}"

    def _look_up(self, look_up: LookUp) -> tuple[str, str]:
        """What the model is told, and what the reviewer is."""
        assert self._code
        path, action = as_listed(look_up.path), look_up.action.lower()
        if action == "read":
            return _read(self._code, path, look_up.first_line, look_up.last_line)
        if action == "search":
            return _search(self._code, look_up.text.strip(), path)
        if action == "log":
            commits = self._code.log(path)
            lines = [
                f"{commit.date:%Y-%m-%d} {headline(commit.subject, 160)}"
                + ("" if commit.touches[path].new else " (deleted the file)")
                for commit in commits
            ]
            return "\n".join(lines), counted(len(commits), "commit")
        raise StudioError("A look-up can only read, search or show a log.")


def _read(code: ReadableCode, path: str, first: int, last: int) -> tuple[str, str]:
    if path not in code.snapshot.listing and (names := code.names_in(path)):
        more = [f"and {len(names) - _MOST_LISTED} more"] if names[_MOST_LISTED:] else []
        return "\n".join([*names[:_MOST_LISTED], *more]), f"a folder of {counted(len(names), 'name')}"
    length, first = len(code.lines(path)), max(first, 1)
    if first > length:
        raise StudioError(f"It has only {counted(length, 'line')}.")
    last = min(last if last >= first else first + _LINES - 1, first + _MOST_LINES - 1, length)
    span = f"lines {first} to {last} of {length}"
    return f"({span})\n{code.numbered(path, range(first, last + 1))}", span


def _search(code: ReadableCode, text: str, folder: str) -> tuple[str, str]:
    if not (1 < len(text) <= _LONGEST_SEARCH and text.isprintable()):
        raise StudioError(f"A search takes one line of 2 to {_LONGEST_SEARCH} characters.")
    if not (paths := code.under(folder)):
        raise StudioError("There is no such file or folder among those that you may read.")
    found = list(islice(code.search(text, folder), _MOST_FILES + 1))
    most = _HITS_PER_FILE * (5 if len(found) == 1 else 1)
    parts = [
        f"{path} ({counted(len(lines), 'match', 'matches')})\n" + code.numbered(path, lines[:most]).replace("\n…", "")
        for path, lines in found[:_MOST_FILES]
    ]
    parts += ["More files match. Narrow the search with a path."] if found[_MOST_FILES:] else []
    if named := [path for path in paths if text.lower() in path.lower()][:_MOST_FILES]:
        parts.append(f"Paths that hold it: {', '.join(named)}")
    count = f"more than {_MOST_FILES} files" if found[_MOST_FILES:] else counted(len(found), "file")
    return "\n".join(parts) or "It is in none of the files that you may read.", f"found in {count}"
