"""What a merge cannot settle by itself, and the person's answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from studio.errors import StudioError
from studio.knowledge.entry import digest_of

Side = Literal["mine", "theirs", "both"]
EVERY = "all"


@dataclass(frozen=True)
class Version:
    what: str  # What that side did, such as "Reworded" or "Rejected by Ada".
    text: str = ""


@dataclass(frozen=True)
class Choice:
    kind: Literal["entry", "file", "decision", "promotion"]
    path: str
    where: tuple[str, ...]
    mine: Version
    theirs: Version
    before: str = ""
    can_keep_both: bool = False

    @property
    def id(self) -> str:
        """It follows from the texts, so an answer is void once either has changed again."""
        return digest_of(repr(self))[:8]


class ChoicesNeeded(StudioError):
    def __init__(self, choices: list[Choice]) -> None:
        super().__init__("You and a colleague changed the same thing. Choose which to keep.")
        self.choices = choices


class Chooser:
    """Where there is no answer yet it notes the question and lets the merge go on, so all are asked together."""

    def __init__(self, answers: Mapping[str, Side]) -> None:
        self._answers = answers
        self.open: dict[str, Choice] = {}
        self.made: dict[Choice, Side] = {}

    def __call__(self, choice: Choice) -> Side:
        side = self._answers.get(choice.id) or self._answers.get(EVERY)
        if side is None or (side == "both" and not choice.can_keep_both):
            self.open[choice.id] = choice
            return "theirs"
        self.made[choice] = side
        return side
