"""Gives the sample's reviewed commits the decision record and message that the write path would have."""

import hashlib
from dataclasses import replace

from studio.knowledge.change import Change
from studio.knowledge.document import File
from studio.knowledge.file_diff import compare
from studio.repository import Blob
from studio.review.commit_message import default_message, with_trailers
from studio.review.decision_records import for_publishing
from studio.sample.story import StoryCommit, StoryEdit, Tree
from studio.text.secrets import redact_json
from studio.workspace import Snapshot
from studio.workspace.records import DecidedChange, DecidedProposal, Decision, Proposal

FICTION = "sample fiction"  # Stands where a model's name would: no model wrote any of the sample.


def record_review(commit: StoryCommit) -> tuple[str, Tree]:
    """The commit's message, and the record to add to it."""
    if commit.review is None:
        return f"{commit.message}\n", {}
    identity = hashlib.sha256(commit.message.encode()).hexdigest()[:12]
    by_hand = commit.review["origin"] == "edits"
    authorship = {"rights": "person"} if by_hand else {"model": FICTION}
    proposal = Proposal(id=identity, title=commit.message, created=commit.date, **authorship, **commit.review)
    changes = [change for step in commit.steps if step.why for change in _changes_of(step)]
    decided = tuple(
        DecidedChange(change=replace(change, id=f"{identity}-{number}", number=number), verdict="approved")
        for number, change in enumerate(changes, start=1)
    )
    part = DecidedProposal(proposal=proposal, changes=decided)
    paths = tuple(sorted({path for change in changes for path in change.paths}))
    decision = Decision(
        id=identity, decided=commit.date, reviewer=commit.author, proposals=(for_publishing(part),), paths=paths
    )
    message = with_trailers(default_message([part]), [part], commit.identity)
    return message, {decision.path: File(redact_json(decision.dump()))}


def _changes_of(step: StoryEdit) -> list[Change]:
    paths = [path for path, file in step.after.items() if file != step.before.get(path)]
    changes = compare(_snapshot(step.before), _snapshot(step.after), paths)
    return [replace(change, reasoning=step.why) for change in changes]


def _snapshot(tree: Tree) -> Snapshot:
    return Snapshot({path: Blob(file.mode, "") for path, file in tree.items()}, tree.get)
