"""A model reads a conversation piece by piece. It names the turn behind each lesson, and the studio quotes that."""

from collections.abc import Sequence
from dataclasses import replace

from studio.jobs import Control
from studio.knowledge.layouts.base import Agent
from studio.learning.budget import Material, TokenBudget
from studio.learning.corrections import Conversation
from studio.learning.drafting import DraftedProposal, draft
from studio.learning.feedback import lesson_brief
from studio.learning.passages import SPEAKERS, ConversationPassage, pieces_of, tokens_in
from studio.learning.quoting import evidence
from studio.learning.triggers import ConversationPiece
from studio.llm import Model
from studio.llm.metering import USUAL_REPLY
from studio.settings import Settings
from studio.wording import counted
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Proposal


def pieces_to_read(agent: Agent, conversation: Conversation, token_budget: int) -> list[ConversationPiece]:
    """A job for each, so that those which have finished outlast a failure or Cancel."""
    pieces = pieces_of(conversation.passages, token_budget)
    return [
        ConversationPiece(
            kind="conversation",
            agent=agent.address,
            name=conversation.name,
            passages=piece,
            part=f"{number} of {len(pieces)}" if pieces[1:] else "",
            notes=conversation.notes,
        )
        for number, piece in enumerate(pieces, 1)
    ]


def reading_cost(pieces: Sequence[ConversationPiece], token_budget: int) -> str:
    own, most = sum(tokens_in(piece.passages) for piece in pieces), len(pieces) * (token_budget + USUAL_REPLY)
    return (
        f"Expect {counted(len(pieces), 'call')}, with about {own:,} tokens of conversation. "
        f"With what the agent knows, that is at most {most:,}."
    )


def learn_from_piece(
    workspace: Workspace, snapshot: Snapshot, given: ConversationPiece, model: Model, control: Control
) -> Proposal:
    agent, budget = snapshot.agent(given.agent), TokenBudget(Settings.load().token_budget)
    waiting, whole = pieces_of(given.passages, budget.tokens), DraftedProposal()
    while waiting:
        passages, tokens = waiting.pop(0), budget.tokens
        turns = {f"Turn {number}": passage for number, passage in enumerate(passages, 1)}
        told = [Material(f"{key}: {SPEAKERS[each.speaker]}", each.text, essential=True) for key, each in turns.items()]
        quotes = {key: _quote(given, each) for key, each in turns.items() if each.speaker != "agent"}
        brief = lesson_brief(workspace, agent, told, control, quotes, guidance="conversation")
        drafted = draft(workspace, snapshot, replace(brief, budget=budget, earlier=whole.changes), model, control)
        if budget.tokens < tokens and len(smaller := pieces_of(passages, budget.tokens)) > 1:
            # The model reads less than the setting says, so it has not seen all of this piece.
            waiting, drafted = [*smaller, *waiting], DraftedProposal(usage=drafted.usage)
        whole += drafted
    reasons = " ".join(change.reasoning for change in whole.changes)
    cited = [(each.place.capitalize(), each.text) for each in given.passages if _quote(given, each) in reasons]
    name = f"{given.name}, piece {given.part}" if given.part else given.name
    return whole.proposal(
        whole.summary or f"Corrections in {given.name}",
        "transcript",
        trigger="explicit_feedback",
        evidence=evidence(("Conversation", ". ".join([name, *given.notes])), *cited),
    )


def _quote(given: ConversationPiece, passage: ConversationPassage) -> str:
    where = ", where a tool failed" if passage.speaker == "failure" else ""
    return f"From {given.name}, {passage.place}{where}: “{passage.text}”"
