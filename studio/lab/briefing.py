"""The pieces from which the lab's requests to a model are put together."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from studio.assets import resource_text
from studio.learning.budget import SMALLEST_BUDGET
from studio.llm import Failure, ModelError, estimate_tokens

T = TypeVar("T")


class Budget:
    """The tokens for one request. It shrinks when the model turns out to read less than the user's setting."""

    def __init__(self, tokens: int) -> None:
        self._tokens = tokens

    def fit(self, ask_within: Callable[[int], T]) -> T:
        while True:
            try:
                return ask_within(self._tokens)
            except ModelError as error:
                if error.kind is not Failure.TOO_LONG or self._tokens <= SMALLEST_BUDGET:
                    raise
                self._tokens //= 2


def instructions(name: str) -> str:
    return resource_text(f"instructions/lab/{name}.md").strip()


def section(title: str, text: str) -> str:
    return f"# {title}\n{text.strip()}" if text.strip() else ""


def bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def joined(*sections: str) -> str:
    return "\n\n".join(filter(None, sections))


def latest(texts: Sequence[str], tokens: int) -> int:
    """The index from which the last texts fit. The very last always does."""
    start = len(texts)
    while start > 0 and (tokens := tokens - estimate_tokens(texts[start - 1])) >= 0:
        start -= 1
    return max(0, min(start, len(texts) - 1))
