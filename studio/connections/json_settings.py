"""Adds values to a JSON settings file and takes them out again, leaving every other character where it is."""

import json
import re
from dataclasses import dataclass
from typing import Any

from studio.errors import FileUnreadable
from studio.knowledge.json_spans import blank_comments, cause_of, indent_at
from studio.text.encoding import usual_line_end

Keys = tuple[str | int, ...]
_NEXT = re.compile(r"[^\s,:]")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _JsonPart:
    """A value, which in an object starts with its key."""

    key: str | int
    start: int
    value_start: int
    end: int


class JsonSettings:
    """`were_empty` holds what was there, but empty, before something was added. `remove` puts that back."""

    def __init__(self, name: str, text: str, were_empty: dict[str, str], *, comments: bool = False) -> None:
        self.name, self.text, self.were_empty, self._comments = name, text, were_empty, comments
        try:
            self.get(())
        except json.JSONDecodeError as error:
            raise FileUnreadable(name, f"{cause_of(self._bare, error)} (line {error.lineno})") from None
        except (RecursionError, ValueError):
            raise FileUnreadable(name, "it is nested too deeply, or a number is too long") from None

    def get(self, keys: Keys) -> Any:
        """None if it is absent."""
        value = json.loads(self._bare) if self.text.strip() else {}
        for depth, key in enumerate(keys):
            if not isinstance(value, dict):
                raise FileUnreadable(self.name, f"{f'“{keys[depth - 1]}”' if depth else 'it'} is not a JSON object")
            if key not in value:
                return None
            value = value[key]
        return value

    def items(self, keys: Keys) -> list[Any]:
        found = self.get(keys)
        if found is not None and not isinstance(found, list):
            raise FileUnreadable(self.name, f"“{keys[-1]}” is not a list")
        return found or []

    def put(self, keys: Keys, value: object) -> None:
        """The objects that lead to it are made if need be."""
        if not self.text.strip():
            self.were_empty[""] = self.text
            self.text = "{}\n"
        if part := self._find(keys):
            indent = indent_at(self.text, part.start)
            self._splice(part.value_start, part.end, self._written(value, indent, self._has_lines(part.start)))
        elif self._find(keys[:-1]):
            self._add(keys[:-1], value, json.dumps(keys[-1], ensure_ascii=False) + ": ")
        else:
            self.put(keys[:-1], {keys[-1]: value})

    def append(self, keys: Keys, value: object) -> None:
        if self.get(keys) is None:
            self.put(keys, [value])
        else:
            self._add(keys, value, "")

    def remove(self, keys: Keys) -> None:
        """Whatever was made only to hold it goes too."""
        holder = self._find(keys[:-1])
        assert holder
        parts = self._parts(holder)
        at = max(at for at, part in enumerate(parts) if part.key == keys[-1])
        bare, start, end = self._bare, parts[at].start, parts[at].end
        lead = len(self.text[:start].rstrip())
        if bare[lead - 1] != self.text[lead - 1] and not self.text[end:].startswith(("\r", "\n")):
            lead = start  # What follows must not end up inside a comment.
        if at:
            comma = bare.index(",", parts[at - 1].end)
            self._splice(lead, end, "")
            self._splice(comma, comma + 1, "")
        elif len(parts) > 1:
            comma = bare.index(",", end)
            self._splice(comma, comma + 1, "")
            self._splice(lead, end, "")
        elif self.text[holder.value_start + 1 : start].strip() or self.text[end : holder.end - 1].strip():
            self._splice(lead, end, "")
        elif _label(keys[:-1]) in self.were_empty:
            self._splice(holder.value_start, holder.end, self.were_empty.pop(_label(keys[:-1])))
        elif len(keys) > 1:
            self.remove(keys[:-1])
        else:
            self._splice(holder.value_start, holder.end, "{}")
            if self.text.strip() == "{}":
                self.text = self.were_empty.pop("", self.text)

    @property
    def _bare(self) -> str:
        return blank_comments(self.text) if self._comments else self.text

    def _find(self, keys: Keys) -> _JsonPart | None:
        bare = self._bare
        start = len(bare) - len(bare.lstrip())
        part: _JsonPart | None = _JsonPart("", start, start, len(bare.rstrip()))
        for key in keys:
            part = part and {each.key: each for each in self._parts(part)}.get(key)  # Of twins, tools read the last.
        return part

    def _parts(self, holder: _JsonPart) -> list[_JsonPart]:
        bare, parts, end = self._bare, list[_JsonPart](), holder.value_start + 1

        def next_value(after: int) -> tuple[Any, int, int]:
            found = _NEXT.search(bare, after)
            assert found
            value, value_end = _DECODER.raw_decode(bare, found.start())
            return value, found.start(), value_end

        while (sign := _NEXT.search(bare, end)) and sign[0] not in "]}":
            key, start, end = next_value(end)
            if bare[holder.value_start] == "{":
                _, value_start, end = next_value(end)
                parts.append(_JsonPart(key, start, value_start, end))
            else:
                parts.append(_JsonPart(len(parts), start, start, end))
        return parts

    def _add(self, keys: Keys, value: object, key: str) -> None:
        holder = self._find(keys)
        assert holder
        parts, line_end = self._parts(holder), usual_line_end(self.text)
        inside = self.text[holder.value_start + 1 : holder.end - 1]
        end = holder.value_start + 1 + len(inside.rstrip())  # After any comment on the last value.
        outer = indent_at(self.text, holder.start)
        if parts and "\n" not in inside:
            self._splice(end, end, f" {key}{self._written(value, '', False)}")
        else:
            indent = indent_at(self.text, parts[-1].start) if parts else outer + self._step
            added = f"{line_end}{indent}{key}{self._written(value, indent, True)}"
            if inside.strip():
                self._splice(end, end, added)
            else:
                if keys or "" not in self.were_empty:
                    self.were_empty[_label(keys)] = self.text[holder.value_start : holder.end]
                self._splice(end, holder.end - 1, added + line_end + outer)
        if parts:
            self._splice(parts[-1].end, parts[-1].end, ",")

    @property
    def _step(self) -> str:
        found = re.search(r'\n([ \t]+)"', self.text)
        return found[1] if found else "  "

    def _has_lines(self, start: int) -> bool:
        return not self.text[self.text.rfind("\n", 0, start) + 1 : start].strip()

    def _written(self, value: object, indent: str, in_lines: bool) -> str:
        written = json.dumps(value, indent=self._step if in_lines else None, ensure_ascii=False)
        return written.replace("\n", usual_line_end(self.text) + indent)

    def _splice(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]


def _label(keys: Keys) -> str:
    return json.dumps(keys)
