"""Reads an assignment that a lab keeps as Markdown, as a tier."""

import re
from pathlib import Path

from studio.errors import StudioError
from studio.knowledge.markdown_spans import headings
from studio.lab.records import Tier, natural_order
from studio.text.encoding import read_text, with_lf

_MOST_BYTES = 2**20  # Far more than a model reads, and as a stored record it stays within a document's limit.
TIER_NAME = re.compile(r"(?<![a-z])tier[-_ \xa0]?(\d+(?:v\d+|[a-z](?![a-z]))?)", re.I)
_CRITERIA = re.compile(r"\b(criteria|definition\sof\sdone|done\swhen)\b", re.I)
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s*)?")
_DOCS_ADDRESS = re.compile(r"\bdoc(?:s|umentation)\b[^\n]{0,40}?(https?://[^\s`<>)\]]*[^\s`<>)\].,;])", re.I)


def lab_file(file: Path) -> bytes:
    with file.open("rb") as opened:
        if len(data := opened.read(_MOST_BYTES + 1)) > _MOST_BYTES:
            raise StudioError(f"{file.name} is over the limit of 1 MB.")
    return data


def markdown_files(source: Path) -> dict[Path, str]:
    """The text of one file, or of a folder's Markdown files other than its README."""
    try:
        files = [source] if source.is_file() else sorted(source.iterdir(), key=lambda file: natural_order(file.name))
        texts = {}
        for file in files:
            listed = file.suffix.lower() in (".md", ".markdown") and not file.name.lower().startswith(("readme", "."))
            if file == source or (listed and file.is_file() and not file.is_symlink()):
                texts[file] = with_lf(read_text(file.name, lab_file(file)))
    except OSError as error:
        raise StudioError(f"{error.filename or source} cannot be read: {error.strerror}.") from error
    if not texts:
        raise StudioError(f"{source} holds no Markdown files.")
    return texts


def tier_from(file: Path, text: str) -> Tier:
    """The criteria are taken out of the assignment, because the newcomer is not shown them."""
    lines, found = text.split("\n"), headings(text)
    title = found[0] if found and found[0].level == 1 else None
    judged: set[int] = set()
    for at, heading in enumerate(found):
        if heading is not title and _CRITERIA.search(heading.title):
            later = (found[place] for place in range(at + 1, len(found)))
            end = next((each.line for each in later if each.level <= heading.level), len(lines))
            judged.update(range(heading.line, end))
    criteria: list[list[str]] = []  # The lines of each.
    continues = False
    for line in (lines[at] for at in sorted(judged - {heading.line for heading in found})):
        if not (words := line.strip()).strip("-=*_|: "):
            continues = False
        elif (item := _ITEM.match(line)) or not continues:
            criteria.append([line[item.end() :].strip() if item else words])
            continues = not words.startswith("|")
        else:
            criteria[-1].append(words)
    name = re.sub(r"^assignment\s*[:–—-]\s*", "", title.title if title else "", flags=re.I)
    number = TIER_NAME.match(name) or TIER_NAME.search(file.stem)
    name = name or file.stem.replace("-", " ").replace("_", " ")
    if number:
        rest = (name[start.end() :] if (start := TIER_NAME.match(name)) else name).strip(" \xa0:–—-")
        name = f"Tier {number[1].lower()}" + (f": {rest}" if rest else "")
    address = _DOCS_ADDRESS.search(text)
    return Tier(
        title=name,
        assignment="\n".join(line for at, line in enumerate(lines) if at not in judged).strip(),
        criteria=tuple(filter(None, map(" ".join, criteria))),
        docs=address[1] if address else "",
    )
