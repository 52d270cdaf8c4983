"""Runs a repository's commit hooks, and works out what they changed."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from studio.errors import StudioError
from studio.knowledge.change import Change, file_change
from studio.knowledge.document import File, Files
from studio.knowledge.formatter_edits import reformats_what_is_new, rewrites, same_json, with_whole_lines
from studio.repository.disk import READ_LIMIT, Disk
from studio.repository.repository import Repository
from studio.wording import listed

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


@dataclass(frozen=True)
class HookEdits:
    """Tells a hook's edits from those that anyone else made while it ran."""

    repository: Repository
    disk: Disk  # From the top of the work tree.
    head: str | None
    planned: Files  # For the commit.
    written: Files  # To the work tree.
    warnings: list[str]

    def on_disk(self, run: HookRun) -> Files:
        """If it did not refuse, only formatting shows an edit to be its own."""
        theirs: Files = {}
        for path, written in self.written.items():
            now, ours = self.disk.file(self.repository.prefix + path), self.planned.get(path)
            if not (now and written and ours) or now.data == written.data:
                continue
            if run.refused or same_json(now, ours) or reformats_what_is_new(path, self._committed(path), ours, now):
                theirs[path] = now
        return theirs

    def staged(self, run: HookRun, tree_before: str, tree_after: str) -> Files:
        theirs: Files = {}
        if tree_after == tree_before:
            return theirs
        staged, prefix = self.repository.tree(tree_after), self.repository.prefix
        paths = self.repository.differing_paths(tree_before, tree_after)
        for path in (path.removeprefix(prefix) for path in paths if path.startswith(prefix)):
            found = self.repository.objects.read(staged[path].id, READ_LIMIT) if path in staged else None
            theirs[path] = File(found[1], staged[path].mode) if found else None
        if beyond := [path for path in paths if not path.startswith(prefix)]:
            self.warnings.append(f"The {run.name} hook staged {listed(beyond)}, outside this workspace. Not committed.")
        return theirs

    def to_show(self, theirs: Files, settled: set[str]) -> list[Change]:
        """A hook that stages a whole file stages everyone's edits to it. Those are not the hook's to offer."""
        changes: list[Change] = []
        for path in sorted(theirs.keys() - settled):
            ours, now = self.planned.get(path), theirs[path]
            if path not in self.planned:
                changes.append(file_change(path, self._committed(path), now))
            elif ours and now:
                on_disk = self.written.get(path)
                earlier = {(c.before, c.after) for c in rewrites(path, ours, ours, on_disk)} if on_disk else set()
                steps = rewrites(path, self._committed(path), ours, now)
                changes += [with_whole_lines(step, ours) for step in steps if (step.before, step.after) not in earlier]
        return changes

    def _committed(self, path: str) -> File | None:
        found = self.head and self.repository.objects.read(f"{self.head}:{self.repository.prefix}{path}", READ_LIMIT)
        return File(found[1]) if found else None


def run_post_merge(repository: Repository) -> None:
    repository.git.attempt("hook", "run", "--ignore-missing", "post-merge", "--", "0", live=True)
