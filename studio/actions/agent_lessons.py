"""What an agent may tell the studio: a lesson to review, and whether one that it was given helped or was wrong."""

import time
from collections.abc import Iterable
from dataclasses import replace

from studio.actions.recalling import closest_lessons
from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.knowledge.entry import Entry
from studio.knowledge.entry_form import short_title
from studio.knowledge.layouts.base import Agent, LessonPlace
from studio.knowledge.lesson import mentioned_paths, read_lesson
from studio.knowledge.tools import TOOLS
from studio.learning.lesson_changes import Wording, add_lesson, reword_lesson
from studio.learning.new_notes import with_index_lines
from studio.learning.places import ranked_places
from studio.repository.repository import Busy
from studio.review import Inbox
from studio.review.inbox import Pending
from studio.review.precedents import Offered, offer_lesson
from studio.review.resolve_path import resolve_file
from studio.review.twins import wording
from studio.serving.index import with_index
from studio.serving.ranking import Recalled, lessons_with_id
from studio.text.encoding import encodable, with_lf
from studio.text.front_matter import body_of
from studio.text.secrets import redact
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Note, Proposal
from studio.workspace.usage import Outcome, lesson_id, note_outcome

LONGEST_LESSON, LONGEST_REASON = 4_000, 2_000  # Characters.
MOST_AN_HOUR, MOST_WAITING = 20, 100
_ORIGIN = "agent"
_LOCK_PATIENCE = 15
_GENERAL_NOTES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")


class AgentLessons:
    """Serves one running agent, which `confined_to` keeps to one agent's knowledge. It is not thread-safe."""

    def __init__(self, workspace: Workspace, tool: str = "", confined_to: str = "") -> None:
        self._workspace, self._tool, self._confined_to = workspace, tool, confined_to
        self._filed_at: list[float] = []

    def agent_meant(self, named: str) -> str:
        if named and self._confined_to:
            asked, own = with_index(self._workspace, lambda index: (index.agent(named), index.agent(self._confined_to)))
            if asked.id != own.id:
                raise StudioError(f"This server serves only {own.name}. Leave “agent” out.")
        return named or self._confined_to

    def propose(self, text: str, reason: str, agent: str = "", file: str = "", replaces: str = "") -> Offered:
        text, reason = _checked("text", text, LONGEST_LESSON), _checked("reason", reason, LONGEST_REASON)
        snapshot, inbox = self._workspace.snapshot(), Inbox(self._workspace)
        owner = snapshot.agent(name) if (name := self.agent_meant(agent)) else None
        pending = inbox.pending(snapshot)
        if replaces:
            change = _replacement(snapshot, self._lesson(replaces, owner), Wording(text, reasoning=reason))
        else:
            path = resolve_file(snapshot, file, owner) if file.strip() else ""
            if owner and path and snapshot.owner(path) != owner:
                raise StudioError(f"{path} is not one of {owner.name}'s knowledge files. Leave “file” out.")
            owner = owner or (snapshot.owner(path) if path else None)
            if known := self._known(snapshot, owner, text):
                return Offered("known", f"This is known already: {known.path}:{known.line} says it. Nothing was filed.")
            earlier = [c for p in pending.proposals for c in p.changes] + [r.change for r in inbox.rejections(snapshot)]
            related = tuple(dict.fromkeys(p for p in mentioned_paths(f"{text} {reason}") if p in snapshot.listing))
            new = Wording(text, related=related)
            change = _offered_before(snapshot, owner, earlier, text) or self._addition(snapshot, owner, path, new)
        proposal = Proposal(
            title=short_title(read_lesson(text).title or text),
            origin=_ORIGIN,
            evidence=(Note(label="Proposed by", text=TOOLS[self._tool].label),) if self._tool in TOOLS else (),
            changes=with_index_lines(snapshot, [replace(change, id="", number=0, tie="", reasoning=reason)]),
        )
        return self._offer(inbox, proposal, pending)

    def report(self, lesson: str, outcome: Outcome, note: str = "") -> str:
        note = redact(_checked("note", note, LONGEST_REASON)) if note.strip() else ""
        head = self._workspace.at()
        found = self._lesson(lesson, head.agent(self._confined_to) if self._confined_to else None)
        owner = head.owner(found.path)
        note_outcome(self._workspace, found.id, owner.id if owner else "", outcome, note, self._tool)
        if outcome == "helped":
            return "Noted."
        return "The curator will see this under Health. If you know what is right, propose it with “replaces”."

    def _offer(self, inbox: Inbox, proposal: Proposal, pending: Pending) -> Offered:
        self._filed_at = [at for at in self._filed_at if at > time.monotonic() - 3600]
        if len(self._filed_at) >= MOST_AN_HOUR:
            raise StudioError(f"Nothing was filed: the limit is {MOST_AN_HOUR} lessons an hour. Go on with your task.")
        if sum(each.origin == _ORIGIN for each in pending.cards.proposals) >= MOST_WAITING:
            raise StudioError(
                f"Nothing was filed: {MOST_WAITING} lessons from agents wait for review, which is the limit. "
                "Tell the person, and go on with your task."
            )
        try:
            with self._workspace.repository.lock(_LOCK_PATIENCE):
                offered = offer_lesson(inbox, proposal)
        except Busy:  # Filing needs no lock, and the inbox folds a repeat into its first card.
            filed = inbox.file(proposal)
            offered = Offered("filed", f"Filed as {filed.id}, for a person to review.", filed.id)
        if offered.status in ("filed", "pending"):
            self._filed_at.append(time.monotonic())
        return offered

    def _lesson(self, key: str, owner: Agent | None) -> Recalled:
        found = with_index(self._workspace, lambda index: lessons_with_id(index.database, encodable(key).strip()))
        own = {info.path for info in owner.documents} if owner else None
        for lesson in found:
            if own is None or lesson.path in own:
                return lesson
        whose = f" of {owner.name}" if owner else ""
        raise StudioError(f"No committed lesson{whose} has the id “{key[:40]}”. It may have changed, so recall again.")

    def _known(self, snapshot: Snapshot, owner: Agent | None, text: str) -> Entry | Recalled | None:
        """Among the agent's committed lessons, or everyone's if none is named."""
        head = self._workspace.at()
        paths = [i.path for i in owner.documents if i.access != "log"] if owner else []
        in_use = [path for path in paths if snapshot.locate(snapshot.proposal_path(path)) == path]
        entries = (entry for path in in_use for entry in head.document(path).entries)
        known: Iterable[Entry | Recalled] = entries if owner else closest_lessons(self._workspace, text, 10)
        return next((each for each in known if _says(each.text, text)), None)

    def _addition(self, snapshot: Snapshot, owner: Agent | None, path: str, new: Wording) -> Change:
        text = new.text
        owner = owner or (None if path else self._best_owner(snapshot, text))
        places = [
            place for place in (ranked_places(snapshot, owner, text) if owner else ()) if path in ("", place.path)
        ]
        if not places and not path:
            raise StudioError("There is no knowledge file that a lesson could go in. Ask the person to start one.")
        return add_lesson(snapshot, places[0] if places else LessonPlace(path), new)

    def _best_owner(self, snapshot: Snapshot, text: str) -> Agent | None:
        """The one that knows most about the subject, else the general notes, those that this tool reads first."""
        general = [name for name in _GENERAL_NOTES if snapshot.info(name)]
        if self._tool in TOOLS:
            general.sort(key=lambda name: not TOOLS[self._tool].own.search(name))
        paths = [each.path for each in closest_lessons(self._workspace, text, 10, fitting=bool(general))] + general
        owners = (*filter(None, map(snapshot.owner, paths)), *snapshot.agents)
        return next((owner for owner in owners if snapshot.writable(owner)), None)


def _checked(name: str, text: str, longest: int) -> str:
    if not text.strip():
        raise StudioError(f"“{name}” is empty.")
    if len(text) > longest:
        raise StudioError(f"“{name}” has {len(text):,} characters, past the limit of {longest:,}. Make it shorter.")
    return with_lf(encodable(text)).strip()


def _says(written: str, offered: str) -> bool:
    """Whether two texts are one lesson, though a file gave one of them a heading."""
    (title, body, _), (offered_title, offered_body, _) = wording(written), wording(offered)
    return (body or title) == (offered_body or offered_title) and offered_title in ((), title)


def _offered_before(snapshot: Snapshot, owner: Agent | None, changes: Iterable[Change], text: str) -> Change | None:
    """A repeat takes the first one's place and form, so that it is known for one wherever it would go today."""
    arrivals = (change for change in changes if change.action in ("add", "create"))
    adds = (c for c in arrivals if _says(body_of(c.after or "").strip(), text))
    return next((change for change in adds if owner in (None, snapshot.owner(change.path))), None)


def _replacement(snapshot: Snapshot, lesson: Recalled, new: Wording) -> Change:
    document = snapshot.target(snapshot.proposal_path(lesson.path))
    entry = next((entry for entry in document.entries if lesson_id(entry) == lesson.id), None)
    if entry is None:
        raise StudioError("Someone has changed that lesson since it was committed. Propose yours without “replaces”.")
    return reword_lesson(snapshot, document, entry, new)
