"""“Share with the project”: a lesson from a personal folder, proposed to a repository. The personal copy stays."""

from pathlib import Path

from studio.errors import StudioError
from studio.knowledge.document import Document
from studio.knowledge.entry import Entry
from studio.knowledge.entry_form import short_title
from studio.knowledge.layouts.base import LessonPlace
from studio.knowledge.lesson import read_lesson
from studio.knowledge.markdown_spans import BULLET
from studio.knowledge.paths import in_words
from studio.learning.lesson_changes import Wording, add_lesson
from studio.learning.places import ranked_places
from studio.review import Inbox
from studio.text.encoding import folded
from studio.text.front_matter import front_matter, read_front_matter
from studio.wording import counted
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Note, Proposal

_INSTRUCTIONS = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")
_REASON = "Learned in one person's own notes, and shared so that everyone's agents know it."


def open_project(personal: Workspace, folder: Path | None = None) -> Workspace:
    if (folder := folder or personal.repository.project) is None:
        raise StudioError("This folder belongs to no project. Name one with --project FOLDER.")
    project = Workspace(folder, via=personal.via)
    if project.repository.top == personal.repository.top:
        raise StudioError("That is the folder that the lesson is in. Choose the project's folder.")
    return project


def entry_with(document: Document, words: str) -> Entry:
    found = [entry for entry in document.entries if folded(words) in folded(entry.text)]
    if len(found) != 1:
        holding = f" with “{words}”" if words else ""
        raise StudioError(f"{document.path} has {counted(len(found), 'lesson')}{holding}. Pick one with --entry WORDS.")
    return found[0]


def wording_of(entry: Entry) -> Wording:
    """Without its bullet, heading or front matter, which names the conversation that it came from."""
    if front := front_matter(entry.text):
        name = read_front_matter(entry.text).values.get("name", "")
        return Wording(entry.text[len(front) :].strip(), in_words(name))
    if bullet := BULLET.match(entry.text):
        return Wording(entry.text[bullet.end() :].replace("\n" + " " * bullet.end(), "\n"))
    lesson = read_lesson(entry.text)
    return Wording(lesson.body, lesson.title) if lesson.title and lesson.body else Wording(entry.text)


def destinations(snapshot: Snapshot) -> list[str]:
    """The project's own instructions come first. One that has none is offered a new AGENTS.md."""
    paths = [path for agent in snapshot.agents for path in snapshot.writable(agent)]
    usual = next((path for path in _INSTRUCTIONS if path in paths and snapshot.document(path).entries), "AGENTS.md")
    return list(dict.fromkeys([usual, *paths]))


def places_for(snapshot: Snapshot, path: str, text: str) -> list[LessonPlace]:
    """The best match first."""
    owner = snapshot.owner(path)
    ranked = ranked_places(snapshot, owner, text) if owner else []
    return [place for place in ranked if place.path == path] or [LessonPlace(path)]


def contribute(project: Workspace, wording: Wording, place: LessonPlace, source: str) -> Proposal:
    """It has a model's rights, since an agent wrote the lesson. `source` is its file in the personal folder."""
    snapshot = project.snapshot()
    if not (words := folded(wording.text).split()):
        raise StudioError("The lesson is empty.")
    if f" {' '.join(words)} " in f" {' '.join(folded(snapshot.target(place.path).text).split())} ":
        raise StudioError(f"{place.path} says that already.")
    change = add_lesson(snapshot, place, Wording(wording.text, wording.title, reasoning=_REASON))
    inbox = Inbox(project)
    if any(
        (c.path, c.after) == (change.path, change.after) for p in inbox.pending(snapshot).proposals for c in p.changes
    ):
        raise StudioError(f"That lesson is waiting in the Inbox of {project.folder.name} already.")
    proposal = Proposal(
        title=wording.title or short_title(wording.text),
        origin="personal",
        evidence=(Note(label="From a personal note", text=source),),
        changes=(change,),
    )
    return inbox.file(proposal, snapshot)
