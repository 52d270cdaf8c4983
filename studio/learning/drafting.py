"""From a brief to a proposal: context within the budget, real targets as one enum, and checked updates."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from studio.assets import resource_text
from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.change import Change
from studio.knowledge.entry_form import slug_of
from studio.knowledge.layouts.base import Agent, text_of
from studio.knowledge.prompt import estimate_tokens
from studio.learning.budget import Material, Packed, TokenBudget, pack
from studio.learning.lesson_changes import Wording
from studio.learning.new_notes import with_index_lines
from studio.learning.prior_proposals import earlier_changes
from studio.learning.quoting import headline
from studio.learning.targets import Knowledge, Offer, Updates, checked_related, fullness
from studio.llm import Message, Model, ModelError, Usage
from studio.review.rights import refuse_beyond_rights
from studio.settings import Settings
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Note, Proposal

_SHARES = (0.4, 0.1, 0.08, 0.15)  # For essentials, the definition, earlier changes and background.
_MOST_NOTES = 80


@dataclass(frozen=True)
class Brief:
    """What one job asks. The agent's definition and knowledge, pending changes and rejections are added to it."""

    agent: Agent
    instructions: str
    materials: Sequence[Material]  # The most important first.
    subject: str = ""  # What relevance is measured against. The essential materials, if empty.
    left_out: Sequence[Note] = ()  # What the caller itself held back.
    sources: Mapping[str, str] = field(default_factory=dict)  # Each update cites a key; its reason gains the value.
    may_add: bool = True
    hold_line_budget: bool = False  # Ask once more if additions alone take a file past its budget.
    most_updates: int = 6
    replacing: str = ""  # The id of a pending change that this job revises.


@dataclass(frozen=True)
class DraftedProposal:
    summary: str
    changes: tuple[Change, ...]
    skipped: tuple[Note, ...]
    sent: tuple[Note, ...] = ()
    left_out: tuple[Note, ...] = ()
    model: str = ""
    usage: Usage = field(default_factory=Usage)

    def proposal(self, title: str, origin: str, **fields: object) -> Proposal:
        """Not filed yet. `fields` are any others of Proposal, such as its evidence."""
        account = {
            "model": self.model,
            "input_tokens": self.usage.input_tokens,
            "output_tokens": self.usage.output_tokens,
            "sent": self.sent,
            "left_out": self.left_out,
            "skipped": self.skipped,
        }
        proposal = Proposal.model_validate({"title": headline(title), "origin": origin} | account | fields)
        return proposal.with_changes(self.changes)


def draft(workspace: Workspace, snapshot: Snapshot, brief: Brief, model: Model, control: Control) -> DraftedProposal:
    """Ask the model. If it turns out to read less than the token budget allows, send it less."""
    control.progress("Reading what the agent knows")
    essentials = [material for material in brief.materials if material.essential]
    subject = brief.subject or " ".join(material.text for material in essentials)
    knowledge = Knowledge(snapshot, brief.agent, subject, brief.may_add)
    kinds = [
        essentials,
        _definition(snapshot, brief.agent),
        earlier_changes(workspace, snapshot, brief.agent, subject, brief.replacing),
        [material for material in brief.materials if not material.essential],
    ]
    instructions = f"{brief.instructions.strip()}\n\n{resource_text('instructions/updates.md')}"
    budget = TokenBudget(Settings.load().token_budget)

    def ask_within(tokens: int) -> DraftedProposal:
        offer, packs = _fit(knowledge, kinds, tokens - estimate_tokens(instructions))
        if not offer.targets:
            causes = [note.text for note in offer.left_out] or ["It has no entries that a model may change."]
            raise StudioError(f"Nothing can be proposed for {brief.agent.name}. {causes[0]}")
        # What the job is about comes last, where small models heed it best.
        parts = [*(each for packed in packs[1:] for each in packed.materials), *offer.materials, *packs[0].materials]
        message = Packed(parts).text
        budget.needs_only(estimate_tokens(instructions + message))
        control.progress(f"Asking {model.name}")
        drafted = _converse(model, instructions, message, brief, offer, control)
        sent = [*offer.sent, *(note for packed in packs for note in packed.sent)]
        left_out = [*brief.left_out, *offer.left_out, *(note for packed in packs for note in packed.left_out)]
        return replace(drafted, sent=_brief_list(sent), left_out=_brief_list(left_out), model=model.name)

    return budget.fit(ask_within)


def _definition(snapshot: Snapshot, agent: Agent) -> list[Material]:
    paths = [info.path for info in agent.documents if info.access == "people" and not info.twin_of]
    readable = [path for path in paths if not snapshot.document(path).problem]
    return [Material(f"Definition, which only people change: {path}", text_of(snapshot, path)) for path in readable]


def _fit(knowledge: Knowledge, kinds: Sequence[Sequence[Material]], room: int) -> tuple[Offer, list[Packed]]:
    """Each kind of material is sure of its share. The rest goes to the knowledge, and then to the kinds in turn."""
    needs = [sum(material.tokens for material in kind) for kind in kinds]
    reserved = [min(need, int(room * share)) for need, share in zip(needs, _SHARES, strict=True)]
    offer = knowledge.offer(room - sum(reserved))
    spare = room - sum(reserved) - offer.tokens
    packs = []
    for kind, own in zip(kinds, reserved, strict=True):
        packs.append(pack(kind, own + max(spare, 0)))
        spare += own - packs[-1].tokens
    return offer, packs


def _converse(
    model: Model, instructions: str, message: str, brief: Brief, offer: Offer, control: Control
) -> DraftedProposal:
    shape = offer.shape(list(brief.sources), brief.most_updates)
    messages = [Message("user", message)]
    reply = model.ask(instructions, messages, shape, control)
    drafted = replace(_checked(reply.value, offer, brief), usage=reply.usage)
    if brief.hold_line_budget and (crowded := _crowded(offer.snapshot, drafted.changes)):
        control.progress(f"Asking {model.name} to make room")
        plea = resource_text("instructions/make-room.md").format(files=", ".join(crowded))
        messages += [Message("assistant", reply.value.model_dump_json()), Message("user", plea)]
        with suppress(ModelError):  # The first answer still stands, and the review warns of the size.
            reply = model.ask(instructions, messages, shape, control)
            second = _checked(reply.value, offer, brief)
            drafted = replace(second if second.changes else drafted, usage=drafted.usage + reply.usage)
    return drafted


def _checked(answer: Updates, offer: Offer, brief: Brief) -> DraftedProposal:
    changes: list[Change] = []
    skipped = []
    for update in answer.updates:
        cited = brief.sources.get(getattr(update, "source", ""), "")
        reasoning = f"{update.justification.strip()} {cited}".strip()
        written = Wording(update.text, update.title.strip(), tuple(getattr(update, "related_files", ())), reasoning)
        wording, unknown = checked_related(offer.snapshot, written)
        try:
            change = offer.change(update.target.strip(), wording)
            _refuse_unfit(offer.snapshot, changes, change)
        except StudioError as error:
            skipped.append(Note(label=headline(f"{update.target or 'No target'}: {update.text}"), text=error.message))
            continue
        changes.append(change)
        if change.kind in ("item", "field", "bullet", "paragraph") and _loses_title(change, wording):
            skipped.append(Note(label=headline(f"Title {wording.title}"), text="Entries there have no heading."))
        for name in unknown if change.action != "remove" else ():
            skipped.append(Note(label=headline(f"Related file {name}"), text="The workspace has no such file."))
    return DraftedProposal(answer.summary.strip(), with_index_lines(offer.snapshot, changes), _brief_list(skipped))


def _loses_title(change: Change, wording: Wording) -> bool:
    """A new discipline's title is kept as the name of its file."""
    kept = slug_of(f"{change.path} {change.after}", longest=None)
    return bool(change.after) and slug_of(wording.title) not in kept


def _refuse_unfit(snapshot: Snapshot, accepted: list[Change], change: Change) -> None:
    for other in accepted:
        if change.target and change.target == other.target:
            raise StudioError("Another update already changes that entry.")
        if change.after and (change.path, change.group, change.after) == (other.path, other.group, other.after):
            raise StudioError("It repeats another update.")
    refuse_beyond_rights(snapshot, [change], "model")
    snapshot.apply([*accepted, change])


def _crowded(snapshot: Snapshot, changes: Sequence[Change]) -> list[str]:
    """Files that had entries, and that additions alone would take past their budget."""
    crowded = []
    for path in dict.fromkeys(change.path for change in changes if not change.on_file):
        own, document = [change for change in changes if change.path == path], snapshot.target(path)
        if document.entries and all(change.action == "add" for change in own):
            grown = replace(document, text="\n\n".join([document.text, *(change.after or "" for change in own)]))
            crowded += [path] if fullness(snapshot, grown) > 1 else []
    return crowded


def _brief_list(notes: Sequence[Note]) -> tuple[Note, ...]:
    more = len(notes) - _MOST_NOTES
    return (*notes[:_MOST_NOTES], *([Note(label=f"{more} more")] if more > 0 else []))
