"""Asks the user's own agent, by the command in their settings."""

import os
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from studio.errors import StudioError
from studio.jobs import Control
from studio.repository.processes import end_with_children, user_environment

PROMPT_FILE = "{prompt_file}"
WORKSPACE = "{workspace}"
_MOST_BYTES_READ = 2**20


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
        return f"the command {Path(_words(self.command)[0]).name}"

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
                for word in _words(self.command)
            ]
            return self._run([os.path.expanduser(words[0]), *words[1:]], scratch, question, control)

    def _run(self, words: list[str], folder: str, question: str, control: Control) -> str:
        # Files, not pipes: a child that the agent leaves running would hold a pipe open for ever.
        with tempfile.TemporaryFile() as asked, tempfile.TemporaryFile() as said, tempfile.TemporaryFile() as errors:
            asked.write(question.encode(errors="replace"))
            asked.seek(0)
            try:
                process = subprocess.Popen(
                    words,
                    cwd=folder,
                    env=user_environment(),
                    stdin=asked,
                    stdout=said,
                    stderr=errors,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            except OSError as error:
                cause = error.strerror or error
                raise StudioError(f"Your agent command could not start ({cause}). Check it in Settings.") from error
            try:
                with control.on_cancel(lambda: end_with_children(process, by_force=True)):
                    status = process.wait(self.seconds)
            except subprocess.TimeoutExpired:
                raise StudioError(f"Your agent command gave no answer within {self.seconds} seconds.") from None
            finally:
                if process.poll() is None:
                    end_with_children(process, by_force=True)
                    process.wait()
            control.check()
            said.seek(0)
            errors.seek(0)
            answer, complaint = (
                file.read(_MOST_BYTES_READ).decode(errors="replace").strip() for file in (said, errors)
            )
        if status or not answer:
            what = f"failed with exit status {status}" if status else "printed no answer"
            raise StudioError(f"Your agent command {what}.", complaint)
        return answer


def check_command(command: str) -> None:
    if not any(PROMPT_FILE in word for word in _words(command)[1:]):
        raise StudioError(f"The agent command needs {PROMPT_FILE} where it takes the file that holds its prompt.")


def _words(command: str) -> list[str]:
    try:
        # Backslashes are path separators on Windows, not escapes.
        return shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)
    except ValueError as error:
        raise StudioError(f"The agent command cannot be read: {str(error).lower()}.") from error
