"""What has been reviewed and staged, told apart from whatever else `git add` has put in the same files since."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from studio.errors import StudioError
from studio.knowledge.applying import attempt
from studio.knowledge.change import Change
from studio.knowledge.document import File, Files, InMemory
from studio.knowledge.entry_diff import diff
from studio.repository.journal import Packed, pack, unpack
from studio.review.three_way_apply import apply_to_copy, carry
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import DECISIONS, Decision
from studio.workspace.stored import Stored


class StagedCopy(Stored):
    """The staged files as their reviewer saw them. It counts only while one of its decisions is staged."""

    decisions: tuple[str, ...]
    files: dict[str, tuple[Packed, Packed]]  # As committed then, and as reviewed.


def with_staged_reviews(workspace: Workspace, head: Snapshot, work: Snapshot) -> Snapshot:
    if any(letters[0] == "A" and path.startswith(DECISIONS + "/") for path, letters in work.status.items()):
        return head.with_files(_reviewed(workspace, head, workspace.staged()))
    return head


def private_copy(
    workspace: Workspace, index: Snapshot, decision: Decision, adopted: Files, changes: Sequence[Change]
) -> dict[Path, bytes]:
    """The file to keep when `decision` stages these outside edits and changes."""
    head = workspace.at()
    files = _reviewed(workspace, head, index) | adopted
    startable = [c if c.scaffold is not None else replace(c, scaffold=head.scaffold(c.destination)) for c in changes]
    spliced, conflicts = apply_to_copy(startable, index.with_files(adopted), head.with_files(files))
    whole = [conflict.change for conflict in conflicts if conflict.change.action in ("create", "replace")]
    files |= spliced | {change.path: change.file_after() for change in whole}
    copy = StagedCopy(
        decisions=(*_staged_decisions(head, index), decision.path),
        files={path: (pack(head.file(path)), pack(file)) for path, file in files.items()},
    )
    return {_copy_file(workspace): copy.dump()}


def _copy_file(workspace: Workspace) -> Path:
    return workspace.local / "staged.json"


def _staged_decisions(head: Snapshot, index: Snapshot) -> list[str]:
    return [path for path in index.under(DECISIONS) if path not in head.listing]


def _reviewed(workspace: Workspace, head: Snapshot, index: Snapshot) -> Files:
    waiting = set(_staged_decisions(head, index))
    files: Files = {}
    with suppress(OSError, ValueError, StudioError):
        copy = StagedCopy.load("The copy of what was staged", _copy_file(workspace).read_bytes())
        if waiting.intersection(copy.decisions):
            files = _brought_up_to_date(copy, head, index)
            waiting.difference_update(copy.decisions)
    return files | _told_by_records(sorted(waiting), head.with_files(files), index)


def _brought_up_to_date(copy: StagedCopy, head: Snapshot, index: Snapshot) -> Files:
    """Less the files that are no longer staged, and with whatever has been committed to the others since."""
    sides = {path: pair for path, pair in copy.files.items() if index.file(path) != head.file(path)}
    then, reviewed = ({path: unpack(pair[side]) for path, pair in sides.items()} for side in (0, 1))
    committed = {path: head.file(path) for path in sides if head.file(path) != then[path]}
    return reviewed | carry(head.with_files(then), committed, head.with_files(reviewed), strict=False)


def _told_by_records(paths: Sequence[str], base: Snapshot, index: Snapshot) -> Files:
    """For decisions that git put in the index, as a soft reset or a squash merge does."""
    decisions = []
    for path in paths:
        with suppress(StudioError):
            decisions.append(Decision.load(path, index.read(path) or b""))
    decided = (each for decision in decisions for part in decision.proposals for each in part.changes)
    approved = [each.change for each in decided if each.verdict != "rejected"]
    return {
        path: _reviewed_part(base, index, path, [change for change in approved if path in change.paths])
        for path in {path for decision in decisions for path in decision.paths}
    }


def _reviewed_part(head: Snapshot, staged: Snapshot, path: str, approved: Sequence[Change]) -> File | None:
    """A decision does not hold the text of a whole file or of a log record, so those count as reviewed."""
    file, info = staged.file(path), staged.info(path)
    if not file or not info or info.access == "log" or any(change.on_file for change in approved):
        return file
    origin = head.file(head.locate(head.proposal_path(path))) or File(staged.scaffold(path).encode(), file.mode)
    steps = diff(staged.parse(path, origin.data), staged.parse(path, file.data))
    seen = [step for step in steps if step.kind == "spacing" or any(_explains(change, step) for change in approved)]
    return file if len(seen) == len(steps) else attempt(seen, InMemory({path: origin}))[0].get(path, origin)


def _explains(approved: Change, step: Change) -> bool:
    if step.after is None:
        return approved.before == step.before
    if approved.after and approved.action != "edit" and step.action == "edit":  # It may have joined that entry.
        return step.after.endswith(approved.after)
    return approved.after == step.after
