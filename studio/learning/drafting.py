"""From a brief to a proposal: context within the budget, real targets as one enum, and checked updates."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from studio.assets import resource_text
from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.change import Change
from studio.knowledge.entry import Entry
from studio.knowledge.layouts.base import Agent, text_of
from studio.knowledge.prompt import estimate_tokens
from studio.learning.budget import Material, Packed, TokenBudget, pack
from studio.learning.look_ups import LOOK_UP_SHARE, Inquiry, look_up_instructions
from studio.learning.prior_proposals import earlier_changes
from studio.learning.quoting import evidence, headline
from studio.learning.readable_code import ReadableCode
from studio.learning.story import Story
from studio.learning.targets import Knowledge, Offer, Updates, fullness
from studio.learning.usable_updates import usable
from studio.llm import Message, Model, ModelError, Usage
from studio.settings import Settings
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Note, Proposal

_SHARES = (0.4, 0.1, 0.08, 0.15)  # For essentials, the definition, earlier changes and background.
_STORY_SHARE = 0.27  # For each, taken before the others. They also get what the others leave.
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
    may_restructure: bool = False  # It may merge, shorten, move and split entries, and replace a passage.
    code: ReadableCode | None = None  # With it, the model may look things up.
    batch: Sequence[Entry] = ()  # If given, the only knowledge that is shown, with what fits of `neighbours`.
    neighbours: Sequence[Entry] = ()
    stories: Sequence[Story] = ()  # Each has a share of its own.
    earlier: Sequence[Change] = ()  # What the job's earlier batches gave.
    budget: TokenBudget | None = None  # Shared by the batches, so that only the first has to find out what fits.


@dataclass(frozen=True)
class DraftedProposal:
    summary: str = ""
    changes: tuple[Change, ...] = ()
    skipped: tuple[Note, ...] = ()
    sent: tuple[Note, ...] = ()
    left_out: tuple[Note, ...] = ()
    model: str = ""
    usage: Usage = field(default_factory=Usage)
    note: str = ""  # From the model to the reviewer.
    looked_up: tuple[Note, ...] = ()
    shown: frozenset[Entry] = frozenset()

    def __add__(self, other: "DraftedProposal") -> "DraftedProposal":
        """What two requests of one job gave."""
        return DraftedProposal(
            self.summary if self.changes else other.summary,
            self.changes + other.changes,
            self.skipped + other.skipped,
            tuple(dict.fromkeys(self.sent + other.sent)),
            tuple(dict.fromkeys(self.left_out + other.left_out)),
            self.model or other.model,
            self.usage + other.usage,
            f"{self.note}\n{other.note}".strip(),
            self.looked_up + other.looked_up,
        )

    def proposal(self, title: str, origin: str, **fields: object) -> Proposal:
        """Not filed yet. `fields` are any others of Proposal, such as its evidence."""
        account = {
            "model": self.model,
            "input_tokens": self.usage.input_tokens,
            "output_tokens": self.usage.output_tokens,
            "sent": (*abridged(self.sent), *self.looked_up),
            "left_out": abridged(self.left_out),
            "skipped": abridged(self.skipped),
        }
        proposal = Proposal.model_validate({"title": headline(title), "origin": origin} | account | fields)
        notes = (*evidence(("The model's note", self.note)), *proposal.evidence)
        return proposal.model_copy(update={"evidence": notes}).with_changes(self.changes)


def draft(workspace: Workspace, snapshot: Snapshot, brief: Brief, model: Model, control: Control) -> DraftedProposal:
    """Ask the model. If it turns out to read less than the token budget allows, send it less."""
    progress: Callable[[str], None] = (lambda _: None) if brief.batch else control.progress  # Batches are counted.
    progress("Reading what the agent knows")
    essentials = [material for material in brief.materials if material.essential]
    subject = brief.subject or " ".join(material.text for material in essentials)
    knowledge = Knowledge(snapshot, brief.agent, subject, brief.may_add, [*brief.batch, *brief.neighbours])
    kinds = [
        essentials,
        definition_materials(snapshot, brief.agent),
        earlier_changes(workspace, snapshot, brief.agent, subject, brief.replacing),
        [material for material in brief.materials if not material.essential],
    ]
    instructions = "\n\n".join(part.strip() for part in _instructions(brief))
    budget = brief.budget or TokenBudget(Settings.load().token_budget)

    def ask_within(tokens: int) -> DraftedProposal:
        for_look_ups = int(tokens * LOOK_UP_SHARE) if brief.code else 0
        room = tokens - for_look_ups - estimate_tokens(instructions)
        offer, packs = _fit_with_stories(knowledge, kinds, brief.stories, room)
        if brief.batch and offer.shown.isdisjoint(brief.batch):
            return DraftedProposal()
        if not offer.targets:
            causes = [note.text for note in offer.left_out] or ["It has no entries that a model may change."]
            raise StudioError(f"Nothing can be proposed for {brief.agent.name}. {causes[0]}")
        # What the job is about comes last, where small models heed it best.
        parts = [*(each for packed in packs[1:] for each in packed.materials), *offer.materials, *packs[0].materials]
        message = Packed(parts).text
        budget.needs_only(estimate_tokens(instructions + message))
        progress(f"Asking {model.name}")
        inquiry = Inquiry(model, brief.code, tokens - estimate_tokens(instructions + message), control)
        drafted = _converse(inquiry, instructions, message, brief, offer, control)
        drafted = replace(drafted, looked_up=tuple(inquiry.looked_up), shown=frozenset(offer.shown))
        sent = [*offer.sent, *(note for packed in packs for note in packed.sent)]
        left_out = [*brief.left_out, *offer.left_out, *(note for packed in packs for note in packed.left_out)]
        return replace(drafted, sent=tuple(sent), left_out=tuple(left_out), model=model.name)

    return budget.fit(ask_within)


def _instructions(brief: Brief) -> Iterator[str]:
    yield from (brief.instructions, resource_text("instructions/updates.md"))
    if brief.may_restructure:
        yield resource_text("instructions/restructuring.md")
    if brief.code:
        yield look_up_instructions()


def definition_materials(snapshot: Snapshot, agent: Agent) -> list[Material]:
    paths = [info.path for info in agent.documents if info.access == "people" and not info.twin_of]
    readable = [path for path in paths if not snapshot.document(path).problem]
    return [Material(f"Definition, which only people change: {path}", text_of(snapshot, path)) for path in readable]


def _fit_with_stories(
    knowledge: Knowledge, kinds: Sequence[Sequence[Material]], stories: Sequence[Story], room: int
) -> tuple[Offer, list[Packed]]:
    reserved = [min(story.tokens, int(room * _STORY_SHARE)) for story in stories]
    offer, packs = _fit(knowledge, kinds, room - sum(reserved))
    spare = room - sum(reserved) - offer.tokens - sum(packed.tokens for packed in packs)
    for story, own in zip(stories, reserved, strict=True):
        told = story.within(own + max(spare, 0))
        spare += own - told.tokens
        packs[0] = Packed(
            packs[0].materials + told.materials, packs[0].sent + told.sent, packs[0].left_out + told.left_out
        )
    return offer, packs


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
    inquiry: Inquiry, instructions: str, message: str, brief: Brief, offer: Offer, control: Control
) -> DraftedProposal:
    shape = offer.shape(list(brief.sources), brief.most_updates, brief.may_restructure)
    messages = [Message("user", message)]
    reply = inquiry.ask(instructions, messages, shape)
    drafted = replace(_checked(reply.value, offer, brief), usage=reply.usage)
    if brief.hold_line_budget and (crowded := _crowded(offer.snapshot, drafted.changes)):
        control.progress(f"Asking {inquiry.model.name} to make room")
        plea = resource_text("instructions/make-room.md").format(files=", ".join(crowded))
        messages += [Message("assistant", reply.value.model_dump_json()), Message("user", plea)]
        with suppress(ModelError):  # The first answer still stands, and the review warns of the size.
            reply = inquiry.ask(instructions, messages, shape)
            second = _checked(reply.value, offer, brief)
            drafted = replace(second if second.changes else drafted, usage=drafted.usage + reply.usage)
    return drafted


def _checked(answer: Updates, offer: Offer, brief: Brief) -> DraftedProposal:
    changes, skipped = usable(answer.updates, offer, brief.sources, brief.earlier)
    return DraftedProposal(answer.summary.strip(), changes, tuple(skipped), note=answer.note.strip())


def _crowded(snapshot: Snapshot, changes: Sequence[Change]) -> list[str]:
    """Files that additions alone would take past their budget. One that is over already needs a tidy instead."""
    crowded = []
    for path in dict.fromkeys(change.path for change in changes if not change.on_file):
        own, document = [change for change in changes if change.path == path], snapshot.target(path)
        if document.entries and all(change.action == "add" for change in own):
            grown = replace(document, text="\n\n".join([document.text, *(change.after or "" for change in own)]))
            crowded += [path] if fullness(snapshot, document) <= 1 < fullness(snapshot, grown) else []
    return crowded


def abridged(notes: Sequence[Note]) -> tuple[Note, ...]:
    more = len(notes) - _MOST_NOTES
    return (*notes[:_MOST_NOTES], *([Note(label=f"{more} more")] if more > 0 else []))
