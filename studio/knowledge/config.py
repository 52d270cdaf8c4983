"""The optional .studio/config.toml of a workspace."""

import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from studio.knowledge.entry import Split
from studio.storage import format_problem
from studio.text.encoding import decode, pasting_slip

CONFIG_PATH = ".studio/config.toml"
_SPLITS: dict[str, Split] = {"whole": "whole", "h2": "h2", "h3": "h3", "list": "list"}
_BUDGETS = ("lines", "file_tokens", "prompt_tokens")
_KEYS = ("format", "include", "exclude", "loaded", "budgets", "split", "principles", "subject")


@dataclass(frozen=True)
class Config:
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    loaded: tuple[str, ...] = ()  # Experience fields that this team's harness loads beyond the usual ones.
    lines: int = 100
    file_tokens: int = 2500
    prompt_tokens: int = 12000
    split: dict[str, Split] = field(default_factory=dict)
    principles: dict[str, tuple[str, ...]] = field(default_factory=dict)
    subject: str = ""  # The first line of a commit, with {subject} where the studio's own words go.
    problem: str = ""  # Why the file was not used.

    def split_of(self, path: str) -> Split | None:
        return next((split for pattern, split in self.split.items() if covers((pattern,), path)), None)


def covers(patterns: tuple[str, ...], path: str) -> bool:
    """Whether a pattern names the path or a folder above it."""
    return any(
        path == p or path.startswith(p + "/") or fnmatchcase(path, p) or fnmatchcase(path, p + "/*") for p in patterns
    )


def read_config(data: bytes | None) -> Config:
    """A file that cannot be used gives the defaults, with the cause in `problem`."""
    if data is None:
        return Config()
    try:
        return _from_table(_lowered(_loaded(decode(data)[0]), _KEYS, ""))
    except (ValueError, RecursionError) as error:
        return Config(problem=f"{CONFIG_PATH} was not used: {error}.")


def _loaded(text: str) -> dict[str, Any]:
    import tomllib  # Most workspaces have no config, and every start would pay for it.

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+), column (\d+)", str(error))
        rest = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :] if place else ""
        if place and (cause := pasting_slip(rest)):
            raise ValueError(f"{cause} (line {place[1]})") from None
        raise


def _from_table(table: dict[str, Any]) -> Config:
    budgets = _lowered(_table(table, "budgets"), _BUDGETS, "budgets.")
    budgets |= {name: int(v) for name, v in budgets.items() if isinstance(v, str) and v.strip().isdecimal()}
    for name, value in budgets.items():
        if isinstance(value, bool) or not isinstance(value, int) or value < 1:
            raise ValueError(f"budgets.{name} must be a whole number above zero, not {value!r}")
    splits = {}
    for pattern, value in _table(table, "split").items():
        if str(value).lower() not in _SPLITS:
            raise ValueError(f"the split of “{pattern}” must be one of {', '.join(_SPLITS)}")
        splits[_pattern(pattern)] = _SPLITS[str(value).lower()]
    subject = table.get("subject", "")
    if not isinstance(subject, str) or (subject and ("{subject}" not in subject or not subject.isprintable())):
        raise ValueError('subject must be one line with {subject} in it, such as "docs: {subject}"')
    return Config(
        subject=subject,
        include=tuple(map(_pattern, _texts("include", table.get("include", [])))),
        exclude=tuple(map(_pattern, _texts("exclude", table.get("exclude", [])))),
        loaded=_texts("loaded", table.get("loaded", [])),
        split=splits,
        principles={name.lower(): _texts(name, words) for name, words in _table(table, "principles").items()},
        **budgets,
    )


def _lowered(table: dict[str, Any], known: tuple[str, ...], prefix: str) -> dict[str, Any]:
    table = {key.lower(): value for key, value in table.items()}
    if problem := format_problem(table.get("format")):
        raise ValueError(f"it {problem}")
    if unknown := [key for key in table if key not in known]:
        raise ValueError(f"“{prefix}{unknown[0]}” is not a setting; the settings there are {', '.join(known)}")
    return table


def _table(table: dict[str, Any], name: str) -> dict[str, Any]:
    value = table.get(name, {})
    if not isinstance(value, dict):
        raise ValueError(f"{name} must be a table, written [{name}]")
    return value


def _texts(name: str, value: object) -> tuple[str, ...]:
    values = [value] if isinstance(value, str) else value
    if not isinstance(values, list) or not all(isinstance(item, str) for item in values):
        raise ValueError(f"{name} must be a list of texts")
    return tuple(values)


def _pattern(text: str) -> str:
    return text.replace("\\", "/").removeprefix("./").strip("/")
