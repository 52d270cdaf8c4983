"""Shows a model an agent's knowledge, offers it the real things that can be done to it, and checks what it picks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from itertools import accumulate
from typing import Any

from pydantic import Field, create_model

from studio.errors import StudioError
from studio.knowledge.change import Change, remove_entry
from studio.knowledge.document import Document
from studio.knowledge.entry import Entry
from studio.knowledge.layouts.base import Agent, LessonPlace
from studio.knowledge.lesson import mentioned_paths
from studio.knowledge.prompt import estimate_tokens
from studio.learning.budget import OVER_BUDGET, Material
from studio.learning.lesson_changes import Wording, add_lesson, habits_of, reword_lesson
from studio.learning.places import open_documents, places_in
from studio.learning.reply_fields import ReplyPart, WholeReply
from studio.text.ranking import most_relevant
from studio.workspace import Snapshot
from studio.workspace.marks import pinned_in
from studio.workspace.records import Note

# Providers cap an enum at 1,000 values and 15,000 characters.
_MOST_NUMBERED, _MOST_PLACES, _PLACES_LENGTH = 200, 80, 10_000
_HOW: list[Any] = ["write", "merge", "replace passage", "shorten", "move", "split", "drop path", "load on demand"]
_NEAR_BUDGET = 0.85
_ON_ENTRY = re.compile(r"(reword|remove) (\d{1,6})")


class Update(ReplyPart):
    target: str
    title: str
    text: str
    justification: str

    def field(self, name: str, otherwise: Any) -> Any:
        """One of those that only some requests ask for."""
        return getattr(self, name, otherwise)


class Updates(WholeReply):
    updates: list[Update]
    summary: str
    note: str


@dataclass
class Offer:
    """The knowledge as one request shows it, and what each target of that request means."""

    snapshot: Snapshot
    materials: list[Material] = field(default_factory=list)
    sent: list[Note] = field(default_factory=list)
    left_out: list[Note] = field(default_factory=list)
    places: dict[str, LessonPlace] = field(default_factory=dict)
    numbered: dict[int, tuple[Document, Entry]] = field(default_factory=dict)
    pinned: set[int] = field(default_factory=set)
    wants_related: bool = False
    may_add: bool = True  # If not, the places take only what is moved or split.
    shown: set[Entry] = field(default_factory=set)

    @property
    def targets(self) -> list[str]:
        free = {number: entry for number, (_, entry) in self.numbered.items() if number not in self.pinned}
        removable = [number for number, entry in free.items() if entry.kind not in ("field", "file")]
        return [*self.places, *(f"reword {number}" for number in free), *(f"remove {number}" for number in removable)]

    @property
    def tokens(self) -> int:
        return sum(material.tokens for material in self.materials) + estimate_tokens(" ".join(self.targets))

    def shape(self, sources: Sequence[str], most: int, may_restructure: bool = False) -> type[Updates]:
        """Enums bind the server alone. We read any text, so that one bad target costs only its own update."""
        fields: dict[str, Any] = {"target": (str, Field(json_schema_extra={"enum": list(self.targets)}))}
        if may_restructure and self.numbered:
            fields |= {"how": (str, Field(json_schema_extra={"enum": _HOW})), "entries": list[int], "passage": str}
        if any(place.kind == "skill" for place in self.places.values()):
            fields["description"] = str
        if self.wants_related:
            fields["related_files"] = (list[str], Field(json_schema_extra={"maxItems": 5}))
        if sources:
            fields["source"] = (str, Field(json_schema_extra={"enum": list(sources)}))
        update: Any = create_model("Update", __base__=Update, **fields)
        updates = (list[update], Field(json_schema_extra={"maxItems": most}))
        return create_model("Updates", __base__=Updates, updates=updates)

    def number_in(self, target: str) -> int:
        """0 for a place."""
        return int(on_entry[2]) if (on_entry := _ON_ENTRY.fullmatch(target)) else 0

    def refuse_unoffered(self, target: str) -> None:
        if self.number_in(target) in self.pinned:
            raise StudioError("A person pinned that entry.")
        if target not in self.targets:
            raise StudioError("That is not something that a model may change in this agent's knowledge.")

    def changeable(self, number: int) -> tuple[Document, Entry]:
        self.refuse_unoffered(f"reword {number}")
        return self.numbered[number]

    def aimed_at(self, target: str) -> tuple[Document, Entry]:
        return self.changeable(self.number_in(target))

    def change(self, target: str, wording: Wording) -> Change:
        """Raises with the cause if the update cannot be proposed."""
        self.refuse_unoffered(target)
        on_entry = _ON_ENTRY.fullmatch(target)
        if on_entry and on_entry[1] == "remove":
            return remove_entry(*self.numbered[int(on_entry[2])], reasoning=wording.reasoning)
        if not wording.text.strip():
            raise StudioError("It has no text.")
        if on_entry:
            return reword_lesson(self.snapshot, *self.numbered[int(on_entry[2])], wording)
        return add_lesson(self.snapshot, self.places[target], wording)


class Knowledge:
    """One agent's changeable knowledge, ranked by how much it bears on `subject`."""

    def __init__(
        self, snapshot: Snapshot, agent: Agent, subject: str, may_add: bool, only: Sequence[Entry] = ()
    ) -> None:
        """With `only`, it is just those entries, in that order."""
        self._snapshot, self._agent, self._may_add, self._is_whole = snapshot, agent, may_add, not only
        self._problems: list[str] = []
        documents = open_documents(snapshot, agent, self._problems)
        self._documents = {document.path: document for document in documents}
        entries = [entry for document in documents for entry in document.entries]
        self._ranked = only or [entries[at] for at in most_relevant(subject, [f"{e.path} {e.text}" for e in entries])]
        places = places_in(snapshot, agent, documents)
        if len(places) > _MOST_PLACES:
            order = {path: at for at, path in enumerate(dict.fromkeys(entry.path for entry in self._ranked))}
            places = sorted(places, key=lambda place: order.get(place.path, -1))[:_MOST_PLACES]
        lengths = accumulate(len(self._target(place)) for place in places)
        self._places = [place for place, length in zip(places, lengths, strict=True) if length <= _PLACES_LENGTH]

    def offer(self, budget: int) -> Offer:
        offer = Offer(self._snapshot, places={self._target(place): place for place in self._places})
        offer.may_add = self._may_add
        offer.left_out += [Note(label="A file that cannot be read", text=problem) for problem in self._problems]
        lines = [
            target + ("" if place.loaded else "  (never read by the agent)") for target, place in offer.places.items()
        ]
        room = budget - 2 * estimate_tokens("\n".join(lines))
        chosen: dict[str, dict[Entry, bool]] = {place.path: {} for place in self._places}
        count = 0
        for entry in self._ranked:
            cost = estimate_tokens(entry.text + entry.group) + 8 + (0 if chosen.get(entry.path) else 30)
            if cost <= room:
                room, count = room - cost, count + 1
                chosen.setdefault(entry.path, {})[entry] = count <= _MOST_NUMBERED
        for path, document in self._documents.items():
            self._show(offer, document, chosen.get(path, {}))
        if lines:
            label = "Targets for a new lesson" if self._may_add else "Places to move a lesson to, or a part of one"
            offer.materials.append(Material(label, "\n".join(lines)))
        return offer

    def _show(self, offer: Offer, document: Document, chosen: dict[Entry, bool]) -> None:
        snapshot, name = self._snapshot, self._short(document.path)
        offer.wants_related |= habits_of(snapshot, document).related
        offer.shown.update(chosen)
        if self._is_whole and (missing := len(document.entries) - len(chosen)):
            text = f"the {missing} least relevant of its {len(document.entries)} entries, {OVER_BUDGET}"
            offer.left_out.append(Note(label=name, text=text))
        if not chosen:
            return
        pinned = {(entry.group, entry.text) for entry in pinned_in(snapshot, snapshot.locate(document.path))}
        lines, group = [], ""
        for entry in filter(chosen.__contains__, document.entries):
            if entry.group != group:
                lines.append(f"{entry.group}:")
            group, tag = entry.group, "-"
            if chosen[entry] and not entry.literal and (entry.kind, entry.group) != ("field", "discipline"):
                number = len(offer.numbered) + 1
                offer.numbered[number] = (document, entry)
                if (entry.group, entry.text) in pinned:
                    offer.pinned.add(number)
                tag = f"[{number}, pinned]" if number in offer.pinned else f"[{number}]"
            lines.append(f"{tag} {entry.text}")
        if fullness(snapshot, document) >= _NEAR_BUDGET:
            lines.append(
                f"(This file has {document.line_count} lines, and its budget is {snapshot.config.lines} lines or "
                f"{snapshot.config.file_tokens} tokens. Merge or replace entries before you add one.)"
            )
        offer.materials.append(Material(f"Knowledge: {name}", "\n".join(lines)))
        offer.sent.append(Note(label=name, text=f"about {offer.materials[-1].tokens:,} tokens"))

    def _short(self, path: str) -> str:
        return path.removeprefix(f"{self._agent.root}/")

    def _target(self, place: LessonPlace) -> str:
        if place.kind in ("discipline", "skill"):
            return f"start a new {place.kind}"
        name = f"{'add to' if self._may_add else 'put in'} {self._short(place.path)} {place.group[:60]}"
        if place.kind == "note":
            name = "start a new note" + (f" in {self._short(place.path)}" if place.path != self._agent.root else "")
        # Strict schemas allow no quotes or line breaks in an enum.
        return re.sub(r'["\\\s]+', " ", name).strip()


def fullness(snapshot: Snapshot, document: Document) -> float:
    """The share of its budget that a Markdown file of lessons takes."""
    if document.split in ("json", "whole"):
        return 0.0
    return max(
        document.line_count / snapshot.config.lines, estimate_tokens(document.text) / snapshot.config.file_tokens
    )


def checked_related(snapshot: Snapshot, wording: Wording) -> tuple[Wording, list[str]]:
    """The wording with only those related files that the workspace has, and the names that it does not have."""
    found, unknown = [], []
    for name in filter(str.strip, wording.related):
        path = next(iter(mentioned_paths(f"`{name.strip(' `')}`")), name).replace("\\", "/").removeprefix("./")
        folder = path.rstrip("/") + "/"
        if path in snapshot.listing or any(p.startswith(folder) or fnmatchcase(p, path) for p in snapshot.listing):
            found.append(path)
        elif len(endings := [known for known in snapshot.listing if known.endswith(f"/{path}")]) == 1:
            found += endings
        else:
            unknown.append(name)
    return replace(wording, related=tuple(dict.fromkeys(found))), unknown
