"""The agent that attempts the assignment. It is built from the brief alone, and never sees the expert's knowledge."""

from typing import Literal, Protocol, TypeVar

from pydantic import BaseModel

from studio.lab.request_parts import bullets, instructions, joined, latest, section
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
