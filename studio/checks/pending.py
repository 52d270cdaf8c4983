"""Warnings on changes that wait in the inbox."""

from collections.abc import Sequence
from dataclasses import dataclass

from studio.checks.secrets import find_secrets
from studio.knowledge.change import Change
from studio.workspace import Snapshot
from studio.workspace.records import Proposal, Rejection


@dataclass(frozen=True)
class Notice:
    rule: str
    message: str
    blocks: bool = False  # Until a person edits the change or overrides it.
    match: str = ""  # The text that it repeats or contradicts, to compare with.


def blocking_notices(change: Change) -> list[Notice]:
    """The guards, which the write path runs on every approved change."""
    before, after = change.before or "", change.after or ""
    new = [secret for secret in find_secrets(after) if after[secret.start : secret.end] not in before]
    return [Notice("secret", f"It holds what looks like a secret ({secret.kind}).", blocks=True) for secret in new[:1]]


def notices(
    snapshot: Snapshot, proposal: Proposal, others: Sequence[Proposal], rejections: Sequence[Rejection]
) -> dict[str, tuple[Notice, ...]]:
    """By change id. `snapshot` is the workspace before the proposal."""
    return {change.id: tuple(blocking_notices(change)) for change in proposal.changes}
