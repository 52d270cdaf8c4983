"""Finds a document's YAML front matter, and reads its values and faults."""

import re
from dataclasses import dataclass
from functools import lru_cache

from studio.text.encoding import with_lf

_OPENING = re.compile(r"---[ \t]*\r?\n(?=[ \t\r\n]*(?:#[^#\n]*\n\s*)?[\w\"'-]+[ \t]*:)")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.M)
_UNCLOSED = re.compile(r"---[ \t]*\r?\n(?:name|description|title):")
_FIELD = re.compile(r"^([\w-]+)[ \t]*:(.*)(?:\n(?:[ \t-].*)?$)*", re.M)
_UNQUOTED = re.compile(r"([\w-]+:[ \t]+)([^\s\"'|>\[{].*?)[ \t]*")
_LONGEST = 50_000  # Characters.
TOO_LONG = f"The front matter is over the limit of {_LONGEST:,} characters."

_Field = tuple[str, str, int]  # Key, value, and line among those between the fences.


@dataclass(frozen=True)
class Fault:
    message: str
    line: int = 1
    mended: str = ""  # The line as it should be.


@dataclass(frozen=True)
class FrontMatter:
    """Agents also read front matter that is not YAML, such as `globs: *.ts`, so that has values too."""

    values: dict[str, str]  # A list or a mapping is an empty text.
    lines: dict[str, int]
    faults: tuple[Fault, ...] = ()
    is_yaml: bool = False


def front_matter(text: str) -> str:
    """The front matter with its fences, exactly as written, or nothing."""
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    return text[: closing.end()] if closing else ""


def body_of(text: str) -> str:
    return text[len(front_matter(text)) :]


def has_too_much_front_matter(text: str) -> bool:
    return len(text) > _LONGEST and len(front_matter(text)) > _LONGEST


def read_front_matter(text: str) -> FrontMatter:
    if has_too_much_front_matter(text):
        return FrontMatter({}, {}, (Fault(TOO_LONG),))
    if not (header := front_matter(text)):
        return FrontMatter({}, {}, (Fault("The front matter has no closing “---”."),) if _UNCLOSED.match(text) else ())
    return _read(header)


@lru_cache(maxsize=4096)
def _read(header: str) -> FrontMatter:
    lines = with_lf(header).rstrip("\n").split("\n")[1:-1]
    parsed = _parsed(lines)
    if isinstance(parsed, Fault):
        fields, faults = _one_by_one("\n".join(lines)), [parsed]
    else:
        fields, faults = parsed, _slips(parsed, lines)
    values, numbers = {key: value for key, value, _ in fields}, {key: at + 2 for key, _, at in fields}
    return FrontMatter(values, numbers, tuple(faults), is_yaml=not isinstance(parsed, Fault))


def _parsed(lines: list[str]) -> list[_Field] | Fault:
    import yaml

    last = len(lines) - 1
    try:
        # Composing builds no objects and expands no aliases.
        root = yaml.compose("\n".join(lines), yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        at = min(mark.line if mark else 0, last)
        mended = _quoted(lines[at]) if re.search(r": .*:(?: |$)|: +[@`*%]", lines[at]) else ""
        cause = "the value needs quotes" if mended else getattr(error, "problem", None) or "it is not YAML"
        return Fault(f"Line {at + 2} of the front matter cannot be read: {cause}.", at + 2, mended)
    return [
        (key.value, value.value if isinstance(value, yaml.ScalarNode) else "", min(key.start_mark.line, last))
        for key, value in (root.value if isinstance(root, yaml.MappingNode) else [])
        if isinstance(key, yaml.ScalarNode)
    ]


def _one_by_one(source: str) -> list[_Field]:
    """A field that is not YAML has the rest of its line as its value, and spoils no other."""
    fields = []
    for field in _FIELD.finditer(source):
        parsed = _parsed(field[0].split("\n"))
        value = parsed[0][1] if isinstance(parsed, list) and parsed else field[2].strip().strip("\"'")
        fields.append((field[1], value, source.count("\n", 0, field.start())))
    return fields


def _slips(fields: list[_Field], lines: list[str]) -> list[Fault]:
    """What is valid YAML, and is not what its writer meant."""
    seen, faults = set(), []
    for key, _, at in fields:
        if key in seen:
            faults.append(Fault(f"Line {at + 2} of the front matter repeats “{key}”.", at + 2))
        seen.add(key)
        # "# note" is a comment that someone meant; "#12" is not.
        if re.search(r" #\w", lines[at]) and (mended := _quoted(lines[at])):
            message = f"Line {at + 2} of the front matter is cut off at “#”, which starts a comment."
            faults.append(Fault(message, at + 2, mended))
    return faults


def _quoted(line: str) -> str:
    match = _UNQUOTED.fullmatch(line)
    return f"{match[1]}'" + match[2].replace("'", "''") + "'" if match else ""
