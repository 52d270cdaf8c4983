"""Where an agent can be given a new lesson."""

import re
from collections.abc import Sequence
from dataclasses import replace

from studio.errors import StudioError
from studio.knowledge.document import Document
from studio.knowledge.entry import Entry
from studio.knowledge.layouts import layout_of
from studio.knowledge.layouts.base import Agent, LessonPlace
from studio.knowledge.paths import in_words, label_of, name_of
from studio.text.ranking import relevance
from studio.workspace import Snapshot

_FOR_LESSONS = re.compile(r"learn|lesson|gotcha|pitfall|project.specific", re.I)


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
    return sorted(places, key=lambda place: not place.loaded)


def _is_loaded(snapshot: Snapshot, place: LessonPlace) -> bool:
    located = snapshot.locate(place.path)
    end = len(snapshot.document(located).text)
    return not snapshot.never_loaded(Entry(located, place.group, "item", "", "", end=end))


def ranked_places(snapshot: Snapshot, agent: Agent, subject: str) -> list[LessonPlace]:
    """The existing places, best match for `subject` first. A place that is meant for lessons wins a close call."""
    documents = {document.path: document for document in open_documents(snapshot, agent)}
    places = [place for place in places_in(snapshot, agent, list(documents.values())) if place.kind == "entry"]
    by_file = dict(zip(documents, relevance(subject, [_gist(d) for d in documents.values()]), strict=True))
    by_place = relevance(subject, [_gist(documents[place.path], place.group) for place in places])

    def merit(at: int) -> tuple[bool, float, bool]:
        place = places[at]
        for_lessons = bool(_FOR_LESSONS.search(f"{name_of(place.path)} {place.group}"))
        whole = documents[place.path].split == "whole"
        score = (2 * by_file[place.path] + by_place[at] + 0.1) * (2 if for_lessons else 0.5 if whole else 1)
        return place.loaded, score, "/disciplines/" not in place.path

    return [places[at] for at in sorted(range(len(places)), key=merit, reverse=True)]


def _gist(document: Document, group: str = "") -> str:
    texts = [entry.text for entry in document.entries if group in ("", entry.group)]
    return " ".join([label_of(document.path), in_words(group), *texts])
