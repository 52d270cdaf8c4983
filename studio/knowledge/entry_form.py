"""Gives a new lesson the form that its Markdown file uses, and keeps it from spilling into its neighbours."""

import json
import re
import textwrap

from studio.knowledge.document import Document
from studio.knowledge.entry import Entry, EntryKind, Split
from studio.knowledge.lesson import PREFIXES
from studio.knowledge.markdown_spans import BULLET, COLLECTION, HEADING, headings, is_spacing, level_of, title_of
from studio.knowledge.section_spans import UNDER, group_name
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
    if split == "divided":
        return text, "", split
    if split == "sections":
        return *_fit_among_sections(document, text, group), split
    if split == "h2" and not document.entries and BULLET.match(lines[0]) and not _keeps_sections(document):
        split = "list"
    if split == "h2":
        # Text without a heading, aimed at a section, joins that section.
        if not HEADING.match(lines[0]) and any(entry.title == group for entry in document.entries):
            return text, group, split
        return as_section(text, 2), "", split
    group = _known_group(document, group)
    return (as_section(text, 3) if split == "h3" else _as_bullet(document, text, group)), group, split


def kind_of(text: str, split: Split) -> EntryKind:
    """The kind of entry that a fitted text becomes."""
    if split == "sections" and not level_of(text):
        return "bullet" if BULLET.match(text.partition("\n")[0]) else "paragraph"
    return "paragraph" if split == "divided" else "bullet" if split == "list" else "section"


def heading_level(document: Document, group: str) -> int:
    """Of a new lesson's heading in this group, or 0 where lessons have none."""
    if document.split == "sections":
        return level_of(_fit_among_sections(document, "Lesson", group)[0])
    return {"h2": 2, "h3": 3}.get(document.split, 0)


def lesson_groups(document: Document) -> list[str]:
    """The groups of a Markdown file that hold lessons, or whose headings say that they are meant to."""
    filled = [entry.group for entry in document.entries if entry.kind != "paragraph"]
    return list(dict.fromkeys([*filled, *_meant_for_lessons(document)])) or [""]


def siblings_in(document: Document, group: str) -> list[Entry]:
    """The entries that a new lesson for this group stands among."""
    if document.split == "sections":
        group = _fit_among_sections(document, "Lesson", group)[1]
    return [entry for entry in document.entries if entry.group == group] or list(document.entries)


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


def _fit_among_sections(document: Document, text: str, group: str) -> tuple[str, str]:
    has_heading, is_bullet = bool(level_of(text)), bool(BULLET.match(text.partition("\n")[0]))
    group = _named_group(document, group) if group else _usual_group(document, is_bullet)
    home = next((known for known in document.groups if known.name == group), None)
    if group and not home:
        host = next((e for e in document.entries if e.kind == "section" and group_name(e.group, e.text) == group), None)
        if host:  # Text without a heading, aimed at a section, joins that section.
            return (as_section(text, level_of(host.text)), host.group) if has_heading else (text, group)
    last = {entry.kind: entry for entry in document.entries if entry.group == group}
    if "bullet" in last and not (has_heading and "section" in last):
        return _as_bullet(document, text, group), group
    if "section" in last:
        return as_section(text, level_of(last["section"].text)), group
    if has_heading or (not document.entries and not group and (not is_bullet or _keeps_sections(document))):
        return as_section(text, min(home.level + 1 if home else 3 if group else 2, 6)), group
    return (text if "paragraph" in last else _as_bullet(document, text, group)), group


def _named_group(document: Document, name: str) -> str:
    """A subheading may be named without those above it."""
    sections = [group_name(entry.group, entry.text) for entry in document.entries if entry.kind == "section"]
    names = [*(known.name for known in document.groups), *sections]
    if name in names:
        return name
    fitting = [known for known in names if folded(known) == folded(name)]
    fitting += [known for known in names if folded(known.rpartition(UNDER)[2]) == folded(name)]
    return fitting[0] if fitting else _known_group(document, name)


def _usual_group(document: Document, for_a_bullet: bool) -> str:
    """The paragraphs under a file's title introduce it, so a lesson joins them only if there is nothing else."""
    lessons = [entry for entry in document.entries if entry.group or entry.kind != "paragraph"]
    lessons = [entry for entry in lessons if entry.kind == "bullet" and for_a_bullet] or lessons
    meant = _meant_for_lessons(document)
    collected = sum(entry.kind == "section" and entry.group in meant for entry in lessons)
    if sum(not entry.group for entry in lessons) >= max(collected, 1):
        return ""
    return (meant or [entry.group for entry in lessons] or [""])[-1]


def _meant_for_lessons(document: Document) -> list[str]:
    return [known.name for known in document.groups if known.level == 2 and COLLECTION.search(known.name)]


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
    bullets = [entry for entry in document.entries if entry.kind == "bullet"]
    siblings = [entry for entry in bullets if entry.group == group]
    if not siblings:  # Elsewhere in a file of many forms, numbers are the steps of one task.
        siblings = [entry for entry in bullets if document.split != "sections" or not entry.text.lstrip()[0].isdigit()]
    habit = BULLET.match(siblings[-1].text.partition("\n")[0]) if siblings else None
    marker = habit[1] if habit else "-"
    if marker[0].isdigit():
        marker = f"{int(marker[:-1]) + 1 if siblings[-1].group == group else 1}{marker[-1]}"
    if HEADING.match(first):
        first = f"**{title_of(first)}**"
    return f"{marker} {first}\n{textwrap.indent(rest, ' ' * (len(marker) + 1))}".rstrip("\n")
