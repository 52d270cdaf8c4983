"""Another place for a proposed lesson."""

from dataclasses import replace

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.knowledge.layouts.base import Agent, LessonPlace
from studio.knowledge.memory_index import NOTE_TIE
from studio.learning.lesson_changes import relocated
from studio.learning.new_notes import with_index_lines
from studio.learning.places import ranked_places
from studio.review import Inbox
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Proposal


def can_change_place(proposal: Proposal, change: Change) -> bool:
    if proposal.kind.in_files or proposal.kind.committed:
        return False
    if change.tie.startswith(NOTE_TIE):  # Its index line only follows the note.
        return change.action == "create" and not proposal.is_public
    return change.action == "add" and change.kind != "field"


def places_for(snapshot: Snapshot, agent: Agent, proposal: Proposal, change: Change) -> list[LessonPlace]:
    """A new note takes a second change, which cannot be added to a proposal that the team has."""
    kinds = ("entry",) if proposal.is_public else ("entry", "note")
    return [place for place in ranked_places(snapshot, agent, change.after or "") if place.kind in kinds]


def involves_a_note(change: Change, place: LessonPlace) -> bool:
    """Then the proposal gains or loses an index line, which no verdict on one change can express."""
    return place.kind == "note" or change.action == "create"


def refile(workspace: Workspace, proposal_id: str, change: Change, place: LessonPlace) -> None:
    """Rewrites the proposal with the lesson in its new place. `change` is in the reviewer's wording."""
    snapshot, tie = workspace.snapshot(), change.tie if change.action == "create" else ""
    # Without its id, the change gets a new one, and no verdict on the old place holds for it.
    moved = replace(relocated(snapshot, change, place), id="", tie="" if tie else change.tie)

    def swap(proposal: Proposal | None) -> Proposal:
        if proposal is None:
            raise StudioError("That proposal is no longer pending.")
        old = proposal.change(change.id)
        kept = [each for each in proposal.changes if each is old or not tie or each.tie != tie]
        at = kept.index(old)
        return proposal.with_changes([*kept[:at], *with_index_lines(snapshot, [moved]), *kept[at + 1 :]])

    Inbox(workspace).update(proposal_id, swap)
