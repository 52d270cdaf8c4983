"""Who answers a trial's questions, a model or the user's own agent, and the cache that spares asking twice."""

import contextlib
import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from pydantic import Field

from studio.errors import StudioError
from studio.jobs import Control
from studio.llm import Message, Model
from studio.repository.processes import command_words, run_to_end
from studio.settings import Section
from studio.storage import FORMAT, write_atomically
from studio.workspace.trials import OWN_COMMAND

MOST_REPEATS = 20
PROMPT_FILE = "{prompt_file}"
WORKSPACE = "{workspace}"


class TrialSettings(Section):
    section: ClassVar[str] = "trials"

    repeats: int = Field(default=1, ge=1, le=MOST_REPEATS)
    agent_command: str = ""
    agent_timeout: int = Field(default=300, ge=1, le=3600)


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


@dataclass(frozen=True)
class AgentCommand:
    """No shell reads the command, and the question arrives on standard input, so a case can never run anything."""

    command: str
    workspace: Path
    seconds: int

    def __post_init__(self) -> None:
        check_command(self.command)

    @property
    def name(self) -> str:
        """Only the program: the name goes into committed records, and the arguments may hold a key."""
        return OWN_COMMAND + Path(command_words(self.command)[0]).name

    @property
    def identity(self) -> str:
        return self.command

    def answer(self, prompt: str, question: str, control: Control) -> str:
        # An empty folder, because an agent started in the workspace would load today's knowledge on both sides.
        with tempfile.TemporaryDirectory(prefix="knowledge-studio-trial-", ignore_cleanup_errors=True) as scratch:
            prompt_file = Path(scratch, "prompt.md")
            prompt_file.write_bytes(prompt.encode(errors="replace"))
            words = [
                word.replace(PROMPT_FILE, str(prompt_file)).replace(WORKSPACE, str(self.workspace))
                for word in command_words(self.command)
            ]
            return self._run([os.path.expanduser(words[0]), *words[1:]], scratch, question, control)

    def _run(self, words: list[str], folder: str, question: str, control: Control) -> str:
        try:
            status, answer, complaint = run_to_end(words, Path(folder), question, self.seconds, control)
        except subprocess.TimeoutExpired:
            raise StudioError(f"Your agent command gave no answer within {self.seconds} seconds.") from None
        except OSError as error:
            cause = error.strerror or error
            raise StudioError(f"Your agent command could not start ({cause}). Check it in Settings.") from error
        if status or not answer:
            what = f"failed with exit status {status}" if status else "printed no answer"
            raise StudioError(f"Your agent command {what}.", complaint)
        return answer


Answerer = ModelAnswerer | AgentCommand  # Their `identity` differs whenever cached answers should not be shared.


def check_command(command: str) -> None:
    if not any(PROMPT_FILE in word for word in command_words(command)[1:]):
        raise StudioError(f"The agent command needs {PROMPT_FILE} where it takes the file that holds its prompt.")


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
