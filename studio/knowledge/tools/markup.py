"""What tools read in a rule besides its words: lists of file patterns, and the parts that they leave out."""

import re
from collections.abc import Sequence
from functools import lru_cache

from studio.knowledge.lesson import blank_code
from studio.text.encoding import with_lf
from studio.text.front_matter import front_matter, has_too_much_front_matter

_BLOCK_COMMENT = re.compile(r"^ {0,3}<!--.*?(?:-->[ \t]*(?:\r?\n)?|\Z)", re.M | re.S)
_PATTERN = re.compile(r"(?:\{[^{}\n]*\}|[^,\n])+")
_BRACES = re.compile(r"\{([^{}]*)\}")
_MOST_PATTERNS, _LONGEST_PATTERN = 1000, 1000


def unsent_spans(text: str) -> list[tuple[int, int]]:
    """The front matter, and the HTML comments that start a line outside code."""
    header = len(front_matter(text))
    comments = _BLOCK_COMMENT.finditer(blank_code(text), header) if "<!--" in text else ()
    return [(0, header), *(comment.span() for comment in comments if "-->" in comment[0])]


def without(text: str, spans: Sequence[tuple[int, int]]) -> str:
    starts, ends = [0, *(end for _, end in spans)], [*(start for start, _ in spans), len(text)]
    return "".join(text[start:end] for start, end in zip(starts, ends, strict=True))


def patterns_in(text: str, key: str) -> list[str]:
    """A front matter field as a list or with commas. It need not be YAML, as `globs: *.ts` is not."""
    if has_too_much_front_matter(text):
        return []
    header = with_lf(front_matter(text)).rstrip("\n").rpartition("\n")[0]
    field = re.search(rf"^{key}[ \t]*:(.*(?:\n(?:[ \t-].*)?$)*)", header, re.M)
    value = re.sub(r"(?m)(?:^|\s)#.*|^\s*- ", "", field[1]).strip() if field else ""
    value = value[1:-1] if value.startswith("[") and value.endswith("]") else value
    return [pattern for item in _PATTERN.findall(value) if (pattern := item.strip(" \t\"'")) not in ("", "null")]


@lru_cache(maxsize=1024)
def matches(patterns: tuple[str, ...], path: str) -> bool:
    """As in a .gitignore, with `{a,b}` for either. A pattern that makes no sense matches nothing."""
    from pathspec import GitIgnoreSpec

    spelled: list[str] = []
    waiting = [pattern for pattern in reversed(patterns) if len(pattern) <= _LONGEST_PATTERN]
    while waiting and len(spelled) < _MOST_PATTERNS:
        pattern = waiting.pop()
        if braces := _BRACES.search(pattern):
            waiting += [pattern[: braces.start()] + each + pattern[braces.end() :] for each in braces[1].split(",")]
        else:
            spelled.append(pattern)
    try:
        return GitIgnoreSpec.from_lines(spelled).match_file(path)
    except (ValueError, re.error):
        return False
