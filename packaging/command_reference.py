"""Writes docs/command-reference.md from the program's own parser: python packaging/command_reference.py"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

from studio.cli import build_parser, command_names

PAGE = Path(__file__).resolve().parent.parent / "docs" / "command-reference.md"
_OPENING = """# Command reference

Every command also takes `-C FOLDER`, `--json` and `--verbose`. [Commands](commands.md) has the exit codes and the JSON.
`python packaging/command_reference.py` writes this page from the program's parser."""
_COMMON = ("-h", "-C", "--json")


def page() -> str:
    return "\n\n".join([_OPENING, *_sections(build_parser(command_names()), "")]) + "\n"


def _sections(parser: argparse.ArgumentParser, name: str) -> Iterator[str]:
    arguments = [
        each for each in parser._actions if each.help != argparse.SUPPRESS and not {*each.option_strings} & {*_COMMON}
    ]
    nested = [each for each in arguments if isinstance(each, argparse._SubParsersAction)]
    if name:
        yield f"## `{name}`"
        yield from filter(None, [parser.description])
        if rows := [f"| `{_spelled(each)}` | {_explained(each)} |" for each in arguments if each not in nested]:
            yield "\n".join(["| Argument | Meaning |", "|---|---|", *rows])
    for group in nested:
        summaries = {each.dest: each.help for each in group._choices_actions}
        for word, inner in group.choices.items():
            inner.description = inner.description or _sentence(summaries.get(word) or "")
            yield from _sections(inner, f"{name} {word}".strip())


def _spelled(argument: argparse.Action) -> str:
    value = argument.metavar or ("\\|".join(map(str, argument.choices)) if argument.choices else argument.dest.upper())
    return " ".join([*argument.option_strings[-1:], *([] if argument.nargs == 0 else [str(value)])])


def _explained(argument: argparse.Action) -> str:
    text = (argument.help or "") % {"default": argument.default}
    return re.sub(r"[|*<]", r"\\\g<0>", text)


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].rstrip('.')}." if text else ""


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
