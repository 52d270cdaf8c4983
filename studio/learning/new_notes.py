"""Where one file is one lesson, a new lesson is a new note in the form of those beside it, with its index line."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from studio.knowledge.change import Change, add_entry, file_change
from studio.knowledge.document import Document, File
from studio.knowledge.entry import Entry
from studio.knowledge.entry_form import short_title, slug_of
from studio.knowledge.markdown_spans import level_of, title_of
from studio.knowledge.memory_index import NOTE_TIE, is_index
from studio.knowledge.paths import folder_of, is_skill, join, name_of, stem_of
from studio.text.front_matter import body_of, front_matter, read_front_matter
from studio.wording import shortened
from studio.workspace import Snapshot

_SOLUTIONS = re.compile(r"(^|/)docs/solutions/", re.I)
_INDEX_LINE = re.compile(r"\[[^\]\n]*\]\((?P<folder>\./)?[^/:()\s]+\.md\)(?P<joint>\**(?: [-–—]+ |: ))?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_PLAIN_IN_YAML = re.compile(r"(?!(?:null|true|false|yes|no|on|off)$)[^\W\d][\w ,./()-]*(?<! )", re.I)
_LONGEST_DESCRIPTION = 150


def note_folders(documents: Sequence[Document]) -> list[str]:
    """A library of solutions, and a memory whose MEMORY.md is mostly an index."""
    indexed = [document for document in documents if is_index(document.path) and _is_mostly_an_index(document)]
    solutions = [document for document in documents if _SOLUTIONS.search(document.path) and not is_skill(document.path)]
    return list(dict.fromkeys(folder_of(document.path) for document in (*indexed, *solutions)))


def new_note(snapshot: Snapshot, folder: str, title: str, text: str, reasoning: str) -> Change:
    notes = [snapshot.document(path) for path in _beside(snapshot, folder) if not is_index(path)]
    title = title or short_title(text)
    bodies = [body_of(note.text).lstrip() for note in notes]
    heading = f"# {title}\n\n" if _usually([level_of(body) == 1 for body in bodies]) and not level_of(text) else ""
    fields = _fields(notes, title, text)
    header = "".join(["---\n", *(f"{key}: {value}\n" for key, value in fields.items()), "---\n\n"]) if fields else ""
    path = _free_path(snapshot, folder, [stem_of(note.path) for note in notes], title, fields.get("type", ""))
    written = text if front_matter(text) else header + heading + text
    return file_change(path, None, File(f"{written}\n".encode()), reasoning=reasoning)


def with_index_lines(snapshot: Snapshot, changes: Sequence[Change]) -> tuple[Change, ...]:
    """The changes, with a line for each new note that would otherwise never be read. The two land together."""
    completed = []
    for change in changes:
        beside = _beside(snapshot, folder_of(change.path)) if change.action == "create" else []
        index = next((snapshot.document(path) for path in beside if is_index(path)), None)
        if index and _is_mostly_an_index(index):
            tie = NOTE_TIE + change.path
            completed += [replace(change, tie=tie), replace(_index_line(index, change), tie=tie)]
        else:
            completed.append(change)
    return tuple(completed)


def _beside(snapshot: Snapshot, folder: str) -> list[str]:
    return [path for path in snapshot.catalogue.documents if folder_of(path) == folder]


def _usually(answers: Sequence[object]) -> bool:
    return bool(answers) and 2 * sum(map(bool, answers)) >= len(answers)


def _links(index: Document) -> list[Entry]:
    return [entry for entry in index.entries if entry.kind == "bullet" and _INDEX_LINE.search(entry.text)]


def _is_mostly_an_index(index: Document) -> bool:
    return 2 * len(_links(index)) >= max(1, sum(entry.kind != "paragraph" for entry in index.entries))


def _index_line(index: Document, note: Change) -> Change:
    last, text = _links(index)[-1], note.after or ""
    habit, values = _INDEX_LINE.search(last.text), read_front_matter(text).values
    assert habit
    body = body_of(text).strip()
    named = values.get("title") or values.get("name", "")
    title = named if " " in named else short_title(body)
    line = f"[{title.translate(str.maketrans('[]', '()'))}]({habit['folder'] or ''}{name_of(note.path)})"
    if habit["joint"]:
        line += habit["joint"].lstrip("*") + (values.get("description") or _description(body))
    return add_entry(index, line, group=last.group, reasoning="The agent finds a note through its line here.")


def _description(text: str) -> str:
    lines = (line for line in text.split("\n") if line.strip() and not level_of(line))
    words = " ".join(title_of(next(lines, text)).split())
    return shortened(words, _LONGEST_DESCRIPTION)


def _fields(notes: Sequence[Document], title: str, text: str) -> dict[str, str]:
    """Those that most notes have and that can be known: the name, the description, dates, and what all agree on."""
    given: dict[str, list[str]] = defaultdict(list)
    for note in notes:
        for key, value in read_front_matter(note.text).values.items():
            given[key].append(value)
    fields = {}
    for key, values in given.items():
        if 2 * len(values) < len(notes):
            continue
        if key in ("name", "title"):
            is_slug = all(value.islower() and " " not in value for value in values)
            fields[key] = _in_yaml(slug_of(title, _joiner(values)) if is_slug else title)
        elif key == "description":
            fields[key] = _in_yaml(_description(text))
        elif all(_DATE.fullmatch(value) for value in values):
            fields[key] = date.today().isoformat()
        elif key == "type" and set(values) <= {"user", "feedback", "project", "reference"}:
            fields[key] = "feedback"  # Claude Code's word for guidance on how to work.
        elif key == "category" and values[0] and len(set(values)) == 1:
            fields[key] = _in_yaml(values[0])
    return fields


def _in_yaml(text: str) -> str:
    return text if _PLAIN_IN_YAML.fullmatch(text) else json.dumps(text, ensure_ascii=False)


def _joiner(names: Sequence[str]) -> str:
    marks = Counter("".join(names))
    return "_" if marks["_"] > marks["-"] else "-"


def _free_path(snapshot: Snapshot, folder: str, stems: Sequence[str], title: str, kind: str) -> str:
    joiner, today = _joiner([_DATE.sub("", stem) for stem in stems]), date.today().isoformat()
    parts = [slug_of(title, joiner) or "note"]
    if _usually([_DATE.match(stem) for stem in stems]):
        parts.insert(0, today)
    elif _usually([_DATE.fullmatch(stem[-10:]) for stem in stems]):
        parts.append(today)
    elif kind and _usually([re.match("(user|feedback|project|reference)[-_]", stem) for stem in stems]):
        parts.insert(0, kind)
    taken, stem = {path.lower() for path in snapshot.listing if folder_of(path) == folder}, joiner.join(parts)
    names = (f"{stem}{joiner}{number}.md" if number > 1 else f"{stem}.md" for number in range(1, len(taken) + 2))
    return next(path for name in names if (path := join(folder, name)).lower() not in taken)
