"""What an entry's text points at, anywhere in it: files, code names, imports and other notes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote

from studio.knowledge.lesson import Lesson, blank_code, expand_braces, mentioned_paths, nested_related, read_lesson

MentionKind = Literal["path", "file", "name", "import", "note"]

# A run of path characters, with the braces of a glob and the brackets of a route: app/(shop)/[id]/page.{ts,tsx}.
_WORD = re.compile(
    r"(?>[\w.@*/+$~%\\-]++|\{[^{}\s]*+\}|(?<=/)\[[\w.\[\]]++|(?<=/)\([\w-]++\)(?=/)|<[\w-]++>(?=[/.])|(?<=/)<[\w-]++>"
    r"|:(?=//))++"
)
_FILE_NAME = re.compile(r"[^/]*[\w*}\]]\.[A-Za-z][A-Za-z0-9]{0,9}|\.[a-z][\w.-]{2,}|Dockerfile|Makefile|Justfile")
_LINE = re.compile(r"(?::|#L)(\d{1,7})")
_LINK = re.compile(r"(?<!\w)!?\[[^\[\]\n]*+\]\(\s*(?:<([^<>\n]+)>|([^()\s]+))(?:\s+\"[^\"\n]*\")?\s*\)")
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |[\w.~/-])*[\w-])")
_IMPORTED = re.compile(r"\.(?:md[xc]?|txt|json|ya?ml|toml)$|^\.\.?/.*\.\w+$|/.*/.*\.\w+$", re.I)
_NOTE = re.compile(r"(?<![\w:/])mem:([\w./-]*\w)|(?<![\w\[])\[\[([\w./ -]+)(?:[|#][^\]\n]*)?\]\]")
NOT_A_FILE = re.compile(r"^(?:[a-z][a-z0-9+.-]+:|//|www\.|~|[a-z]:[/\\])|[<>$]|\{\{|\.\.\.|path/to/|[NX]{3}", re.I)
IDENTIFIER = re.compile(r"[A-Za-z_]\w{5,}", re.A)
_MAY_MENTION = re.compile(r"[/_.A-Z](?:(?<=[/_])|(?<=\.)\w|(?<=[a-z][A-Z])|(?<=[DMJ])\w+file)")
_COMPOUND = re.compile(r"[^_]_[^_]|[a-z][A-Z]")


@dataclass(frozen=True, slots=True)
class Mention:
    """`written` stands at `start` in the text. `target` differs for one choice of a brace group, or for escapes."""

    kind: MentionKind  # A "file" is a name without a folder, and a "note" is `mem:name` or [[name]].
    target: str
    written: str
    start: int
    line: int = 0  # The line of the file that it points at.
    declared: bool = False  # A related file, a link, an import or a note: surely meant as something that exists.

    @property
    def end(self) -> int:
        return self.start + len(self.written)


def mentions_in(text: str, lesson: Lesson | None = None) -> list[Mention]:
    """In the order of the text. A word that only looks like a path, such as "and/or", is among them."""
    declared = [*_related(text, lesson or read_lesson(text)), *_pointers(text)]
    for each in declared:
        text = text[: each.start] + " " * len(each.written) + text[each.end :]
    loose = _loose(text) if _MAY_MENTION.search(text) else ()
    return sorted([*declared, *loose], key=lambda mention: mention.start)


def is_code_name(word: str) -> bool:
    """Shorter or simpler names are ordinary words too often."""
    return bool(IDENTIFIER.fullmatch(word) and _COMPOUND.search(word))


def _file(text: str, written: str, start: int, *, declared: bool = False) -> Iterator[Mention]:
    line = _LINE.match(text, start + len(written))
    for target in expand_braces(unquote(written)):
        yield Mention(
            "path" if "/" in target else "file", target, written, start, int(line[1]) if line else 0, declared
        )


def _related(text: str, lesson: Lesson) -> Iterator[Mention]:
    for line in filter(None, (lesson.related, *nested_related(lesson.body))):
        at = text.find(line, max(0, text.find("elated file")))
        for written in mentioned_paths(line):
            at = max(text.find(written, at), 0)
            yield from _file(text, written, at, declared=True)
            at += len(written)


def _pointers(text: str) -> Iterator[Mention]:
    if "](" not in text and "@" not in text and "[[" not in text and "mem:" not in text:
        return
    prose = blank_code(text)
    for link in _LINK.finditer(prose):
        written = re.split(r"[#?]|:\d", link[1] or link[2])[0]
        # "/login" is a route on a site, and "[x](url)" an example.
        is_file = "." in written.rpartition("/")[2] or ("/" in written and not written.startswith("/"))
        if is_file and not NOT_A_FILE.search(written):
            yield from _file(text, written, link.start(1 if link[1] else 2), declared=True)
    for found in _IMPORT.finditer(prose):
        # Otherwise it is a person, a site or a package: @ada.smith, @example.com, @scope/chart.js.
        if _IMPORTED.search(found[1]) and not NOT_A_FILE.search(found[1]):
            yield Mention("import", found[1].replace("\\ ", " "), found[1], found.start(1), declared=True)
    for found in _NOTE.finditer(text):
        if found[1] or prose[found.start()] == "[":
            name = found[1] or found[2]
            yield Mention("note", name.strip(), name, found.start(1 if found[1] else 2), declared=bool(found[1]))


def _loose(text: str) -> Iterator[Mention]:
    for found in _WORD.finditer(text):
        word = found[0]
        if word.isalpha() and (word.islower() or word.istitle()) and not word.endswith("file"):
            continue
        # Stars around a word are emphasis.
        written = re.sub(r"^\*\*(?=[^/*])|^\*(?=\w.*\*\.?$)|^@(?=[\w.].*\.\w+$)", "", word)
        start = found.start() + len(word) - len(written)
        written = re.sub(r"(?<=\w)\*\*?\.*$" if len(written) < len(word) else r"(?<=\w)\*\*\.*$", "", written)
        written = written.rstrip(".")
        if NOT_A_FILE.search(written):
            continue
        if written.strip("/*.") and ("/" in written or _FILE_NAME.fullmatch(written)):
            yield from _file(text, written, start)
        if "/" not in written:
            for name in IDENTIFIER.finditer(text, start, start + len(written)):
                if _COMPOUND.search(name[0]) and not text.startswith("*", name.end(), start + len(written)):
                    yield Mention("name", name[0], name[0], name.start())
