"""Applies approved changes to the copies of a file that HEAD, the index and the work tree each hold."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from studio.knowledge.applying import apply, attempt
from studio.knowledge.change import Change, Conflict, TargetGone
from studio.knowledge.document import Files
from studio.knowledge.file_diff import compare
from studio.repository import Blob
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import fingerprint


class RestsOnUncommitted(Conflict):
    def __init__(self, change: Change) -> None:
        super().__init__(
            change,
            "It rests on text that is not committed yet. Approve that first, under “Edits made outside the studio”, "
            "or commit it if you have staged it.",
        )


def on_disk(workspace: Workspace, paths: Iterable[str]) -> Snapshot:
    """Just these files of the work tree, which spares a look at all the others."""
    disk = workspace.disk()
    files = {path: disk.file(path) for path in paths}
    return Snapshot({path: Blob(file.mode, "") for path, file in files.items() if file}, files.get)


def with_left_out(workspace: Workspace, disk: Snapshot, paths: Iterable[str]) -> Snapshot:
    """A file that a sparse checkout leaves out has not been deleted."""
    return disk.with_files(workspace.left_out([path for path in paths if path not in disk.listing]))


def paths_of(changes: Iterable[Change]) -> set[str]:
    return {path for change in changes for path in change.paths}


def apply_to_both(
    changes: Sequence[Change], base: Snapshot, work: Snapshot, known: Snapshot
) -> tuple[Files, Files, list[Conflict]]:
    """The new files of `base` and of the work tree, and the conflicts of either."""
    changes = [_startable(change, base, work, known) for change in changes]
    base_files, in_base = attempt(changes, base)
    if not any(_differs(change, base, work) for change in changes):
        return base_files, dict(base_files), in_base
    work_files, in_work = apply_to_copy(changes, base, work)
    in_work = [_gone_from_disk(conflict, base, work) or conflict for conflict in in_work]
    failed_in_work = {id(conflict.change) for conflict in in_work}
    conflicts: list[Conflict] = [
        RestsOnUncommitted(c.change)
        for c in in_base
        if id(c.change) not in failed_in_work and _differs(c.change, base, work)
    ]
    explained = failed_in_work | {id(conflict.change) for conflict in conflicts}
    return base_files, work_files, [*in_work, *conflicts, *(c for c in in_base if id(c.change) not in explained)]


def apply_to_copy(changes: Sequence[Change], base: Snapshot, copy: Snapshot) -> tuple[Files, list[Conflict]]:
    """An entry that the copy has already gained by itself is not added a second time."""
    gained: dict[str, Counter[tuple[str, str]]] = {}
    needed = []
    for change in changes:
        if change.action == "add" and _differs(change, base, copy):
            if change.path not in gained:
                gained[change.path] = _texts(copy, change) - _texts(base, change)
            if gained[change.path][key := (change.group, change.after or "")] > 0:
                gained[change.path][key] -= 1
                continue
        needed.append(change)
    return attempt(needed, copy)


def carry(old: Snapshot, files: Files, onto: Snapshot, *, strict: bool) -> Files:
    """Makes the same alterations in another copy of the files. Unless `strict`, those that do not fit are left out."""
    carried: Files = {}
    for path, file in files.items():
        if onto.file(path) in (old.file(path), file):
            carried[path] = file
            continue
        present = {fingerprint(change) for change in compare(old, onto, [path])}
        steps = [c for c in compare(old, old.with_files({path: file}), [path]) if fingerprint(c) not in present]
        carried |= apply(steps, onto) if strict else attempt(steps, onto)[0]
    return carried


def _differs(change: Change, base: Snapshot, copy: Snapshot) -> bool:
    return any(base.file(path) != copy.file(path) for path in change.paths)


def _gone_from_disk(conflict: Conflict, base: Snapshot, work: Snapshot) -> Conflict | None:
    path = conflict.change.path
    if path in work.listing or path not in base.listing:
        return None
    advice = "If it was renamed, approve that under “Edits made outside the studio”, and this change will follow."
    return TargetGone(conflict.change, f"{path} is no longer there. {advice}")


def _texts(snapshot: Snapshot, change: Change) -> Counter[tuple[str, str]]:
    data = snapshot.read(change.path)
    entries = snapshot.parse(change.path, data, change.split).entries if data is not None else ()
    return Counter((entry.group, entry.text) for entry in entries)


def _startable(change: Change, base: Snapshot, work: Snapshot, known: Snapshot) -> Change:
    """A lesson for a file that was never committed is committed in a bare file. The rest waits for its own review."""
    path = change.destination
    if (
        change.action in ("add", "move")
        and change.scaffold is None
        and path not in base.listing
        and path in work.listing
    ):
        return replace(change, scaffold=known.scaffold(path))
    return change
