"""Gives a new lesson the form that its Markdown file uses, and keeps it from spilling into its neighbours."""

import json
import re
import textwrap

from studio.knowledge.document import Document
from studio.knowledge.entry import Split
from studio.knowledge.lesson import PREFIXES
from studio.knowledge.markdown_spans import BULLET, HEADING, headings, is_spacing, title_of
from studio.text.encoding import folded, with_lf

_TITLE_WIDTH = 70
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|(?<=[。！？])")
_NOT_TEXT_IN_YAML = ("null", "true", "false", "yes", "no", "on", "off")


def fit(document: Document, text: str, group: str) -> tuple[str, str, Split]:
    """The text, group and split with which `text` can join the document."""
    text, group = trimmed(text), title_of(group).strip() if HEADING.match(group) else group.strip()
    split, lines = document.split, text.split("\n")
    if not text or split == "whole":
        return text, "", split
    if split == "h2" and not document.entries and BULLET.match(lines[0]) and not _keeps_sections(document):
        split = "list"
    if split == "h2":
        # Text without a heading, aimed at a section, joins that section.
        if not HEADING.match(lines[0]) and any(entry.title == group for entry in document.entries):
            return text, group, split
        return as_section(text, 2), "", split
    group = _known_group(document, group)
    return (as_section(text, 3) if split == "h3" else _as_bullet(document, text, group)), group, split


def trimmed(text: str) -> str:
    """Without the blank lines and rules at either end, which belong between entries."""
    lines = with_lf(text).split("\n")
    said = [at for at, line in enumerate(lines) if not is_spacing(line)]
    return "\n".join(lines[said[0] : said[-1] + 1]) if said else ""


def spills(text: str) -> bool:
    """Whether an unclosed fence or comment in `text` would swallow what follows it."""
    probed = headings(f"{text}\n\n# end")
    return not probed or probed[-1].line != text.count("\n") + 2


def named_front_matter(name: str, description: str, other_lines: str = "") -> str:
    """For a skill or a definition. `name` is a slug."""
    # A JSON string is also a YAML one. Quotes keep 2024 or null a text, and a colon or a # from being syntax.
    spelled = name if name[0].isalpha() and name not in _NOT_TEXT_IN_YAML else json.dumps(name)
    return f"---\nname: {spelled}\ndescription: {json.dumps(description, ensure_ascii=False)}\n{other_lines}---\n"


def slug_of(text: str, joiner: str = "-", longest: int | None = 60) -> str:
    """Its words as a file name."""
    return joiner.join(re.findall(r"[^\W_]+", text.lower()))[:longest].rstrip(joiner)


def short_title(text: str) -> str:
    sentence = _SENTENCE_END.split(title_of(text).strip())[0].rstrip(".。")
    shortened = textwrap.shorten(sentence, _TITLE_WIDTH, placeholder="…")
    return shortened if shortened != "…" else sentence[:_TITLE_WIDTH] + "…"


def _keeps_sections(document: Document) -> bool:
    return document.path.lower().endswith(tuple(f"/{name}" for name in PREFIXES))


def _known_group(document: Document, group: str) -> str:
    if not group:
        ungrouped = not document.entries or any(not entry.group for entry in document.entries)
        return "" if ungrouped else document.entries[-1].group
    names = {folded(known.name): known.name for known in document.groups}
    titles = [folded(heading.title) for heading in headings(document.text)[:1] if heading.level == 1]
    return names.get(folded(group), "" if folded(group) in titles else group)


def as_section(text: str, level: int) -> str:
    found = headings(text)
    if not found or found[0].line:
        body = text[bullet.end() :] if (bullet := BULLET.match(text)) and "\n" not in text else text
        return f"{'#' * level} {short_title(text)}\n\n{body}"
    lines = text.split("\n")
    for heading in found if found[0].level != level else []:
        lines[heading.line] = f"{'#' * min(6, max(1, heading.level + level - found[0].level))} {heading.title}"
    return "\n".join(lines)


def _as_bullet(document: Document, text: str, group: str) -> str:
    first, _, rest = text.partition("\n")
    if BULLET.match(first):
        return text
    siblings = [entry for entry in document.entries if entry.group == group] or document.entries
    habit = BULLET.match(siblings[-1].text.partition("\n")[0]) if siblings else None
    marker = habit[1] if habit else "-"
    if marker[0].isdigit():
        marker = f"{int(marker[:-1]) + 1 if siblings[-1].group == group else 1}{marker[-1]}"
    if HEADING.match(first):
        first = f"**{title_of(first)}**"
    return f"{marker} {first}\n{textwrap.indent(rest, ' ' * (len(marker) + 1))}".rstrip("\n")
