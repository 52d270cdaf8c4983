"""Counts what a long job uses, and stops it at the person's cap."""

from collections.abc import Sequence

from pydantic import BaseModel

from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.prompt import estimate_tokens
from studio.llm.model import Model
from studio.llm.wire import Message, ModelReply, Usage

USUAL_REPLY = 1_500  # Tokens.


class CapReached(StudioError):
    pass


class MeteredModel(Model):
    def __init__(self, model: Model, cap: int = 0) -> None:
        """`cap` is in tokens, read and written. 0 is none."""
        super().__init__(model.choice)
        self._cap = cap
        self.calls, self.usage = 0, Usage()
        self._extra = 0  # The most that a call has used beyond the estimate of its request.

    def _complete(
        self, instructions: str, messages: Sequence[Message], shape: type[BaseModel] | None, control: Control
    ) -> ModelReply:
        size = estimate_tokens(instructions + "".join(message.text for message in messages))
        needed = size + max(self._extra, USUAL_REPLY)
        if self._cap and self.usage.total + needed > self._cap:
            raise CapReached(f"The next call, of about {needed:,} tokens, would pass the cap of {self._cap:,}.")
        answer = super()._complete(instructions, messages, shape, control)
        # Some servers count nothing.
        used = answer.usage if answer.usage.total else Usage(size, estimate_tokens(answer.text))
        self.calls, self.usage, self._extra = self.calls + 1, self.usage + used, max(self._extra, used.total - size)
        return answer
