"""Takes a model through every lesson, a few at a time: what that will cost, and what it did."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from studio.errors import StudioError
from studio.jobs import Cancelled, Control
from studio.knowledge.entry import Entry
from studio.knowledge.prompt import estimate_tokens
from studio.learning.budget import TokenBudget
from studio.learning.excerpts import likely_tokens
from studio.learning.look_ups import LOOK_UP_SHARE, ROUNDS
from studio.learning.quoting import headline
from studio.llm import Usage
from studio.llm.metering import USUAL_REPLY, CapReached, MeteredModel
from studio.wording import counted
from studio.workspace.records import Note

_MOST_LESSONS = 10  # The answer for more may not fit in a reply.
_LESSONS_SHARE = 0.18  # Of the token budget. The rest is for their evidence.


@dataclass(frozen=True)
class Estimate:
    lessons: int
    batches: int
    tokens: int  # With one round of look-ups in each batch.
    most_tokens: int

    @property
    def calls(self) -> int:
        return 2 * self.batches

    @property
    def most_calls(self) -> int:
        return (1 + ROUNDS) * self.batches

    @property
    def in_words(self) -> str:
        return (
            f"{counted(self.lessons, 'lesson')} to examine. Expect about {self.calls} calls and {self.tokens:,} "
            f"tokens, or up to {self.most_calls} calls and {self.most_tokens:,} if the model looks up all that it may."
        )


@dataclass(frozen=True)
class JobAccount:
    total: int
    examined: int
    earlier: int  # Those that an earlier run has dealt with.
    calls: int
    usage: Usage
    missed: tuple[Note, ...] = ()  # Lessons that were reached and not examined, each with its cause.
    stopped: str = ""  # Why it ended early.
    cause: Literal["", "cancelled", "cap", "failure"] = ""

    @property
    def in_words(self) -> str:
        earlier = f" and {self.earlier:,} earlier" if self.earlier else ""
        used = f", in {counted(self.calls, 'call')} and {counted(self.usage.total, 'token')}" if self.calls else ""
        stopped = f" {self.stopped} What was finished is kept, and the next run goes on from there." * bool(
            self.stopped
        )
        return f"{self.examined:,} of {self.total:,} examined{earlier}{used}.{stopped}"


def tokens_of(entries: Collection[Entry]) -> int:
    return sum(estimate_tokens(entry.text) for entry in entries)


def next_batch(waiting: Sequence[Entry], budget: int) -> list[Entry]:
    batch = list(waiting[:_MOST_LESSONS])
    while len(batch) > 1 and tokens_of(batch) > budget * _LESSONS_SHARE:
        batch.pop()
    return batch


def estimate_for(entries: Sequence[Entry], budget: int, besides: Callable[[list[Entry]], int]) -> Estimate:
    """`besides` gives the tokens that a batch's request holds besides its lessons and their code."""
    at = batches = usual = 0
    looked_up = int(budget * LOOK_UP_SHARE)
    while batch := next_batch(entries[at : at + _MOST_LESSONS], budget):
        code = sum(map(likely_tokens, batch))
        request = min(tokens_of(batch) + besides(batch) + code, budget - looked_up)
        at, batches = at + len(batch), batches + 1
        usual += 2 * request + (looked_up // 4 if code else 0) + USUAL_REPLY
    most = batches * ((1 + ROUNDS) * budget + USUAL_REPLY)
    return Estimate(len(entries), batches, round(usual, -3), round(most, -3))


def work_through(
    entries: Sequence[Entry],
    total: int,
    examine: Callable[[list[Entry]], Collection[Entry]],
    model: MeteredModel,
    budget: TokenBudget,
    control: Control,
) -> JobAccount:
    """`examine` returns the lessons that it dealt with, and the rest of its batch wait for the next.

    Once a batch is finished, nothing is raised: Cancel, the cap and a failure end in the account.
    """
    waiting, missed = list(entries), list[Note]()
    stopped: BaseException | None = None
    try:
        while batch := next_batch(waiting, budget.tokens):
            control.check()
            examined = len(entries) - len(waiting) - len(missed)
            control.progress(f"{examined:,} of {len(entries):,} examined", examined, len(entries))
            done = set(examine(batch))
            if done.isdisjoint(batch):
                cause = "It is too long for the token budget, or the model passed over it."
                missed += [Note(label=headline(entry.title), text=cause) for entry in batch]
                done.update(batch)
            waiting = [entry for entry in waiting if entry not in done]
    except (Cancelled, KeyboardInterrupt, StudioError) as error:
        if len(waiting) + len(missed) == len(entries):
            raise
        stopped = error
    examined = len(entries) - len(waiting) - len(missed)
    account = JobAccount(total, examined, total - len(entries), model.calls, model.usage, tuple(missed))
    if isinstance(stopped, StudioError):
        return replace(account, stopped=stopped.message, cause="cap" if isinstance(stopped, CapReached) else "failure")
    return replace(account, stopped="It was cancelled.", cause="cancelled") if stopped else account
