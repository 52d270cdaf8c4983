"""Where an agent can be given a new lesson."""

import re
from collections.abc import Sequence
from dataclasses import replace

from studio.errors import StudioError
from studio.knowledge.document import Document
from studio.knowledge.entry import Entry
from studio.knowledge.layouts import layout_of
from studio.knowledge.layouts.base import Agent, LessonPlace
from studio.knowledge.paths import folder_of, in_words, label_of, name_of
from studio.learning.new_notes import note_folders
from studio.text.ranking import relevance
from studio.workspace import Snapshot

_FOR_LESSONS = re.compile(r"learn|lesson|gotcha|pitfall|project.specific", re.I)
_FOR_MANNER = re.compile(r"\b(?:tone|voice|communication)\b", re.I)
_MANNER = re.compile(
    r"\b(?:tone|concise|brief(?:ly)?|terse|succinct|verbose|wordy|polite|friendly|formal|informal|rude|jargon|emojis?"
    r"|apologi[sz]\w+|greet\w*|small talk|bullet points|plain (?:english|language|words))\b"
    r"|\b(?:answers?|repl(?:y|ies)|responses?|sentences?)\b(?: \w+){0,3} (?:short|long|simple|clear)(?:e?r)?\b"
    r"|\b(?:short|long|simple|clear)(?:e?r)? (?:answers?|repl(?:y|ies)|responses?|sentences?)\b",
    re.I,
)
_WORD = re.compile(r"[^\W_]{3,}")
_SAME_SUBJECT = 0.6  # The share of the words in a note's title.


def open_documents(snapshot: Snapshot, agent: Agent, problems: list[str] | None = None) -> list[Document]:
    """What a model may change, under the paths that proposals use. A file that is yet to be made is empty."""
    documents = []
    for path in snapshot.writable(agent):
        try:
            documents.append(snapshot.target(path))
        except StudioError as error:
            if problems is not None:
                problems.append(error.message)
    return documents


def places_in(snapshot: Snapshot, agent: Agent, documents: Sequence[Document]) -> list[LessonPlace]:
    layout = layout_of(agent)
    places = [place for document in documents for place in layout.places(snapshot, agent, document)]
    places = [replace(place, loaded=_is_loaded(snapshot, place)) for place in places]
    places += layout.folder_places(agent).values()
    places += [LessonPlace(folder, kind="note") for folder in note_folders(documents)]
    return sorted(places, key=lambda place: not place.loaded)


def _is_loaded(snapshot: Snapshot, place: LessonPlace) -> bool:
    located = snapshot.locate(place.path)
    end = len(snapshot.document(located).text)
    return not snapshot.never_loaded(Entry(located, place.group, "item", "", "", end=end))


def ranked_places(snapshot: Snapshot, agent: Agent, subject: str) -> list[LessonPlace]:
    """The existing places and new notes, best match for `subject` first. One meant for lessons wins a close call."""
    documents = {document.path: document for document in open_documents(snapshot, agent)}
    everywhere = places_in(snapshot, agent, list(documents.values()))
    places = [place for place in everywhere if place.kind == "entry"]
    by_file = dict(zip(documents, relevance(subject, [_gist(d) for d in documents.values()]), strict=True))
    by_place = relevance(subject, [_gist(documents[place.path], place.group) for place in places])

    about_manner = bool(_MANNER.search(subject))  # Such a lesson seldom shares a word with those beside it.

    def merit(at: int) -> tuple[bool, bool, bool, float, bool]:
        place = places[at]
        for_lessons = bool(_FOR_LESSONS.search(f"{name_of(place.path)} {place.group}"))
        whole = documents[place.path].split == "whole"
        score = (2 * by_file[place.path] + by_place[at] + 0.1) * (2 if for_lessons else 0.5 if whole else 1)
        # In a tool's tree, a nested or scoped file would keep the lesson from most of the work.
        is_general = not agent.tool or snapshot.loading(place.path).when == "always"
        is_tone = about_manner and bool(_FOR_MANNER.search(f"{name_of(place.path)} {place.group}"))
        return place.loaded, is_general, is_tone, score, "/disciplines/" not in place.path

    ranked = [places[at] for at in sorted(range(len(places)), key=merit, reverse=True)]
    for new in (place for place in everywhere if place.kind == "note"):
        # A new note comes before the folder's files, except a note whose own subject this is.
        beside = [place for place in ranked if place.kind == "entry" and folder_of(place.path) == new.path]
        fitting = [place for place in beside if _is_about(documents[place.path], subject)]
        at = ranked.index(beside[0]) if beside else len(ranked)
        ranked[at:] = [*fitting, new, *(place for place in ranked[at:] if place not in fitting)]
    return ranked


def _is_about(note: Document, subject: str) -> bool:
    title = note.entries[0].title if note.split == "whole" and note.entries else ""
    named, said = ({word.removesuffix("s") for word in _WORD.findall(text.casefold())} for text in (title, subject))
    return bool(named) and len(named & said) >= _SAME_SUBJECT * len(named)


def _gist(document: Document, group: str = "") -> str:
    texts = [entry.text for entry in document.entries if group in ("", entry.group)]
    return " ".join([label_of(document.path), in_words(group), *texts])
