"""A worker's two agents: the newcomer who attempts the assignment, and the expert who watches."""

from collections.abc import Sequence
from typing import Literal, Protocol, TypeVar

from pydantic import BaseModel, Field

from studio.lab.hint_timing import HintDue
from studio.lab.request_parts import bullets, instructions, joined, latest, section
from studio.lab.runs import HINT_LEVELS
from studio.learning.budget import TokenBudget
from studio.llm import Message, estimate_tokens

R = TypeVar("R", bound=BaseModel)


class Ask(Protocol):
    """A model call that counts towards the worker's caps."""

    def __call__(self, instructions: str, messages: list[Message], reply: type[R], /) -> R: ...


class Move(BaseModel):
    note: str
    action: Literal["run", "done"]
    command: str


class Newcomer:
    """It is built from the brief alone, and never sees the expert's knowledge."""

    def __init__(self, ask: Ask, brief: str, budget: int) -> None:
        self._ask, self._brief, self._budget = ask, brief, TokenBudget(budget)
        self._turns: list[tuple[Move, list[str]]] = []
        self._advice: list[tuple[int, str]] = []

    def move(self) -> Move:
        move = self._budget.fit(self._move_within)
        self._turns.append((move, []))
        return move

    def _move_within(self, tokens: int) -> Move:
        turns = [(move.model_dump_json(), joined(*answers)) for move, answers in self._turns]
        room = tokens - estimate_tokens(instructions("newcomer") + self._brief)
        start = latest([move + answer for move, answer in turns], room)
        # Old commands can be dropped to fit, but a hint or a review is never forgotten.
        earlier = bullets([text for turn, text in self._advice if turn < start])
        dropped = f"Your first {start} steps are no longer shown." if start else ""
        messages = [Message("user", joined(self._brief, dropped, section("What you were told earlier", earlier)))]
        for move_text, answer in turns[start:]:
            messages += [Message("assistant", move_text), Message("user", answer)]
        return self._ask(instructions("newcomer"), messages, Move)

    def see(self, text: str) -> None:
        self._turns[-1][1].append(text)

    def hear(self, advice: str) -> None:
        """The only way by which the expert's words arrive."""
        self.see(advice)
        self._advice.append((len(self._turns) - 1, advice))


class Sighting(BaseModel):
    observed: str
    topic: str
    outcome: Literal["progress", "looking", "failed"]
    wrong_turn: str
    doc_that_helped: str


InDocs = Literal["yes", "no", "unsure"]
IN_DOCS: dict[InDocs, bool | None] = {"yes": True, "no": False, "unsure": None}
_UNSURE: InDocs = "unsure"


# Factories let a reply leave a field out, yet put no default in the schema, where strict servers refuse one.
class Hint(BaseModel):
    hold_back: bool = Field(default_factory=bool)
    hint: str
    fact_in_docs: InDocs = Field(default_factory=lambda: _UNSURE)
    doc_gap: str
    suggested_doc_fix: str


class CompletionReview(BaseModel):
    issues: list[str]
    verdict: Literal["PASSED", "NOT_PASSED"]
    fact_in_docs: InDocs = Field(default_factory=lambda: _UNSURE)
    doc_gap: str
    suggested_doc_fix: str


class Inspection(BaseModel):
    command: str


class WatchingExpert:
    """It answers the worker's questions, and has no line of its own to the newcomer."""

    def __init__(self, ask: Ask, knowledge: str, brief: str, budget: int) -> None:
        self._ask, self._brief, self._budget = ask, brief, TokenBudget(budget)
        self._instructions = joined(instructions("expert"), section("What you know", knowledge))
        self._seen: list[str] = []

    def see(self, text: str) -> None:
        self._seen.append(text)

    def observe(self, topics: Sequence[str]) -> Sighting:
        return self._answer(joined(instructions("observe"), section("Topics so far", bullets(topics))), Sighting)

    def hint(self, due: HintDue, may_hold: bool) -> Hint:
        facts = f"Topic: {due.topic}\nWhy: {due.trigger}\nGive a hint of level {due.level}: {HINT_LEVELS[due.level]}."
        facts += "" if may_hold else "\nYou have waited long enough: this one cannot be held back."
        return self._answer(joined(instructions("hint"), facts), Hint)

    def inspection(self) -> str:
        """A command with which to examine the finished work, or nothing."""
        return self._answer(instructions("inspect"), Inspection).command.strip()

    def review(self) -> CompletionReview:
        return self._answer(instructions("review"), CompletionReview)

    def _answer(self, question: str, reply: type[R]) -> R:
        return self._budget.fit(lambda tokens: self._answer_within(tokens, question, reply))

    def _answer_within(self, tokens: int, question: str, reply: type[R]) -> R:
        start = latest(self._seen, tokens - estimate_tokens(self._instructions + self._brief + question))
        seen = joined("[earlier steps are left out]" if start else "", *self._seen[start:])
        text = joined(self._brief, section("What has happened", seen), section("Your task now", question))
        return self._ask(self._instructions, [Message("user", text)], reply)
