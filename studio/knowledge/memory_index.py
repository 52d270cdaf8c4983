"""Claude Code's memory: a MEMORY.md whose start is loaded, and notes beside it that are read when it names them."""

import re
from dataclasses import replace
from functools import lru_cache
from urllib.parse import unquote

from studio.knowledge.change import Change
from studio.knowledge.document import Document
from studio.knowledge.entry import Entry
from studio.knowledge.loading import Cut, Loading, cut_at
from studio.knowledge.paths import folder_of, join, name_of, stem_of
from studio.knowledge.tools.markup import unsent_spans, without
from studio.text.encoding import with_lf

MEMORY_LINES, MEMORY_BYTES = 200, 25_000
NOTE_TIE = "note:"  # Starts the tie between a note and its index line.
_INDEX_LINE = re.compile(r"[-*+] +\**\[[^\]\n]*\]\((?:\./)?([^/:()\s]+\.md)\)")
_LIMIT = f"Only the first {MEMORY_LINES} lines or {MEMORY_BYTES:,} bytes of this file are loaded."


def is_index(path: str) -> bool:
    return name_of(path).lower() == "memory.md"


def note_behind(path: str, text: str) -> str:
    """The path of the note, if this entry is a line of an index that leads to one note and nowhere else."""
    line = _INDEX_LINE.match(text) if is_index(path) and text.count("](") == 1 else None
    return join(folder_of(path), unquote(line[1])) if line else ""


def lessons_in(document: Document) -> list[Entry]:
    """A note and its index line are one lesson, which is counted at the note."""
    return [entry for entry in document.entries if not note_behind(entry.path, entry.text)]


def follows_its_note(change: Change) -> bool:
    """Whether it only adds or removes the index line of a note that comes or goes with it."""
    is_tied = change.action in ("add", "remove") and bool(change.tie)
    return is_tied and bool(note_behind(change.path, change.after or change.before or ""))


def index_cut(text: str) -> Cut | None:
    """Front matter and comments do not count towards the limit."""
    spans = unsent_spans(text)
    cut = cut_at(without(text, spans), _LIMIT, size=MEMORY_BYTES, lines=MEMORY_LINES)
    for start, end in spans:
        if cut and start < cut.offset:
            cut = replace(cut, offset=cut.offset + end - start)
    return cut


def loaded_index(text: str) -> str:
    cut = index_cut(text)
    kept = text[: cut.offset] if cut else text
    return with_lf(without(kept, unsent_spans(kept))).strip("\n")


@lru_cache(maxsize=16)  # It is asked once for each of a file's entries.
def memory_loading(path: str, index: str) -> Loading:
    """Of the index or of a note beside it. `index` is the text of MEMORY.md."""
    cut = index_cut(index)
    if is_index(path):
        return Loading("always", "It is the index of this memory.", "docs", "claude", cut)
    named = re.search(rf"(?<![\w-])(?:{re.escape(name_of(path))}|\[\[{re.escape(stem_of(path))}[\]|])", unquote(index))
    if named and not (cut and named.start() >= cut.offset):
        return Loading("on-demand", "MEMORY.md names it, so the agent can open it.", "docs", "claude")
    cause = "MEMORY.md names this note only past its cut-off" if named else "MEMORY.md does not name this note"
    return Loading("never", f"{cause}, so the agent does not know that it is there.", "docs", "claude", alarm="warning")
