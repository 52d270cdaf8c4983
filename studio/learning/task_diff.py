"""The code that a task changed, less everything that a reflecting specialist must not see."""

import difflib
import re
from dataclasses import dataclass

from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.document import LINK, File
from studio.knowledge.layouts import layout_of
from studio.repository.log import merge_base
from studio.text.encoding import decode, with_lf
from studio.text.secrets import redact
from studio.workspace import Snapshot, Workspace
from studio.workspace.stored import Record

_LARGEST_FILE = 300_000
_LARGEST_PATCH = 60_000
_LARGEST_DIFF = 1_000_000
_GENERATED = re.compile(r"(\.lock|-lock\.(json|yaml)|\.min\.(js|css)|\.map|go\.sum)$")


class FileDiff(Record):
    path: str
    patch: str


@dataclass(frozen=True)
class TaskDiff:
    files: tuple[FileDiff, ...]
    left_out: tuple[str, ...]  # Paths of code that is too large, generated, converted by git or not text.


def task_diff(workspace: Workspace, snapshot: Snapshot, revisions: str, control: Control) -> TaskDiff:
    """`revisions` is one commit, `A..B` or `A...B`; empty means what is uncommitted."""
    old, new = _ends(workspace, snapshot, revisions.strip())
    changed = sorted(path for path in {*old.listing, *new.listing} if old.listing.get(path) != new.listing.get(path))
    hidden = workspace.repository.ignored(changed) if changed else set()
    changed = [path for path in changed if path not in hidden and is_code(path, old, new, snapshot)]
    gone = {old.listing[path].id: path for path in changed if path not in new.listing}
    arrived = {path: new.listing[path].id for path in changed if path not in old.listing}
    renamed = {path: gone.pop(blob) for path, blob in arrived.items() if blob in gone}
    converted = workspace.repository.converted(changed)  # A pointer tells nothing, and what git encrypts is private.
    files, left_out, size = [], [], 0
    for path in sorted(set(changed) - set(renamed.values())):
        control.check()
        if path in renamed:
            patch: str | None = f"Renamed from {renamed[path]} to {path}"
        else:
            patch = (
                _patch(path, old.file(path), new.file(path)) if size < _LARGEST_DIFF and path not in converted else None
            )
        if patch is None:
            left_out.append(path)
        elif patch:
            files.append(FileDiff(path=path, patch=patch))
            size += len(patch)
    return TaskDiff(tuple(files), tuple(left_out))


def is_code(path: str, *snapshots: Snapshot) -> bool:
    """No agent's knowledge, nor the studio's records, which quote it."""
    if "/.studio/" in f"/{path}" or not path.isprintable():
        return False
    for snapshot in snapshots:
        owner = snapshot.owner(path)
        if snapshot.info(path) or (owner and layout_of(owner).owns_its_folder):
            return False
    return True


def source_text(path: str, file: File | None, *, keep_lines: bool = False) -> str | None:
    """None for a link, and for a file that is generated, too large or not text."""
    if file is None:
        return ""
    if file.mode == LINK or len(file.data) > _LARGEST_FILE or _GENERATED.search(path):
        return None
    text = with_lf(decode(file.data)[0])
    # Before any diff is made: a hunk may show the middle of a private key without the lines that give it away.
    return None if "\0" in text else redact(text, keep_lines=keep_lines)


def _patch(path: str, old: File | None, new: File | None) -> str | None:
    before, after = source_text(path, old), source_text(path, new)
    if before is None or after is None:
        return None
    names = (f"a/{path}" if old else "/dev/null", f"b/{path}" if new else "/dev/null")
    patch = "\n".join(difflib.unified_diff(before.splitlines(), after.splitlines(), *names, lineterm=""))
    return patch if len(patch) <= _LARGEST_PATCH else f"{patch[:_LARGEST_PATCH]}\n[The rest is left out.]"


def sides_of(patch: str) -> tuple[str, str]:
    """The lines that a patch shows before and after, with a mark where it skips some."""
    lines = patch.split("\n")
    if not patch.startswith("--- "):
        return "", patch
    shown = [" ⋯" if line.startswith("@@") else line if line[:1] in " +-" else f" {line}" for line in lines[3:]]
    before, after = ("\n".join(line[1:] for line in shown if line[:1] != other) for other in "+-")
    return before, after


def _ends(workspace: Workspace, snapshot: Snapshot, revisions: str) -> tuple[Snapshot, Snapshot]:
    if not revisions:
        return workspace.at(), snapshot
    first, dots, last = re.split(r"(\.{2,3}|$)", revisions.removesuffix("^!"), maxsplit=1)
    if not dots:
        commit = workspace.at(first)
        parent = workspace.repository.commit_id(f"{commit.revision}^")
        return workspace.at_or_empty(parent), commit
    old, new = workspace.at(first or "HEAD"), workspace.at(last or "HEAD")
    # As in a log, the range holds only what the second end added since the two parted.
    base = merge_base(workspace.repository, str(old.revision), str(new.revision))
    if not base or base == new.revision:
        raise StudioError(f"“{revisions}” holds no commits. Give the older end first, as in main..HEAD.")
    return workspace.at(base), new
