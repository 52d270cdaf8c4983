"""Runs a repository's commit hooks, and works out what they changed."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.repository.repository import Repository

BEFORE_COMMIT = ("pre-commit", "prepare-commit-msg", "commit-msg")
_COLOUR = re.compile("\x1b\\[[0-9;]*m")


@dataclass(frozen=True)
class HookRun:
    name: str
    refused: bool
    output: str


class HookRefused(StudioError):
    def __init__(self, run: HookRun) -> None:
        said = (":\n" if "\n" in run.output else ": ") + run.output if run.output else "."
        super().__init__(f"The {run.name} hook refused the commit{said}", run.output)
        self.about_the_message = run.name != "pre-commit"


class HookRewrote(StudioError):
    """`changes` lead from the planned commit to the hook's version of it."""

    def __init__(self, run: HookRun, changes: list[Change]) -> None:
        names = ", ".join(sorted({change.path for change in changes})[:5])
        super().__init__(f"The {run.name} hook changed {names}, so nothing was committed.", run.output)
        self.changes = changes


def has_hook(repository: Repository, name: str) -> bool:
    folder = os.path.expanduser(repository.config.get("core.hookspath", "")) or repository.common_dir / "hooks"
    return any(key.startswith("hook.") for key in repository.config) or os.access(
        repository.top / folder / name, os.X_OK
    )


def run_before_commit(repository: Repository, name: str, index: Path, message_file: Path) -> HookRun:
    arguments = {"prepare-commit-msg": [str(message_file), "message"], "commit-msg": [str(message_file)]}
    command = ("hook", "run", "--ignore-missing", name, "--", *arguments.get(name, []))
    environment = {"GIT_INDEX_FILE": str(index), "GIT_EDITOR": ":"}
    done = repository.git.attempt(*command, live=True, env=environment, cwd=repository.top)
    output = _COLOUR.sub("", (done.stdout + done.stderr).decode(errors="replace")).replace("\r\n", "\n")
    return HookRun(name, done.returncode != 0, output.strip())


def run_post_commit(repository: Repository, commit: str | None) -> None:
    """Call it with the locks released: the hook may well run git, or the studio."""
    if commit and has_hook(repository, "post-commit"):
        repository.git.attempt("hook", "run", "--ignore-missing", "post-commit", live=True, cwd=repository.top)
