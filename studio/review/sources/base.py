"""What the inbox, the preview and the write path ask about the place that a proposal's changes come from."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from studio.checks.notice import Notice
from studio.knowledge.change import Change, Conflict
from studio.knowledge.sources import Files
from studio.review.conflicts import for_another_branch, misfits, refusals
from studio.review.converted_files import conversion_notices
from studio.review.decision_records import private_bytes
from studio.review.rights import people_only, refuse_beyond_rights
from studio.review.store import Store
from studio.review.three_way_apply import carry, paths_of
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


class ChangeSource:
    """These are the answers for a stored proposal, whose changes are in no file yet. Other sources override them."""

    def preview(
        self,
        workspace: Workspace,
        snapshot: Snapshot,
        proposal: Proposal,
        changes: Sequence[Change],
        kept: Sequence[Change],
        pending: Sequence[Proposal],
    ) -> Preview:
        """`changes` are the proposal's in the reviewer's wording, and `kept` are those that are not rejected."""
        converted = conversion_notices(workspace, snapshot, changes)
        conflicts = refusals(snapshot, proposal, changes) | for_another_branch(workspace, snapshot, proposal, changes)
        conflicts |= misfits(
            workspace, snapshot, [c for c in changes if c.id not in conflicts and c.id not in converted]
        )
        files, _, routed = snapshot.attempt([change for change in kept if change.id not in conflicts])
        notices = self.needing_consent(snapshot, proposal, changes) | converted
        return Preview(snapshot, files, paths_of(routed), conflicts, notices)

    def refuse_forbidden(self, before: Snapshot, proposal: Proposal, approved: Sequence[Change]) -> None:
        """What no reviewer can override."""
        refuse_beyond_rights(before, approved, proposal.rights, proposal.scope)

    def needing_consent(self, before: Snapshot, proposal: Proposal, changes: Sequence[Change]) -> dict[str, Notice]:
        """A colleague's changes that only a person should make, since the studio did not see their author."""
        causes = zip(changes, people_only(before, changes), strict=True) if proposal.rights == "shared" else ()
        return {
            change.id: Notice("rights", f"{cause} Accept it only if a colleague meant it.", blocks=True)
            for change, cause in causes
            if cause
        }

    def found_between(self) -> tuple[Snapshot, Snapshot] | None:
        """The two states that were compared to find its changes. They hold only while the first one's commit does."""
        return None

    def adopt(
        self,
        approved: Sequence[Change],
        rejected: Sequence[Change],
        amended: Collection[str],
        head: Snapshot,
        on_disk: Callable[[Iterable[str]], Snapshot],
        stage: bool,
    ) -> Adoption | None:
        """None if the approved changes are still to be applied. `amended` holds the ids of reworded ones."""
        return None

    def close(
        self, workspace: Workspace, store: Store, part: DecidedProposal, rest: Proposal, publishes: bool
    ) -> tuple[DecidedProposal, PrivateFiles]:
        """The decision as it is recorded, and what becomes of the private files. `rest` is what stays pending."""
        files: PrivateFiles = {}
        if store.proposal_file(rest.id).exists():
            files[store.proposal_file(rest.id)] = rest.dump() if rest.changes and rest.rights != "shared" else None
        if earlier := store.rejected(rest.id):
            part = part.model_copy(update={"changes": earlier.proposals[0].changes + part.changes})
        if not publishes or earlier:
            files[store.rejected_file(rest.id)] = None if publishes else private_bytes(workspace, part)
        return part, files
