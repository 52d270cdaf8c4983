"""The agent that watches. It answers the worker's three questions, and has no line of its own to the newcomer."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from studio.lab.hint_timing import HintDue
from studio.lab.newcomer import Ask, R
from studio.lab.request_parts import bullets, instructions, joined, latest, section
from studio.lab.runs import HINT_LEVELS
from studio.learning.budget import TokenBudget
from studio.llm import Message, estimate_tokens


class Sighting(BaseModel):
    observed: str
    topic: str
    outcome: Literal["progress", "looking", "failed"]
    wrong_turn: str
    doc_that_helped: str


class Hint(BaseModel):
    hint: str
    doc_gap: str
    suggested_doc_fix: str


class CompletionReview(BaseModel):
    issues: list[str]
    verdict: Literal["PASSED", "NOT_PASSED"]
    doc_gap: str
    suggested_doc_fix: str


class Inspection(BaseModel):
    command: str


class WatchingExpert:
    def __init__(self, ask: Ask, knowledge: str, brief: str, budget: int) -> None:
        self._ask, self._brief, self._budget = ask, brief, TokenBudget(budget)
        self._instructions = joined(instructions("expert"), section("What you know", knowledge))
        self._seen: list[str] = []

    def see(self, text: str) -> None:
        self._seen.append(text)

    def observe(self, topics: Sequence[str]) -> Sighting:
        return self._answer(joined(instructions("observe"), section("Topics so far", bullets(topics))), Sighting)

    def hint(self, due: HintDue) -> Hint:
        facts = f"Topic: {due.topic}\nWhy: {due.trigger}\nGive a hint of level {due.level}: {HINT_LEVELS[due.level]}."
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
