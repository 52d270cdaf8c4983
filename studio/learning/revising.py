"""A reviewer sends a change back with a comment, and a revised one takes its place."""

from dataclasses import replace

from studio.assets import resource_text
from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.change import Change
from studio.knowledge.memory_index import NOTE_TIE
from studio.learning.budget import Material
from studio.learning.drafting import Brief, DraftedProposal, abridged, draft
from studio.learning.prior_proposals import describe
from studio.learning.quoting import evidence
from studio.learning.triggers import SentBack
from studio.llm import Model
from studio.review import Inbox
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Proposal
from studio.workspace.stored import new_id


class AlreadyDecided(StudioError):
    """No retry can help."""


def revise(workspace: Workspace, snapshot: Snapshot, sent: SentBack, model: Model, control: Control) -> Proposal:
    """Stores the revision, and returns the proposal that holds it."""
    inbox = Inbox(workspace)
    pending = inbox.pending(snapshot)
    proposal = _still_holding(next((each for each in pending.proposals if each.id == sent.proposal), None), sent)
    change = proposal.change(sent.change)
    agent = snapshot.owner(change.path)
    if agent is None:
        raise StudioError(f"{change.path} is not an agent's knowledge. Edit the change yourself.")
    verdict = pending.verdicts[proposal.id].get(change.id)
    seen = verdict.amended if verdict and verdict.amended else change
    # The evidence of a proposal for several agents may quote the knowledge of the others.
    told = "\n".join(f"{note.label}: {note.text}" for note in proposal.evidence if len(proposal.agents) < 2)
    materials = [
        Material("What the change was based on", told, essential=True),
        Material(
            "The change that was sent back", f"{describe(seen, 20_000)}\nIts reason: {seen.reasoning}", essential=True
        ),
        Material("The reviewer's comment", sent.comment, essential=True),
        *(Material(name, text) for name, text in proposal.attachments.items()),
    ]
    brief = Brief(agent, resource_text("instructions/revise.md"), materials, most_updates=3, replacing=change.id)
    drafted = draft(workspace, snapshot, brief, model, control)
    if not drafted.changes:
        causes = "".join(f" {note.text}" for note in drafted.skipped[:1])
        raise StudioError(f"{model.name} gave no usable revision, so the change stays as it was.{causes}")
    control.check()
    notes = evidence(("Sent back", f"{sent.comment}\nIt was: {describe(seen, 600)}"))
    if proposal.rights != "model":
        # A colleague's proposal is not ours to rewrite, and a model's text must not gain a person's rights.
        revision = drafted.proposal(
            f"Revised: {proposal.title}", proposal.origin, evidence=(*proposal.evidence, *notes)
        )
        return inbox.file(revision, snapshot)

    def swap(current: Proposal | None) -> Proposal:
        current = _still_holding(current, sent)
        return _revised(current.model_copy(update={"evidence": (*current.evidence, *notes)}), change, drafted)

    return inbox.update(proposal.id, swap) or proposal


def _still_holding(proposal: Proposal | None, sent: SentBack) -> Proposal:
    if proposal and any(change.id == sent.change for change in proposal.changes):
        return proposal
    raise AlreadyDecided("The change that was sent back has been decided or revised since, so it stays as it is.")


def _revised(proposal: Proposal, old: Change, drafted: DraftedProposal) -> Proposal:
    # A note's index line goes with it, since the revision brings its own.
    is_note = old.action == "create" and old.tie.startswith(NOTE_TIE)
    kept = [change for change in proposal.changes if not is_note or change.id == old.id or change.tie != old.tie]
    at = kept.index(proposal.change(old.id))
    tie = drafted.changes[0].tie or ("" if is_note else old.tie)
    # A new id voids the verdict on the old wording; the number stays.
    first = replace(drafted.changes[0], id=new_id(), number=old.number, tie=tie)
    models = dict.fromkeys(filter(None, [*proposal.model.split(", "), drafted.model]))
    account = {
        "model": ", ".join(models),
        "input_tokens": proposal.input_tokens + drafted.usage.input_tokens,
        "output_tokens": proposal.output_tokens + drafted.usage.output_tokens,
        "sent": tuple(dict.fromkeys((*proposal.sent, *abridged(drafted.sent)))),
        "left_out": tuple(dict.fromkeys((*proposal.left_out, *abridged(drafted.left_out)))),
        "skipped": (*proposal.skipped, *drafted.skipped),
        "evidence": (*proposal.evidence, *evidence(("The model's note", drafted.note))),
    }
    changes = [*kept[:at], first, *drafted.changes[1:], *kept[at + 1 :]]
    return proposal.model_copy(update=account).with_changes(changes)
