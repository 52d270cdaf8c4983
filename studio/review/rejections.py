"""Text that was rejected, discarded or overwritten, and the proposal that brings it back."""

from collections.abc import Sequence
from dataclasses import replace

from studio.knowledge.file_diff import compare
from studio.repository import Repository
from studio.repository.kept import kept_files
from studio.review.intake import with_scaffold
from studio.workspace import Snapshot
from studio.workspace.records import Decision, Note, Proposal, Rejection, rejections_in


def overwritten_text(repository: Repository, snapshot: Snapshot) -> list[Rejection]:
    found = []
    for kept in kept_files(repository):
        became, was = (snapshot.with_files({kept.path: file}) for file in (kept.became, kept.was))
        about = Proposal(title="Overwritten text, brought back", origin="restore", rights="person")
        found += [
            Rejection(proposal=about, change=change, reason="", reviewer="", decided=kept.when, overwritten=True)
            for change in (compare(became, was, [kept.path]) if snapshot.info(kept.path) else ())
            if change.after and change.kind != "spacing"
        ]
    return found


def as_proposal(snapshot: Snapshot, rejection: Rejection, kept_here: Sequence[Decision]) -> Proposal:
    was = rejection.proposal
    change = rejection.change.repathed({path: snapshot.proposal_path(path) for path in rejection.change.paths})
    change = with_scaffold(snapshot, replace(change, id="", number=0, tie="", scaffold=None))
    note = Note(label="Rejected before", text=rejection.reason or "No reason was given.")
    # A decision record may come from anyone, so only what this machine kept has its old rights.
    private = rejection.overwritten or any(rejection in rejections_in(decision) for decision in kept_here)
    fields = was.model_dump(exclude={"id", "created", "changes", "rights", "scope", "evidence", "follows"})
    fields |= {"origin": "restore", "title": "Discarded text, brought back"} if was.kind.in_files else {}
    trusted = {"rights": was.rights, "scope": was.scope} if private else {}
    evidence = () if rejection.overwritten else (*was.evidence, note)
    return Proposal(**fields | trusted, evidence=evidence).with_changes([change])
