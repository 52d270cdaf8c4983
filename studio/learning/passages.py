"""A conversation as a model reads it: all that the person said, what failed, and the agent's part around those."""

from collections import deque
from collections.abc import Sequence
from typing import Literal

from studio.knowledge.prompt import estimate_tokens
from studio.learning.quoting import clip
from studio.learning.transcripts.turns import Turn
from studio.workspace.stored import Record

Speaker = Literal["person", "agent", "failure"]
SPEAKERS = {"person": "the person", "agent": "the agent", "failure": "a tool that failed"}
MOST_PASSAGES = 2_000
QUOTED_LENGTH = 600
_LENGTHS: dict[Speaker, int] = {"person": 12_000, "agent": 2_000, "failure": QUOTED_LENGTH}
_MARGIN = 4_000  # Kept past each cut until the secrets are out, since half of one would not be recognised.
_MOST_IN_A_PIECE = 60
_SHARE = 0.3  # Of the token budget. A job's own material is sure of more than this.
_LABEL_TOKENS = 15


class ConversationPassage(Record):
    speaker: Speaker
    place: str
    text: str


class PassageCollector:
    """Takes the turns one by one. Of a conversation past the limit, it keeps the end."""

    def __init__(self) -> None:
        self._kept: deque[tuple[Speaker, str, str]] = deque(maxlen=MOST_PASSAGES)
        self._count = 0

    def add(self, turn: Turn) -> None:
        speaker: Speaker = "person" if turn.by_person else "failure" if turn.failed else "agent"
        place, text = turn.place, turn.text
        if speaker == "agent" and self._kept and self._kept[-1][0] == "agent":
            _, place, earlier = self._kept.pop()
            text, self._count = f"{earlier}\n{text}", self._count - 1
        end = _LENGTHS[speaker] // 2 + _MARGIN
        self._kept.append((speaker, place, text if len(text) <= 2 * end else f"{text[:end]}\n{text[-end:]}"))
        self._count += 1

    @property
    def notes(self) -> list[str]:
        return [f"A model reads it only from {self._kept[0][1]} on"] if self._count > MOST_PASSAGES else []

    def passages(self) -> tuple[ConversationPassage, ...]:
        found = []
        for speaker, place, whole in self._kept:
            text = clip(whole, _LENGTHS[speaker]).strip()
            parts = _quotable(text) if speaker == "person" else [text]
            found += [ConversationPassage(speaker=speaker, place=place, text=part) for part in parts if part]
        return tuple(found)


def _quotable(text: str) -> list[str]:
    """A long message in parts, so that a correction in its middle is quoted, and not its opening."""
    parts = []
    while len(text) > QUOTED_LENGTH:
        cuts = (text.rfind(mark, QUOTED_LENGTH // 3, QUOTED_LENGTH) + 1 for mark in ("\n\n", "\n", ". ", "。", " "))
        cut = next(filter(None, cuts), QUOTED_LENGTH)
        parts.append(text[:cut].strip())
        text = text[cut:].lstrip()
    return [*parts, text]


def tokens_in(passages: Sequence[ConversationPassage]) -> int:
    return sum(estimate_tokens(passage.text) + _LABEL_TOKENS for passage in passages)


def pieces_of(passages: Sequence[ConversationPassage], token_budget: int) -> list[tuple[ConversationPassage, ...]]:
    """What the agent did last is repeated at the start of the next piece, which may open with the reply to it."""
    pieces: list[list[ConversationPassage]] = [[]]
    size = 0
    for passage in passages:
        piece, needed = pieces[-1], tokens_in([passage])
        if _may_teach(piece) and (size + needed > token_budget * _SHARE or len(piece) >= _MOST_IN_A_PIECE):
            pieces.append([each for each in piece[-1:] if each.speaker == "agent"])
            size = tokens_in(pieces[-1])
        pieces[-1].append(passage)
        size += needed
    return [tuple(piece) for piece in pieces if _may_teach(piece)]


def _may_teach(piece: Sequence[ConversationPassage]) -> bool:
    return any(passage.speaker != "agent" for passage in piece)
