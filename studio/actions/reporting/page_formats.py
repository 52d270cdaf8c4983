"""The parts of a page, and the two ways to write them. Every text is escaped here, and has its secrets taken out."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

from studio.assets import resource_text
from studio.text.escaping import markdown_text
from studio.text.invisible import reveal
from studio.text.secrets import redact
from studio.wording import shortened

_LONGEST_TEXT = 4_000
_MOST_UNFOLDED = 12
_LINE_WIDTH, _LINE_HEIGHT = 110, 24


@dataclass(frozen=True)
class PageHeading:
    text: str


@dataclass(frozen=True)
class Sentence:
    text: str
    is_aside: bool = False


@dataclass(frozen=True)
class Tiles:
    figures: Mapping[str, str]


@dataclass(frozen=True)
class Value:
    text: str
    tone: str = ""
    note: str = ""
    mark: str = ""
    line: Sequence[tuple[float, float]] = ()  # A small chart, from 0 to 1 each way.
    line_color: str = ""


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[Value]]


@dataclass(frozen=True)
class ListedChange:
    verb: str
    tone: str
    title: str
    about: str
    text: str = ""
    why: str = ""


@dataclass(frozen=True)
class Listing:
    title: str
    items: Sequence[ListedChange]
    closing_words: str = ""


Block = PageHeading | Sentence | Tiles | Table | Listing


def as_markdown(title: str, blocks: Sequence[Block]) -> str:
    return "\n\n".join([f"# {markdown_text(title)}", *map(_markdown, blocks)]) + "\n"


def _markdown(block: Block) -> str:
    def cell(value: Value) -> str:
        note, mark = markdown_text(value.note), markdown_text(value.mark)
        text = value.text if value.text[1:].replace(",", "").isdecimal() and value.text[0] == "+" else ""
        return " ".join(filter(None, (text or markdown_text(value.text), note and f"({note})", mark and f"**{mark}**")))

    match block:
        case PageHeading(text):
            return f"## {markdown_text(text)}"
        case Sentence(text):
            return markdown_text(text)
        case Tiles(figures):
            return "\n".join(f"- {markdown_text(name)}: **{figure}**" for name, figure in figures.items())
        case Table(headings, rows):
            rule = ["---", *["---:"] * (len(headings) - 1)]
            lines = [[*map(markdown_text, headings)], rule, *([*map(cell, row)] for row in rows)]
            return "\n".join(f"| {' | '.join(line)} |" for line in lines)
        case Listing(title, items, closing_words):
            listed = "\n".join(map(_markdown_item, items))
            return "\n\n".join(filter(None, (f"### {markdown_text(title)}", listed, closing_words)))


def _markdown_item(item: ListedChange) -> str:
    line = f"- **{item.verb}** {markdown_text(item.title)} ({markdown_text(item.about)})"
    if item.text.lstrip("-*+ ") in ("", item.title):
        return line
    return f"{line}\n  > {markdown_text(shortened(redact(item.text).lstrip('#-*+ '), _LONGEST_TEXT))}"


def as_html(title: str, blocks: Sequence[Block]) -> str:
    """It runs no script and loads nothing, and tells the browser to hold it to that."""
    light, dark = (
        ";".join(f"--{name}:{value}" for name, value in json.loads(resource_text(f"themes/{theme}.json")).items())
        for theme in ("light", "dark")
    )
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">",
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{_text(title)}</title>\n<style>:root{{{light}}}",
            f"@media screen and (prefers-color-scheme: dark){{:root{{{dark}}}}}",
            f"{resource_text('themes/report.css')}</style>\n<main>\n<h1>{_text(title)}</h1>",
            *map(_html, blocks),
            "</main>\n</html>\n",
        ]
    )


def _text(text: str) -> str:
    return escape(reveal(shortened(redact(text), _LONGEST_TEXT).replace("\r\n", "\n")))


def _html(block: Block) -> str:
    match block:
        case PageHeading(text):
            return f"<h2>{_text(text)}</h2>"
        case Sentence(text, is_aside):
            return f'<p class="{"muted" * is_aside}">{_text(text)}</p>'
        case Tiles(figures):
            tiles = (f'<div class="card">{_text(name)}<b>{_text(figure)}</b></div>' for name, figure in figures.items())
            return f'<div class="tiles">{"".join(tiles)}</div>'
        case Table(headings, rows):
            head = "".join(f'<th scope="col">{_text(heading)}</th>' for heading in headings)
            body = "\n".join(f"<tr>{_cell(name, 1)}{''.join(map(_cell, figures))}</tr>" for name, *figures in rows)
            return f'<div class="card"><table><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table></div>'
        case Listing(title, items, closing_words):
            listed = "\n".join(map(_item, items)) + (closing_words and f'<p class="muted">{_text(closing_words)}</p>')
            state = " open" * (len(items) <= _MOST_UNFOLDED)
            return f'<details class="card"{state}><summary>{_text(title)}</summary>\n{listed}</details>'


def _cell(value: Value, direction: int = -1) -> str:
    """A figure stands last, so that it lines up with those above and below."""
    parts = [f'<span class="{value.tone}">{_text(value.text)}</span>']
    parts += [f'<small class="muted">{_text(value.note)}</small>'] if value.note else []
    parts += [f'<span class="chip warning">{_text(value.mark)}</span>'] if value.mark else []
    if value.line:
        points = " ".join(f"{x * _LINE_WIDTH:.1f},{(1 - y) * _LINE_HEIGHT:.1f}" for x, y in value.line)
        line = f'<polyline points="{points}" style="stroke:var(--{value.line_color})"/>'
        parts.append(f'<svg width="{_LINE_WIDTH}" height="{_LINE_HEIGHT}" aria-label="Over time">{line}</svg>')
    return f"<td>{' '.join(parts[::direction])}</td>"


def _item(item: ListedChange) -> str:
    line = f'<span class="chip {item.tone}">{_text(item.verb)}</span><span class="title">{_text(item.title)}</span>'
    line += f'<small class="muted">{_text(item.about)}</small>'
    if not item.text:
        return f'<div class="item">{line}</div>'
    why = f'<p class="muted">Why: {_text(item.why)}</p>' if item.why else ""
    return f'<details><summary class="item">{line}</summary><p class="lesson">{_text(item.text)}</p>{why}</details>'
