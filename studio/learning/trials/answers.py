"""Who answers a trial's questions, and the cache that spares asking twice."""

import contextlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Protocol

from pydantic import Field

from studio.jobs import Control
from studio.llm import Message, Model
from studio.settings import Section
from studio.storage import FORMAT, write_atomically

MOST_REPEATS = 20


class TrialSettings(Section):
    section: ClassVar[str] = "trials"

    repeats: int = Field(default=1, ge=1, le=MOST_REPEATS)
    agent_command: str = ""
    agent_timeout: int = Field(default=300, ge=1, le=3600)


class Answerer(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def identity(self) -> str:
        """Differs whenever cached answers should not be shared."""

    def answer(self, prompt: str, question: str, control: Control) -> str: ...


@dataclass(frozen=True)
class ModelAnswerer:
    model: Model

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def identity(self) -> str:
        return f"{self.model.choice.provider} {self.model.choice.base_url} {self.model.name}"

    def answer(self, prompt: str, question: str, control: Control) -> str:
        return self.model.say(prompt, [Message("user", question)], control).value.strip()


class AnswerCache:
    """Texts by key, a file each. Deleting it costs only calls."""

    def __init__(self, private_folder: Path) -> None:
        self._folder = private_folder / "cache" / "answers"

    def get(self, key: str) -> str | None:
        try:
            stored = json.loads((self._folder / f"{key}.json").read_bytes())
            return str(stored["text"]) if stored["format"] == FORMAT else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def put(self, key: str, text: str) -> None:
        with contextlib.suppress(OSError):
            write_atomically(self._folder / f"{key}.json", json.dumps({"format": FORMAT, "text": text}).encode())
