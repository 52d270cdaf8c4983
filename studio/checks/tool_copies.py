"""Files that are kept once for each coding tool, such as CLAUDE.md and AGENTS.md, and how far they agree."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from studio.text.front_matter import front_matter
from studio.workspace import Snapshot

_INSTRUCTIONS = re.compile(
    r"((?:.*/)??)(?:(?:\.claude/)?CLAUDE\.md|AGENTS?\.md|GEMINI\.md|\.github/copilot-instructions\.md|\.\w+rules)"
)
_IN_TOOL_FOLDER = re.compile(r"((?:.*/)??)\.[\w-]+/[\w-]+/(.+?)(?:\.instructions|\.agent|\.prompt)?\.mdc?")
_TOOL = re.compile(r"\b(?:claude(?: code|\.ai/code)?|codex|gemini(?: cli)?|copilot|cursor|windsurf|agents)\b", re.I)
_FEWEST_SHARED = 3  # Lines.


@dataclass(frozen=True)
class Copies:
    """Each has the lines that the other lacks, by number."""

    first: str
    second: str
    only_first: dict[int, str]
    only_second: dict[int, str]


def role_of(path: str) -> tuple[str, str] | None:
    """The same for two files that do one job for different tools."""
    if found := _INSTRUCTIONS.fullmatch(path):
        return found[1], ""
    return (found[1], found[2]) if (found := _IN_TOOL_FOLDER.fullmatch(path)) else None


def copies_in(snapshot: Snapshot) -> Iterator[Copies]:
    """Those of one role, of which the shorter has at least half of its lines in the other."""
    by_role = defaultdict(list)
    for path, (_, info) in snapshot.catalogue.documents.items():
        if (role := role_of(path)) and info.access != "log" and not snapshot.is_link(path):
            by_role[role].append(path)
    for paths in (paths for paths in by_role.values() if len(paths) > 1):
        lines = {path: _lines(snapshot.document(path).text) for path in paths}
        for first, second in combinations(sorted(paths), 2):
            one, other = lines[first], lines[second]
            if len(one.keys() & other.keys()) >= max(_FEWEST_SHARED, min(len(one), len(other)) / 2):
                only_first = dict(line for key, line in one.items() if key not in other)
                yield Copies(first, second, only_first, dict(line for key, line in other.items() if key not in one))


def _lines(text: str) -> dict[str, tuple[int, str]]:
    """Front matter, headings, comments, punctuation and the tool's own name differ without harm."""
    skipped = front_matter(text).count("\n")
    return {
        " ".join(words): (number, line.strip())
        for number, line in enumerate(text.split("\n")[skipped:], start=skipped + 1)
        if not line.startswith(("#", "<!--")) and (words := re.findall(r"\w+", _TOOL.sub("", line).casefold()))
    }
