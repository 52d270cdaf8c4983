"""What every form of transcript is read into."""

import re
from dataclasses import dataclass

TURN_LIMIT = 100_000
PEOPLE = frozenset(["user", "human", "you", "me", "person", "customer", "q", "question", "пользователь", "用户"])
AGENTS = frozenset(
    ["assistant", "ai", "agent", "bot", "model", "claude", "chatgpt", "gpt", "gemini", "copilot", "a", "answer", "助手"]
)
HARNESS = frozenset(["system", "developer", "tool", "function"])
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x00")


@dataclass(frozen=True)
class Turn:
    by_person: bool
    text: str
    place: str
    failed: bool = False  # It is what a tool said when it failed.


@dataclass(frozen=True)
class Skipped:
    cause: str


def plain(text: str) -> str:
    return _TERMINAL_CODES.sub("", text).replace("\xa0", " ")
