"""Faults in a document's YAML front matter, and in what a skill must declare there."""

import re
from dataclasses import dataclass

from studio.knowledge.markdown_spans import front_matter

_PLAIN_LINE = re.compile(r"([\w-]+): +(\w[^:#\r\n]*?) *")
_UNQUOTED = re.compile(r"([\w-]+:[ \t]+)([^\s\"'|>\[{].*?)[ \t]*")
_SKILL_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_UNCLOSED = re.compile(r"---[ \t]*\r?\n(?:name|description|title):")
_LONGEST_NAME, _LONGEST_DESCRIPTION = 64, 1024


@dataclass(frozen=True)
class Fault:
    message: str
    line: int = 1
    mended: str = ""  # The line as it should be.


@dataclass(frozen=True)
class FrontMatter:
    values: dict[str, str] | None  # None when it is absent or does not parse.
    lines: dict[str, int]
    faults: tuple[Fault, ...] = ()


def read_front_matter(text: str) -> FrontMatter:
    header = front_matter(text)
    if not header:
        unclosed = (Fault("The front matter has no closing “---”."),) if _UNCLOSED.match(text) else ()
        return FrontMatter(None, {}, unclosed)
    lines = header.replace("\r\n", "\n").rstrip("\n").split("\n")[1:-1]
    plain = [_PLAIN_LINE.fullmatch(line) for line in lines]
    if all(plain):  # Most are this simple, and YAML is slow to load.
        return _checked([(match[1], match[2], at) for at, match in enumerate(plain) if match], lines)
    return _parsed(lines)


def skill_faults(header: FrontMatter, folder_name: str) -> list[Fault]:
    if header.values is None:
        return [] if header.faults else [Fault("A skill needs front matter with a name and a description.")]
    name, description = header.values.get("name", ""), header.values.get("description", "")
    faults = [Fault(f"The skill has no {key}.") for key in ("name", "description") if not header.values.get(key)]
    mended = f"name: {folder_name}" if _is_skill_name(folder_name) else ""
    if name and not _is_skill_name(name):
        rule = f"at most {_LONGEST_NAME} lowercase letters, digits and single inner hyphens"
        faults.append(Fault(f"A skill's name must be {rule}.", header.lines["name"], mended))
    elif name and folder_name and name != folder_name:
        faults.append(
            Fault(f"The skill is named “{name}” but its folder “{folder_name}”.", header.lines["name"], mended)
        )
    if len(description) > _LONGEST_DESCRIPTION:
        message = f"The description has {len(description):,} characters; the limit is {_LONGEST_DESCRIPTION:,}."
        faults.append(Fault(message, header.lines["description"]))
    return faults


def _is_skill_name(name: str) -> bool:
    return len(name) <= _LONGEST_NAME and _SKILL_NAME.fullmatch(name) is not None


def _parsed(lines: list[str]) -> FrontMatter:
    import yaml

    try:
        # Composing builds no objects and expands no aliases.
        root = yaml.compose("\n".join(lines), yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        at = min(mark.line if mark else 0, len(lines) - 1)
        mended = _quoted(lines[at]) if re.search(r": .*:(?: |$)|: +[@`*%]", lines[at]) else ""
        cause = "the value needs quotes" if mended else getattr(error, "problem", None) or "it is not YAML"
        return FrontMatter(
            None, {}, (Fault(f"Line {at + 2} of the front matter cannot be read: {cause}.", at + 2, mended),)
        )
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    return _checked(
        [
            (
                key.value,
                value.value if isinstance(value, yaml.ScalarNode) else "",
                min(key.start_mark.line, len(lines) - 1),
            )
            for key, value in pairs
            if isinstance(key, yaml.ScalarNode)
        ],
        lines,
    )


def _checked(fields: list[tuple[str, str, int]], lines: list[str]) -> FrontMatter:
    values: dict[str, str] = {}
    numbers: dict[str, int] = {}
    faults = []
    for key, value, at in fields:
        if key in values:
            faults.append(Fault(f"Line {at + 2} of the front matter repeats “{key}”.", at + 2))
        # "# note" is a comment that someone meant; "#12" is not.
        if re.search(r" #\w", lines[at]) and (mended := _quoted(lines[at])):
            message = f"Line {at + 2} of the front matter is cut off at “#”, which starts a comment."
            faults.append(Fault(message, at + 2, mended))
        values[key], numbers[key] = value, at + 2
    return FrontMatter(values, numbers, tuple(faults))


def _quoted(line: str) -> str:
    match = _UNQUOTED.fullmatch(line)
    return f"{match[1]}'" + match[2].replace("'", "''") + "'" if match else ""
