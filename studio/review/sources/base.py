"""What the inbox, the preview and the write path ask about the place that a proposal's changes come from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from studio.checks.finding import Notice
from studio.checks.guards import blocking_notices
from studio.errors import StudioError
from studio.knowledge.change import Change, Conflict
from studio.knowledge.document import Files
from studio.review.conflicts import conversion_notices, for_another_branch, misfits, refusals
from studio.review.decision_records import private_bytes
from studio.review.rights import people_only, refuse_beyond_rights
from studio.review.store import Store
from studio.review.three_way_apply import carry, paths_of
from studio.review.verdicts import Ruling
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import DecidedProposal, Proposal

PrivateFiles = dict[Path, bytes | None]


@dataclass(frozen=True)
class Preview:
    before: Snapshot
    files: Files  # With the changes that fit and are not rejected.
    paths: set[str]
    conflicts: Mapping[str, Conflict]
    notices: Mapping[str, Notice]
    checked: bool = True  # Whether the checks have anything to add.


@dataclass(frozen=True)
class Adoption:
    """What verdicts do to changes that are in files already. The changes led from `base` to `work`."""

    base: Snapshot
    work: Snapshot
    onto: Snapshot  # What `adopted` was made from.
    adopted: Files = field(default_factory=dict)  # With the approved changes.
    revised: Files = field(default_factory=dict)  # `work`, with changes taken back or reworded.
    in_work: Files = field(default_factory=dict)  # What that makes of the files on disk.
    to_apply: Sequence[Change] = ()  # Approved, but they land in another file.
    to_log: Sequence[Change] = ()

    def in_index(self, index: Snapshot) -> Files:
        staged = {path: file for path, file in self.revised.items() if index.file(path) != self.base.file(path)}
        files = carry(self.work, staged, index, strict=False)
        return files | carry(self.onto, self.adopted, index.with_files(files), strict=False) if self.adopted else files


@dataclass(frozen=True)
class ChangeSource:
    """A proposal under review. These are the answers for a stored one, and other sources override them."""

    workspace: Workspace
    ruling: Ruling

    @property
    def proposal(self) -> Proposal:
        return self.ruling.proposal

    def preview(self, snapshot: Snapshot, pending: Sequence[Proposal]) -> Preview:
        workspace, proposal, changes = self.workspace, self.proposal, self.ruling.finals
        converted = conversion_notices(workspace, snapshot, changes)
        conflicts = refusals(snapshot, proposal, changes) | for_another_branch(workspace, snapshot, proposal, changes)
        conflicts |= misfits(
            workspace, snapshot, [c for c in changes if c.id not in conflicts and c.id not in converted]
        )
        files, _, routed = snapshot.attempt([change for change in self.ruling.kept if change.id not in conflicts])
        notices = self._needing_consent(snapshot, changes) | converted
        return Preview(snapshot, files, paths_of(routed), conflicts, notices)

    def enforce_guards(self, before: Snapshot) -> None:
        """What must hold for a change to be committed, whichever way it was approved."""
        self._refuse_forbidden(before)
        rights = self._needing_consent(before, self.ruling.approved)
        for change in self.ruling.approved:
            blocking = [*blocking_notices(change), *([rights[change.id]] if change.id in rights else [])]
            if blocking and not self.ruling.verdict(change).overridden:
                raise StudioError(
                    f"Change {change.number} of “{self.proposal.title}” is blocked. {blocking[0].message} "
                    "Edit it, or override the block."
                )

    def found_between(self) -> tuple[Snapshot, Snapshot] | None:
        """The two states that were compared to find its changes. They hold only while the first one's commit does."""
        return None

    def adopt(self, head: Snapshot, on_disk: Callable[[Iterable[str]], Snapshot], stage: bool) -> Adoption | None:
        """None if the approved changes are still to be applied."""
        return None

    def to_apply(self) -> Sequence[Change]:
        """What the verdicts do to the files, unless `adopt` has an answer."""
        return self.ruling.approved

    def close(self, store: Store, part: DecidedProposal, publishes: bool) -> tuple[DecidedProposal, PrivateFiles]:
        """The decision as it is recorded, and what becomes of the private files."""
        rest = self.ruling.remaining()
        files: PrivateFiles = {}
        if store.proposal_file(rest.id).exists():
            files[store.proposal_file(rest.id)] = rest.dump() if rest.changes and rest.rights != "shared" else None
        if earlier := store.rejected(rest.id):
            part = part.model_copy(update={"changes": earlier.proposals[0].changes + part.changes})
        if not publishes or earlier:
            files[store.rejected_file(rest.id)] = None if publishes else private_bytes(self.workspace, part)
        return part, files

    def _refuse_forbidden(self, before: Snapshot) -> None:
        refuse_beyond_rights(before, self.ruling.approved, self.proposal.rights, self.proposal.scope)

    def _needing_consent(self, before: Snapshot, changes: Sequence[Change]) -> dict[str, Notice]:
        """A colleague's changes that only a person should make, since the studio did not see their author."""
        causes = zip(changes, people_only(before, changes), strict=True) if self.proposal.rights == "shared" else ()
        advice = "Accept it only if a colleague meant it."
        return {change.id: Notice("rights", f"{cause} {advice}", blocks=True) for change, cause in causes if cause}
