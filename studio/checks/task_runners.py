"""The commands that a project defines for itself: package scripts, make targets and the like."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from studio.knowledge.lesson import blank_code
from studio.text.encoding import with_lf

_NAME = r"(?P<name>\w(?:[\w:./-]*\w)?)(?![\w:./-]*[\w*<{])"
_OPTIONS = r"(?>(?:--filter|--prefix|--cwd|--dir|-[CFf]) \S+ +|-[\w=-]+ +|\w+=\S+ +)*"
_TARGET = re.compile(r"^@?(?P<names>\w[^:=#\n]*?)(?: [^:\n]*=[^:\n]*)?:(?!:?=).*(?P<recipe>(?:\n[ \t].*)*)", re.M)


@dataclass(frozen=True)
class TaskRunner:
    noun: str
    files: tuple[str, ...]  # The names, in lower case, of the files that define its commands.
    call: re.Pattern[str]
    read: Callable[[str], dict[str, str]]  # What each command runs.

    def defined_in(self, text: str) -> dict[str, str] | None:
        """None for a file that cannot be read, which says nothing about what is gone."""
        try:
            return self.read(with_lf(text)) if text else {}
        except (ValueError, RecursionError):
            return None


def calls_in(text: str) -> Iterator[tuple[TaskRunner, re.Match[str]]]:
    """Outside backticks, "make" and "just" are ordinary words, so there only a call with "run" counts."""
    for runner in RUNNERS if any(program in text for program in _PROGRAMS) else ():
        for call in runner.call.finditer(text):
            if " run" in call[0] or blank_code(text)[call.start()] == " ":
                yield runner, call


def _table(parse: Callable[[str], Any], *places: str) -> Callable[[str], dict[str, str]]:
    def read(text: str) -> dict[str, str]:
        found: dict[str, str] = {}
        whole = parse(text)
        for place in places:
            table = whole
            for key in place.split("."):
                table = table.get(key) if isinstance(table, dict) else None
            found |= {str(name): str(body) for name, body in table.items()} if isinstance(table, dict) else {}
        return found

    return read


def _yaml(text: str) -> dict[str, dict[str, str]]:
    """Only the keys under `tasks`, which is all that is needed of a Taskfile."""
    tasks = re.search(r"^tasks:\s*?\n((?:[ \t#].*\n?|\n)*)", text, re.M)
    indent = re.search(r"^ +(?=[\w\"'])", tasks[1], re.M) if tasks else None
    if not (tasks and indent):
        return {}
    task = rf"^{indent[0]}[\"']?([\w:.-]+)[\"']?:(?=\s)(.*(?:\n{indent[0]} .*)*)"
    return {"tasks": dict(re.findall(task, tasks[1], re.M))}


def _targets(text: str) -> dict[str, str]:
    return {name: rule["recipe"] for rule in _TARGET.finditer(text) for name in rule["names"].split()}


def _call(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w./-])(?:{words}) +{_OPTIONS}{_NAME}")


_PYTHON_TABLES = ("project.scripts", "tool.poetry.scripts", "tool.pdm.scripts", "tool.poe.tasks")
RUNNERS = (
    TaskRunner(
        "script",
        ("package.json",),
        # Without "run", a word that the package manager knows itself is not a script.
        _call(
            rf"(?:npm|pnpm|yarn|bun|turbo) +{_OPTIONS}run(?:-script)?|npm(?= +(?:test|start)\b)"
            r"|bun(?! +(?:test|build)\b)"
            r"|(?:pnpm|yarn)(?! +(?:install|add|update|upgrade|publish|pack|audit|version|link|exec|deploy)\b)"
        ),
        _table(json.loads, "scripts"),
    ),
    TaskRunner("target", ("makefile", "gnumakefile"), _call("make"), _targets),
    TaskRunner("recipe", ("justfile", ".justfile"), _call("just"), _targets),
    TaskRunner("task", ("taskfile.yml", "taskfile.yaml"), _call("task"), _table(_yaml, "tasks")),
    TaskRunner("task", ("deno.json",), _call("deno task"), _table(json.loads, "tasks")),
    TaskRunner("task", ("mise.toml", ".mise.toml"), _call("mise run"), _table(tomllib.loads, "tasks")),
    TaskRunner("script", ("composer.json",), _call("composer(?: run(?:-script)?)?"), _table(json.loads, "scripts")),
    TaskRunner(
        "script", ("pyproject.toml",), _call("(?:uv|poetry|pdm) run|poe"), _table(tomllib.loads, *_PYTHON_TABLES)
    ),
)
_PROGRAMS = ("npm ", "yarn ", "bun ", " run", "make ", "just ", "task ", "composer ", "poe ")
