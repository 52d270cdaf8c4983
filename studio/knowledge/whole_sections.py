"""A heading names all that is under it, even where that is several entries."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from studio.knowledge.document import Document
from studio.knowledge.entry import Entry, Locator
from studio.knowledge.markdown_spans import title_of
from studio.text.encoding import with_lf


def whole_sections(document: Document) -> list[Entry]:
    """Each group of a file that is split section by section, as one entry."""
    return list(_whole_sections(document)) if document.split == "sections" else []


def with_whole(document: Document, sections: Collection[Entry]) -> Document:
    """The document with these sections in place of the entries that they hold."""
    if not sections:
        return document
    entries: list[Entry] = []
    for entry in sorted([*sections, *document.entries], key=lambda entry: (entry.start, -entry.end)):
        if not entries or entry.start >= entries[-1].end:
            entries.append(entry)
    return replace(document, entries=tuple(entries))


def with_targets_whole(document: Document, targets: Sequence[Locator]) -> Document:
    aims = {(target.group, target.digest) for target in targets}
    sections = whole_sections(document) if aims else []
    return with_whole(document, [each for each in sections if (each.group, each.locator.digest) in aims])


def cuts_to_compare(old: Document, new: Document) -> Iterator[tuple[Document, Document]]:
    """The finest first. Headings that changed places can only be told as moves of their whole sections."""
    yield _cut_alike(old, new)
    if old.split == new.split == "sections":
        yield with_whole(old, whole_sections(old)), with_whole(new, whole_sections(new))


def _cut_alike(old: Document, new: Document) -> tuple[Document, Document]:
    """A section that is one entry in either version is one in both, so that its change reads as one edit."""

    def like(document: Document, other: Document) -> Document:
        single = _headings(other.entries) - _headings(document.entries)
        sections = whole_sections(document) if single else []
        return with_whole(document, [each for each in sections if (each.group, each.title) in single])

    return like(old, new), like(new, old)


def _headings(entries: Sequence[Entry]) -> set[tuple[str, str]]:
    return {(entry.group, entry.title) for entry in entries if entry.kind == "section"}


def _whole_sections(document: Document) -> Iterator[Entry]:
    line, counted = 1, 0
    for group in document.groups:
        line, counted = line + document.text.count("\n", counted, group.start), group.start
        if group.name:
            text = with_lf(document.text[group.start : group.end])
            yield Entry(
                document.path, group.parent, "section", title_of(text), text, False, group.start, group.end, line
            )
