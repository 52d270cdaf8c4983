"""The change that puts a lesson in a place, in the file's own form."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from datetime import date

from studio.errors import StudioError
from studio.knowledge.change import Change, add_entry, edit_entry, file_change
from studio.knowledge.document import Document, File
from studio.knowledge.entry import Entry
from studio.knowledge.entry_form import as_section, heading_level, named_front_matter, short_title, siblings_in, slug_of
from studio.knowledge.layouts import layout_of
from studio.knowledge.layouts.base import LessonPlace, skill_path
from studio.knowledge.layouts.experience import discipline_path
from studio.knowledge.lesson import Lesson, format_related, read_lesson, rewrite_lesson, shape_lesson
from studio.knowledge.markdown_spans import BULLET, HEADING, Heading, headings, level_of
from studio.learning.dating import dated_like
from studio.learning.new_notes import new_note
from studio.review.intake import with_scaffold
from studio.text.encoding import folded
from studio.text.front_matter import body_of, front_matter
from studio.text.times import read_date
from studio.workspace import Snapshot

_HASHES = re.compile(r"\A\s*#+(?:\s+|\Z)")
_DATE_LABEL = re.compile(r"[*_]*(?:added|(?:last )?updated)[*_]*:[*_]*", re.I)


@dataclass(frozen=True)
class Wording:
    """A lesson before it has the form of any file."""

    text: str
    title: str = ""
    related: tuple[str, ...] = ()
    reasoning: str = ""
    description: str = ""  # Of a new skill: when to use it.


@dataclass(frozen=True)
class Habits:
    prefix: str = ""
    dated: bool = False
    related: bool = False


def habits_of(snapshot: Snapshot, document: Document) -> Habits:
    """What at least half of the sections have. A specialist's empty file starts with the usual form."""
    lessons = [read_lesson(entry.text) for entry in document.entries if entry.kind == "section"]
    if not lessons:
        owner = snapshot.owner(document.path)
        prefix = layout_of(owner).section_prefix(document.path) if owner else ""
        return Habits(prefix, dated=bool(prefix), related=bool(prefix))
    prefix, count = Counter(lesson.prefix for lesson in lessons).most_common(1)[0]
    return Habits(
        prefix if 2 * count >= len(lessons) and prefix.isalpha() else "",
        2 * sum(bool(lesson.added) for lesson in lessons) >= len(lessons),
        2 * sum(bool(lesson.related) for lesson in lessons) >= len(lessons),
    )


def add_lesson(snapshot: Snapshot, place: LessonPlace, wording: Wording) -> Change:
    if place.kind == "skill":
        return _new_skill(snapshot, place, wording)
    if place.kind == "note":
        return new_note(snapshot, place.path, _HASHES.sub("", wording.title), wording.text.strip(), wording.reasoning)
    path = (
        discipline_path(place.path, _slug(wording.title, place.kind, "_")) if place.kind == "discipline" else place.path
    )
    document, text = snapshot.target(path), wording.text.strip()
    siblings = siblings_in(document, place.group) if document.split not in ("json", "whole") else []
    if level := heading_level(document, place.group):
        habits, title = habits_of(snapshot, document), _HASHES.sub("", wording.title)
        written = _as_written(text, 2 if document.split == "sections" else level, title, dated=habits.dated)
        title = title or _heading(written, habits.prefix) or short_title(text)
        title = dated_like([entry for entry in siblings if entry.kind == "section"], title)
        related = _related(written, wording.related if habits.related else ())
        added = date.today().isoformat() if habits.dated else ""
        text = (
            f"{shape_lesson(Lesson(habits.prefix, title, added, related=related))}\n\n{written.body or written.title}"
        )
    elif not level_of(text):
        text = dated_like([entry for entry in siblings if entry.kind == "bullet"] or siblings, text)
    change = add_entry(document, text, group=place.group, reasoning=wording.reasoning, field=place.kind == "field")
    return with_scaffold(snapshot, change)


def relocated(snapshot: Snapshot, change: Change, place: LessonPlace) -> Change:
    """A proposed lesson in the form of another place. It is refused if it would not apply there."""
    text, wording = change.after or "", Wording(change.after or "", reasoning=change.reasoning)
    if change.action == "create":  # A note's front matter and title describe its file.
        text = body_of(text).strip()
        wording = replace(wording, text=text)
    if change.kind == "section" or (change.action == "create" and level_of(text)):
        lesson = read_lesson(text)
        has_headings = place.kind == "entry" and heading_level(snapshot.target(place.path), place.group)
        wording = Wording(text if has_headings else _without_heading(lesson), lesson.title, (), change.reasoning)
    elif change.kind == "bullet" and (marker := BULLET.match(text)):
        wording = replace(wording, text=text[marker.end() :])
    moved = add_lesson(snapshot, place, wording)
    snapshot.apply([moved])
    return replace(moved, id=change.id, number=change.number, tie=change.tie)


def _without_heading(lesson: Lesson) -> str:
    """For a place whose entries have no heading or fields. A title that only echoes the body is not said twice."""
    title = "" if lesson.body and lesson.title == short_title(lesson.body) else lesson.title
    text = (":\n\n" if HEADING.match(lesson.body) else ": ").join(filter(None, (title, lesson.body)))
    return f"{text}\nRelated files: {lesson.related}" if lesson.related else text


def reword_lesson(snapshot: Snapshot, document: Document, entry: Entry, wording: Wording) -> Change:
    """The entry keeps its heading level, bullet, first date and front matter."""
    text = wording.text.strip()
    if entry.kind == "section":
        old, title = read_lesson(entry.text), _HASHES.sub("", wording.title)
        new = _as_written(text, level_of(entry.text), title, dated=bool(old.added), earlier=entry.text)
        related = set(wording.related) != set(old.paths) and habits_of(snapshot, document).related
        lesson = replace(
            old,
            title=_heading(read_lesson(f"## {title}"), old.prefix) or _heading(new, old.prefix) or old.title,
            body=new.body or old.body,
            related=_related(new, wording.related if related else ()) or old.related,
        )
        stamped = replace(lesson, updated=date.today().isoformat()) if old.added and lesson != old else lesson
        # The body goes in last, or a first line such as “Updated: the limit is five” would be taken for the date.
        text = rewrite_lesson(entry.text, replace(stamped, body=old.body))
        text = rewrite_lesson(text, replace(read_lesson(text), body=lesson.body))
    elif entry.kind == "bullet" and not BULLET.match(text) and (marker := BULLET.match(entry.text)):
        text = marker[0] + text.replace("\n", "\n" + " " * len(marker[0]))
    elif entry.kind == "file" and not text.startswith("---") and (front := front_matter(entry.text)):
        body = entry.text[len(front) :].lstrip("\n")
        text = (entry.text.removesuffix(body) if body else front.rstrip("\n") + "\n\n") + text
    if text == entry.text:
        raise StudioError("It would change nothing.")
    return edit_entry(document, entry, text, reasoning=wording.reasoning)


def _as_written(text: str, level: int, title: str, *, dated: bool, earlier: str = "") -> Lesson:
    """All of `text`, less what the entry has in its place: its heading, its bare dates and its other fields.

    The entry's heading is at `level`. `title` is the one that was asked for, and `earlier` is the text being reworded.
    """
    lesson, old = read_lesson(text), read_lesson(earlier)
    if lesson.title and (found := headings(text)) and not _heads_the_entry(found, level, title, old):
        return Lesson(body=as_section(text, level + 1) if found[0].level <= level else text)
    known = earlier.rstrip().removesuffix(old.body).splitlines()[1:]
    fields = text.removesuffix(lesson.body).splitlines(keepends=True)[bool(lesson.title) :]
    # A list of files under its label stays in the body, where it keeps its lines.
    related = "" if lesson.related.startswith(("- ", "* ")) else lesson.related

    def is_replaced(line: str) -> bool:
        names_files = bool(related) and read_lesson(line).related == related
        return line.rstrip() in filter(None, known) or names_files or (dated and _holds_only_dates(line))

    body = "".join(line for line in fields if not is_replaced(line)) + lesson.body
    return Lesson(
        lesson.prefix, lesson.title, related=related if related != old.related else "", body=body.strip("\r\n")
    )


def _heads_the_entry(found: list[Heading], level: int, title: str, old: Lesson) -> bool:
    """Whether the first of a text's headings names the whole lesson, rather than its first part."""
    first, *others = found
    written = folded(read_lesson(f"## {first.title}").title)
    if first.level > level and (
        any(other.level <= first.level for other in others) or folded(read_lesson(old.body).title) == written
    ):
        return False
    if written in (folded(old.title), folded(read_lesson(f"## {title}").title)):
        return True
    return not title and (first.level <= level or not old.title)


def _holds_only_dates(line: str) -> bool:
    before, *values = _DATE_LABEL.split(line)
    return bool(values) and not before.strip("-* ") and all(read_date(each.strip(" |,;()\r\n")) for each in values)


def _heading(lesson: Lesson, usual_prefix: str) -> str:
    return lesson.title if lesson.prefix in ("", usual_prefix) else f"{lesson.prefix}: {lesson.title}"


def _related(written: Lesson, listed: tuple[str, ...]) -> str:
    others = format_related(path for path in listed if path not in written.paths)
    return ", ".join(filter(None, (written.related, others)))


def _new_skill(snapshot: Snapshot, place: LessonPlace, wording: Wording) -> Change:
    name = _slug(wording.title, place.kind, "-")
    path = skill_path(place.path, name, snapshot.under(snapshot.locate(place.path)))
    if snapshot.locate(path) in snapshot.listing:
        raise StudioError(f"The skill “{name}” exists already.")
    text = _with_front_matter(wording.text.strip(), name, wording.description or wording.title)
    return file_change(path, None, File(f"{text}\n".encode()), reasoning=wording.reasoning)


def _with_front_matter(text: str, name: str, description: str) -> str:
    """A writer's own front matter stays, except that a skill's name must be its folder's."""
    if not (front := front_matter(text)):
        return f"{named_front_matter(name, description)}\n{text}"
    opening, named, described, closing = named_front_matter(name, description).splitlines(keepends=True)
    own = [line for line in front.splitlines(keepends=True)[1:-1] if not line.startswith("name:")]
    missing = [] if any(line.startswith("description:") for line in own) else [described]
    return "".join([opening, named, *missing, *own, closing, "\n", text[len(front) :].lstrip("\n")])


def _slug(title: str, kind: str, joiner: str) -> str:
    name = title.lower().removesuffix(".json").removeprefix("disciplines/")
    if ".." in name:
        raise StudioError(f"“{title}” is a path, not the name of a {kind}.")
    if not (slug := slug_of(re.sub("[^a-z0-9]", " ", name) if kind == "skill" else name, joiner)):
        raise StudioError(f"A new {kind} needs a name.")
    return slug
