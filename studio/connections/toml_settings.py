"""Adds a table to a TOML settings file and takes it out again, leaving every other character where it is."""

import re
import tomllib
from contextlib import suppress
from functools import reduce
from typing import Any

import tomlkit

from studio.errors import FileUnreadable
from studio.text.encoding import pasting_slip, usual_line_end

# To its last value: comments after that belong to the next table.
_TABLE = r"(?:\r?\n){{0,2}}^[ \t]*\[{name}[.\]][^\r\n]*(?:(?>\s*+#[^\r\n]*+)*+\s*+[^\[#][^\r\n]*)*"
_OURS = "  # Added by Knowledge Studio"


class TomlSettings:
    def __init__(self, name: str, text: str) -> None:
        self.name, self.text = name, text
        try:
            tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            place = re.search(r"line (\d+), column (\d+)", str(error))
            slip = place and pasting_slip(text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :])
            raise FileUnreadable(name, f"{slip} (line {place[1]})" if place and slip else f"{error}") from None

    def get(self, keys: tuple[str, ...]) -> Any:
        """None if it is absent."""
        value: Any = tomllib.loads(self.text)
        for depth, key in enumerate(keys):
            if not isinstance(value, dict):
                raise FileUnreadable(self.name, f"“{keys[depth - 1]}” is not a table")
            if (value := value.get(key)) is None:
                return None
        return value

    def put(self, keys: tuple[str, ...], value: Any) -> None:
        """A new table, or another value for a key."""
        if self.get(keys) is None and isinstance(value, dict):
            line_end = usual_line_end(self.text)
            table = f"[{'.'.join(keys)}]\n{tomlkit.dumps(value).rstrip()}".replace("\n", line_end)
            end = len(self.text.removesuffix("\n").removesuffix("\r"))
            text = self.text[:end] + 2 * line_end + table + self.text[end:] if self.text else table + line_end
            with suppress(tomllib.TOMLDecodeError):  # Its parent is an inline table, which cannot be continued.
                tomllib.loads(text)
                self.text = text
                return
        document = tomlkit.parse(self.text)
        _holder(document, keys)[keys[-1]] = value
        self.text = document.as_string()

    def add_default(self, key: str, value: int) -> None:
        if self.get((key,)) is None:
            start = self.text.find("\n") + 1 if self.text.startswith("#:schema") else 0
            self.text = f"{self.text[:start]}{key} = {value}{_OURS}{usual_line_end(self.text)}{self.text[start:]}"

    def remove_default(self, key: str) -> None:
        self.text = re.sub(rf"^{key} = \d+{_OURS}\r?\n", "", self.text, flags=re.M)

    def remove(self, keys: tuple[str, ...]) -> None:
        """With any tables inside it, where a tool keeps what the person has allowed."""
        name = r"\.".join(f'"?{re.escape(key)}"?' for key in keys)
        table = re.compile(_TABLE.format(name=name), re.M)
        text = table.sub("", self.text)
        text = text.lstrip("\r\n") if table.match(self.text) else text
        wanted = tomllib.loads(self.text)
        del _holder(wanted, keys)[keys[-1]]
        with suppress(tomllib.TOMLDecodeError):
            if {keys[0]: {}} | tomllib.loads(text) == wanted:
                self.text = text
                return
        document = tomlkit.parse(self.text)
        del _holder(document, keys)[keys[-1]]
        self.text = document.as_string()


def _holder(document: Any, keys: tuple[str, ...]) -> Any:
    return reduce(lambda table, key: table[key], keys[:-1], document)
