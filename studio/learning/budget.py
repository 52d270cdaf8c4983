"""Fits what a model could be told into a token budget, the most relevant first, and keeps account of the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from studio.knowledge.prompt import estimate_tokens
from studio.llm import Failure, ModelError
from studio.text.secrets import redact
from studio.workspace.records import Note

T = TypeVar("T")
_SMALLEST_USEFUL = 120  # Tokens. Less than this of a longer text says nothing.
_SMALLEST_BUDGET = 1_500  # A request that is too long for the server is halved down to this.
_CUT = "\n[The rest is left out.]"
OVER_BUDGET = "over the token budget"


class TokenBudget:
    """The tokens for one request. It shrinks when the model turns out to read less than the user's setting."""

    def __init__(self, tokens: int) -> None:
        self.tokens = self._needed = tokens

    def fit(self, ask_within: Callable[[int], T]) -> T:
        while True:
            try:
                self._needed = self.tokens
                return ask_within(self.tokens)
            except ModelError as error:
                if error.kind is not Failure.TOO_LONG or self._needed <= _SMALLEST_BUDGET:
                    raise
                self.tokens = max(self._needed // 2, _SMALLEST_BUDGET)

    def needs_only(self, tokens: int) -> None:
        """Halving starts from here, so that a request far below the budget is not sent again unchanged."""
        self._needed = min(self._needed, tokens)


@dataclass(frozen=True)
class Material:
    """Something to tell the model. Essential materials are cut to share the room; others go in order, or not at all."""

    label: str
    text: str
    essential: bool = False

    @property
    def block(self) -> str:
        return f"=== {self.label} ===\n{self.text}"

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.block) + 1


@dataclass
class Packed:
    materials: list[Material] = field(default_factory=list)
    sent: list[Note] = field(default_factory=list)
    left_out: list[Note] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n\n".join(material.block for material in self.materials)

    @property
    def tokens(self) -> int:
        return sum(material.tokens for material in self.materials)


def pack(materials: Sequence[Material], budget: int) -> Packed:
    """The materials that fit, in their order."""
    materials = [material for material in materials if material.text.strip()]
    allowed: dict[int, int] = {}
    essential = [at for at, material in enumerate(materials) if material.essential]
    while sum(min(materials[at].tokens, _SMALLEST_USEFUL) for at in essential) > budget and len(essential) > 1:
        essential.pop()
    for done, at in enumerate(sorted(essential, key=lambda at: materials[at].tokens)):
        allowed[at] = min(materials[at].tokens, max(budget // (len(essential) - done), _SMALLEST_USEFUL))
        budget -= allowed[at]
    for cutting in (False, True):  # One huge text must not crowd out all that follow it.
        for at, material in enumerate(materials):
            if at not in allowed and (material.tokens <= budget or (cutting and budget >= _SMALLEST_USEFUL)):
                allowed[at] = min(material.tokens, budget)
                budget -= allowed[at]
    packed = Packed()
    for at, material in enumerate(materials):
        if at not in allowed:
            packed.left_out.append(Note(label=material.label, text=OVER_BUDGET))
            continue
        kept = _cut(material, allowed[at])
        packed.materials.append(kept)
        packed.sent.append(Note(label=material.label, text=f"about {kept.tokens:,} tokens"))
        if kept is not material:
            rest = f"the last {material.tokens - kept.tokens:,} tokens or so, {OVER_BUDGET}"
            packed.left_out.append(Note(label=material.label, text=rest))
    return packed


def _cut(material: Material, tokens: int) -> Material:
    if material.tokens <= tokens:
        return material
    size = 4 * max(0, tokens - Material(material.label, _CUT).tokens)
    # Half of a secret would no longer be recognised on its way out.
    start = redact(material.text[: size + 8_000]).encode(errors="replace")[:size].decode(errors="ignore")
    return Material(material.label, start + _CUT, material.essential)
