"""What an entry or a group is called in a list: its title without the Markdown."""

import re

from studio.knowledge.document import is_json
from studio.knowledge.entry import Entry
from studio.knowledge.lesson import read_lesson
from studio.knowledge.markdown_spans import title_of
from studio.knowledge.paths import in_words
from studio.wording import shortened

_LINK = re.compile(r"\[([^\[\]\n]++)\]\([^()\s]*+\)")


def group_label(path: str, group: str) -> str:
    return in_words(group.replace(".", " › ")) if is_json(path) else plain_title(group)


def entry_label(entry: Entry) -> str:
    if entry.kind == "field":
        return group_label(entry.path, entry.group) or entry.title
    if entry.kind == "section":
        return plain_title(read_lesson(entry.text.partition("\n")[0]).title or entry.title)
    title = title_of(entry.text) if entry.kind == "bullet" else entry.title
    return plain_title(shortened(title, 200)) or "(empty)"


def without_links(markdown: str) -> str:
    return _LINK.sub(r"\1", markdown)


def plain_title(title: str) -> str:
    return without_links(title).replace("**", "").replace("`", "")
