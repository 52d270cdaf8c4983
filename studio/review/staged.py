"""What has been reviewed and staged, told apart from whatever else `git add` has put in the same files since."""

from collections.abc import Sequence
from contextlib import suppress

from studio.errors import StudioError
from studio.knowledge.applying import InMemory, attempt
from studio.knowledge.change import Change
from studio.knowledge.diffing import diff
from studio.knowledge.document import File
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import DECISIONS, Decision


def with_staged_reviews(workspace: Workspace, head: Snapshot, work: Snapshot) -> Snapshot:
    decisions = []
    for path, letters in work.status.items():
        if letters[0] == "A" and path.startswith(DECISIONS + "/"):
            with suppress(StudioError):
                decisions.append(Decision.load(path, work.read(path) or b""))
    if not decisions:
        return head
    staged = workspace.staged()
    decided = (each for decision in decisions for part in decision.proposals for each in part.changes)
    approved = [each.change for each in decided if each.verdict != "rejected"]
    files = {
        path: _reviewed_part(head, staged, path, [change for change in approved if path in change.paths])
        for path in {path for decision in decisions for path in decision.paths}
    }
    return head.with_files(files)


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
