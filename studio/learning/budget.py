"""Fits what a model could be told into a token budget, the most relevant first, and keeps account of the rest."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from studio.checks.likeness import content_words
from studio.checks.secrets import redact
from studio.knowledge.prompt import estimate_tokens
from studio.workspace.records import Note

_SMALLEST_USEFUL = 120  # Tokens. Less than this of a longer text says nothing.
SMALLEST_BUDGET = 1_500  # A request that is too long for the server is halved down to this.
_CUT = "\n[The rest is left out.]"
OVER_BUDGET = "over the token budget"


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


def relevance(subject: str, texts: Sequence[str]) -> list[float]:
    """How much each text bears on `subject`: the words that they share, the rarer among `texts` the better."""
    wanted = set(content_words(subject))
    words = [content_words(text) for text in texts]
    shared = [wanted.intersection(each) for each in words]
    spread = Counter(word for each in shared for word in each)
    return [
        sum(math.log(1 + len(texts) / spread[word]) for word in sorted(common)) / math.log(10 + len(own))
        for common, own in zip(shared, words, strict=True)
    ]


def most_relevant(subject: str, texts: Sequence[str]) -> list[int]:
    """The positions of `texts`, best first. Equals keep their order."""
    scores = relevance(subject, texts)
    return sorted(range(len(texts)), key=lambda at: -scores[at])
