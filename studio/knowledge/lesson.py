"""The parts of a lesson written as a Markdown section: heading, dates, related files and body."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache

from studio.text.times import read_date

PREFIXES = {"patterns.md": "Pattern", "gotchas.md": "Gotcha", "integration.md": "Integration"}

_HEADING = re.compile(
    r" {0,3}#{1,6}[ \t]+(?:(?P<prefix>[^\W\d_][\w-]{1,19}):[ \t]+)?"
    r"(?P<title>(?:[^\n]*(?:[^ \t\r\n#]|(?<![ \t#])#++))?)[ \t\r#]*(?:\n|\Z)"
)
_FIELD_LINE = re.compile(
    r"(?:[ \t]*\r?\n)*(?:[-*] )?(?:\*\*|__)?(?P<label>added|updated|last updated|related files?)"
    r"(?::\*\*|\*\*:|:__|__:|:)[ \t]*(?P<value>(?:[^\n]*[^ \t\r\n])?)[ \t\r]*(?:\n|\Z)",
    re.I,
)
_OTHER_FIELD_LINE = re.compile(r"\*\*[^*\n]{1,30}(?::\*\*|\*\*:)[^\n]*\n")
_LISTED_FILES = re.compile(r"(?:[ \t]*[-*] [^\n]*(?:\n|\Z))+")
_UPDATED = re.compile(r"(?:\*\*)?updated(?::\*\*|\*\*:|:)?[ \t]*", re.I)
_DATE_END = re.compile(r"[ \t]*(?:[|;]|(?<!\$)\(|,? ?\*\*|,? updated|[-–—] |\)(?<!\$\(date\))|$)", re.I)
_CODE = re.compile(
    r"^[ \t]*+(`{3,}+|~{3,}+)[^`\n]*+\n.*?(?:^[ \t]*\1[`~]*[ \t\r]*$|\Z)|(?<!`)(`++)[^`\n]++\2", re.M | re.S
)
_MENTION = re.compile(r"\[[^\[\]\n]*+\]\(([^()\s]++)\)|`([^`\n]+)`|((?:\{[^{}\s]*\}|[^\s,;()`])+)")
_POSITION = re.compile(r"(?::|#| \().*", re.S)
_FILE_NAME = re.compile(r"[^/]*\.[A-Za-z][A-Za-z0-9]{0,9}|Dockerfile|Makefile|Justfile|Gemfile|LICENSE")
_MAX_ALTERNATIVES = 64
_LONGEST_RELATED = 10_000


@dataclass(frozen=True)
class Lesson:
    """Each part as written. A part that is absent is empty."""

    prefix: str = ""
    title: str = ""
    added: str = ""
    updated: str = ""
    related: str = ""
    body: str = ""

    @property
    def added_on(self) -> date | None:
        return read_date(self.added)

    @property
    def updated_on(self) -> date | None:
        return read_date(self.updated)

    @property
    def paths(self) -> tuple[str, ...]:
        """The related files, folders and globs, without line numbers or remarks, and with braces expanded."""
        mentions = mentioned_paths(self.related)
        return tuple(dict.fromkeys(path for mention in mentions for path in expand_braces(mention)))


@dataclass(frozen=True)
class _Places:
    """Where each part stands in the text, and the lines that hold the fields."""

    parts: dict[str, tuple[int, int]]
    lines: dict[str, tuple[int, int]]
    heading_end: int


def read_lesson(text: str) -> Lesson:
    """Any text can be read: without a heading or fields it is all body."""
    return Lesson(**{name: text[start:end] for name, (start, end) in _locate(text).parts.items()})


def rewrite_lesson(text: str, lesson: Lesson) -> str:
    """`text` with the parts of `lesson` that differ from it. Every other character stays."""
    newline = "\r\n" if "\r\n" in text else "\n"
    old = read_lesson(text)
    for name in ("body", "related", "added", "updated", "title", "prefix"):
        value = getattr(lesson, name).replace("\r\n", "\n")
        if value == getattr(old, name).replace("\r\n", "\n"):
            continue
        keeps_lines = name == "body" or (name == "related" and bool(_LISTED_FILES.fullmatch(value)))
        value = value.strip("\n").replace("\n", newline) if keeps_lines else " ".join(value.split())
        text = _with_part(text, name, value, newline)
    return text


def shape_lesson(lesson: Lesson) -> str:
    """A new entry in the usual form, without a final newline."""
    heading = " ".join(lesson.title.split())
    if lesson.prefix and not heading.casefold().startswith(f"{lesson.prefix.casefold()}:"):
        heading = f"{lesson.prefix}: {heading}"
    start = f"## {heading}"
    written = read_lesson(start)
    return rewrite_lesson(start, replace(lesson, prefix=written.prefix, title=written.title))


def without_related(text: str, path: str) -> str:
    """`text` without one of its related files, and without the line when that was the last."""
    lesson = read_lesson(text)
    spelled = rf"(?:`{re.escape(path)}(?::[^`]*)?`|(?<![^\s,]){re.escape(path)}(?![^\s,]))(?: \((?:[^()]|\(\))*\))?"
    related = re.sub(rf"(?m)^[ \t]*[-*] {spelled}\s*|{spelled}(?:, *|$)|, *{spelled}", "", lesson.related)
    return text if related == lesson.related else rewrite_lesson(text, replace(lesson, related=related.rstrip(", \n")))


def format_related(paths: Iterable[str]) -> str:
    return ", ".join(f"`{path}`" for path in paths)


@lru_cache(maxsize=4096)
def mentioned_paths(related: str) -> tuple[str, ...]:
    """The paths on a Related files line, each as it is spelled there, less any `:12-40` or `:name()`."""
    found = []
    for match in _MENTION.finditer(related, 0, _LONGEST_RELATED):
        mention = match[1] or match[2] or match[3].rstrip(".")
        path = _POSITION.sub("", mention).strip()
        if "://" in mention or not path or re.search(r"[<>$=|\"]|\.\.\.|…|\(\)", path):
            continue
        in_remark = related.count("(", 0, match.start()) > related.count(")", 0, match.start())
        named_like_file = bool(_FILE_NAME.fullmatch(path.rpartition("/")[2])) and path not in ("e.g", "i.e")
        if match[3]:
            # In prose a slash proves nothing: "N/A", "and/or".
            is_path = (named_like_file and ("/" in path or not in_remark)) or (len(path) > 1 and path.endswith("/"))
        else:
            is_path = "/" in path or (named_like_file and not in_remark and "::" not in mention)
        if is_path:
            found.append(path)
    return tuple(found)


def nested_related(body: str) -> list[str]:
    """The Related files lines of subsections, which some entries use for a list of their own."""
    if "elated file" not in body:
        return []
    outside_code = blank_code(body).split("\n")
    lines = (line for line, shown in zip(body.split("\n"), outside_code, strict=True) if "elated file" in shown)
    return [field["value"] for line in lines if (field := _FIELD_LINE.match(line))]


def expand_braces(path: str) -> list[str]:
    paths = [path]
    while "{" in path and len(paths) <= _MAX_ALTERNATIVES and (group := re.search(r"\{[^{}]*,[^{}]*\}", paths[0])):
        choices = [choice.strip() for choice in group[0][1:-1].split(",")]
        paths = [path.replace(group[0], choice, 1) for path in paths for choice in choices]
    return paths


def blank_code(text: str) -> str:
    """`text` with fenced and inline code turned to spaces, so that offsets and lines still hold."""
    if "`" not in text and "~~~" not in text:
        return text
    return _CODE.sub(lambda code: "\n".join(" " * len(line) for line in code[0].split("\n")), text)


def code_spans(text: str) -> Iterator[str]:
    """What is quoted in backticks, outside fences."""
    return (code[0].strip("`").strip() for code in _CODE.finditer(text) if code[2])


def _locate(text: str) -> _Places:
    text = text.replace("\xa0", " ")
    parts: dict[str, tuple[int, int]] = {}
    lines: dict[str, tuple[int, int]] = {}
    position = 0
    if heading := _HEADING.match(text):
        parts["title"], position = heading.span("title"), heading.end()
        if heading["prefix"]:
            parts["prefix"] = heading.span("prefix")
    heading_end = position
    while line := _next_field(text, position, bool(lines)):
        label = line["label"].lower()
        name = "added" if label == "added" else "updated" if "updated" in label else "related"
        if name in parts:
            break
        start, end = line.span("value")
        position = line.end()
        if name != "related":
            parts[name] = _date_place(text, start, end)
            if name == "added" and (updated := _UPDATED.search(text, start, end)):
                parts["updated"] = _date_place(text, updated.end(), end)
        elif start == end and (listed := _LISTED_FILES.match(text, position)):
            parts[name], position = (position, position + len(listed[0].rstrip())), listed.end()
        else:
            parts[name] = (start, end)
        lines[name] = (text.rfind("\n", 0, line.start("label")) + 1, position)
    rest = text[position:]
    if rest.strip():
        start = position + rest.rfind("\n", 0, len(rest) - len(rest.lstrip())) + 1
        parts["body"] = (start, position + len(rest.rstrip()))
    return _Places(parts, lines, heading_end)


def _next_field(text: str, position: int, among_fields: bool) -> re.Match[str] | None:
    """The next known field, looking past others such as `**Status**:` that stand between the known ones."""
    while not (line := _FIELD_LINE.match(text, position)):
        other = _OTHER_FIELD_LINE.match(text, position) if among_fields else None
        if not other:
            return None
        position = other.end()
    return line


def _date_place(text: str, start: int, end: int) -> tuple[int, int]:
    stop = _DATE_END.search(text, start, end) if text[start:end].strip("0123456789-") else None
    return start, stop.start() if stop else end


def _with_part(text: str, name: str, value: str, newline: str) -> str:
    places = _locate(text)
    if name not in places.parts:
        return _with_new_part(text, places, name, value, newline) if value else text
    start, end = places.parts[name]
    if value or name == "title":
        return text[:start] + value + text[end:]
    if name == "prefix":
        return text[:start] + text[places.parts["title"][0] :]
    if name == "body":
        return text[:start].rstrip() + text[end:]
    if name == "updated" and name not in places.lines:
        before = re.sub(rf"(?i)[ ,|;(]*{_UPDATED.pattern}\Z", "", text[:start])
        bracketed = "(" in text[len(before) : start]
        return before + text[end:].removeprefix(")" if bracketed else "")
    start, end = places.lines[name]
    return text[:start] + text[end:] if text[:end].endswith("\n") else text[:start].rstrip()


def _with_new_part(text: str, places: _Places, name: str, value: str, newline: str) -> str:
    if name == "title":
        return f"## {value}{newline}{text}"
    if name == "prefix":
        at = places.parts["title"][0] if "title" in places.parts else None
        return text if at is None else f"{text[:at]}{value}: {text[at:]}"
    if name == "body":
        head = text.rstrip()
        return f"{head}{newline * 2 if head else ''}{value}{text[len(head) :]}"
    if name == "updated" and "added" in places.parts:
        at = places.parts["added"][1]
        return f"{text[:at]} | **Updated**: {value}{text[at:]}"
    label = "Related files" if name == "related" else name.capitalize()
    at = max([places.heading_end, *(end for _, end in places.lines.values() if name == "related")])
    line = f"**{label}**: {value}"
    if at and not text[:at].endswith("\n"):
        return f"{text}{newline}{line}"
    touches_body = at == places.parts.get("body", (None,))[0]
    return f"{text[:at]}{line}{newline * (2 if touches_body else 1)}{text[at:]}"
