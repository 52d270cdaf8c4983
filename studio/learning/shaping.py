"""The change that puts a lesson in a place, in the file's own form."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from datetime import date

from studio.errors import StudioError
from studio.knowledge.applying import apply
from studio.knowledge.change import Change, add_entry, edit_entry, file_change
from studio.knowledge.document import Document, File
from studio.knowledge.entry import Entry
from studio.knowledge.layouts.base import join, name_of
from studio.knowledge.lesson import PREFIXES, Lesson, format_related, read_lesson, rewrite_lesson, shape_lesson
from studio.knowledge.markdown_spans import BULLET
from studio.knowledge.shaping import named_front_matter, short_title, slug_of
from studio.learning.places import Place
from studio.review.intake import with_scaffold
from studio.workspace import Snapshot

_FRONT_MATTER = re.compile(r"---\n.*?\n---\n+", re.S)


@dataclass(frozen=True)
class Wording:
    """A lesson before it has the form of any file."""

    text: str
    title: str = ""
    related: tuple[str, ...] = ()
    reasoning: str = ""


@dataclass(frozen=True)
class Habits:
    prefix: str = ""
    dated: bool = False
    related: bool = False


def habits_of(snapshot: Snapshot, document: Document) -> Habits:
    """What at least half of the sections have. A specialist's empty file starts with the usual form."""
    lessons = [read_lesson(entry.text) for entry in document.entries if entry.kind == "section"]
    if not lessons:
        owner, prefix = snapshot.owner(document.path), PREFIXES.get(name_of(document.path).lower())
        return Habits(prefix, True, True) if prefix and owner and owner.layout == "specialist" else Habits()
    prefix, count = Counter(lesson.prefix for lesson in lessons).most_common(1)[0]
    return Habits(
        prefix if 2 * count >= len(lessons) and prefix.isalpha() else "",
        2 * sum(bool(lesson.added) for lesson in lessons) >= len(lessons),
        2 * sum(bool(lesson.related) for lesson in lessons) >= len(lessons),
    )


def add_lesson(snapshot: Snapshot, place: Place, wording: Wording) -> Change:
    if place.kind == "skill":
        return _new_skill(snapshot, place, wording)
    path = (
        join(place.path, f"{_slug(wording.title, place.kind, '_')}.json") if place.kind == "discipline" else place.path
    )
    document, text = snapshot.target(path), wording.text.strip()
    if document.split in ("h2", "h3"):
        habits, written = habits_of(snapshot, document), _as_written(text)
        title = wording.title.lstrip("# ") or written.title or short_title(text)
        related = format_related(wording.related) if habits.related else ""
        added = date.today().isoformat() if habits.dated else ""
        text = (
            f"{shape_lesson(Lesson(habits.prefix, title, added, related=related))}\n\n{written.body or written.title}"
        )
    change = add_entry(document, text, group=place.group, reasoning=wording.reasoning, field=place.kind == "field")
    return with_scaffold(snapshot, change)


def relocated(snapshot: Snapshot, change: Change, place: Place) -> Change:
    """A proposed lesson in the form of another place. It is refused if it would not apply there."""
    text, wording = change.after or "", Wording(change.after or "", reasoning=change.reasoning)
    if change.kind == "section":
        lesson = read_lesson(text)
        wording = Wording(lesson.body or lesson.title, lesson.title, tuple(lesson.paths), change.reasoning)
    elif change.kind == "bullet" and (marker := BULLET.match(text)):
        wording = replace(wording, text=text[marker.end() :])
    moved = add_lesson(snapshot, place, wording)
    first, routed = snapshot.route([moved])
    apply([*first, *routed], snapshot)
    return replace(moved, id=change.id, number=change.number, tie=change.tie)


def reword_lesson(snapshot: Snapshot, document: Document, entry: Entry, wording: Wording) -> Change:
    """The entry keeps its heading level, bullet, first date and front matter."""
    text = wording.text.strip()
    if entry.kind == "section":
        old, new = read_lesson(entry.text), _as_written(text)
        title = read_lesson(f"## {wording.title.lstrip('# ')}")
        title_text = title.title if title.prefix in ("", old.prefix) else f"{title.prefix}: {title.title}"
        related = wording.related and set(wording.related) != set(old.paths) and habits_of(snapshot, document).related
        lesson = replace(
            old,
            title=title_text or new.title or old.title,
            body=new.body or old.body,
            related=format_related(wording.related) if related else old.related,
        )
        stamped = replace(lesson, updated=date.today().isoformat()) if old.added and lesson != old else lesson
        text = rewrite_lesson(entry.text, stamped)
    elif entry.kind == "bullet" and not BULLET.match(text) and (marker := BULLET.match(entry.text)):
        text = marker[0] + text.replace("\n", "\n" + " " * len(marker[0]))
    elif entry.kind == "file" and not text.startswith("---") and (front := _FRONT_MATTER.match(entry.text)):
        text = front[0] + text
    if text == entry.text:
        raise StudioError("It would change nothing.")
    return edit_entry(document, entry, text, reasoning=wording.reasoning)


def _as_written(text: str) -> Lesson:
    """A writer's own heading and date lines give way to ours, but a sentence that opens with “Updated:” is no date."""
    lesson = read_lesson(text)
    return lesson if lesson.title or (text.startswith("**") and lesson.body) else Lesson(body=text)


def _new_skill(snapshot: Snapshot, place: Place, wording: Wording) -> Change:
    name = _slug(wording.title, place.kind, "-")
    siblings = snapshot.under(snapshot.locate(place.path))
    flat = siblings and not any(name_of(path).lower() == "skill.md" for path in siblings)
    path = join(place.path, f"{name}.md" if flat else f"{name}/SKILL.md")
    if snapshot.locate(path) in snapshot.listing:
        raise StudioError(f"The skill “{name}” exists already.")
    body = _FRONT_MATTER.sub("", wording.text.strip(), 1) if wording.text.startswith("---") else wording.text.strip()
    text = f"{named_front_matter(name, wording.title[:500])}\n{body}\n"
    return file_change(path, None, File(text.encode()), reasoning=wording.reasoning)


def _slug(title: str, kind: str, joiner: str) -> str:
    name = title.lower().removesuffix(".json").removeprefix("disciplines/")
    if ".." in name:
        raise StudioError(f"“{title}” is a path, not the name of a {kind}.")
    if not (slug := slug_of(re.sub("[^a-z0-9]", " ", name) if kind == "skill" else name, joiner)):
        raise StudioError(f"A new {kind} needs a name.")
    return slug
