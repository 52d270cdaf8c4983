"""Proposals that reverse something: a commit, a rejection, or a write that had to overwrite text."""

from collections.abc import Sequence
from dataclasses import replace

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.knowledge.config import CONFIG_PATH
from studio.knowledge.document import InMemory
from studio.knowledge.file_diff import compare
from studio.knowledge.layouts.expert import DRAFT
from studio.knowledge.paths import folder_of, name_of
from studio.repository import Repository
from studio.repository.kept import kept_files
from studio.repository.log import latest_commits
from studio.review.conflicts import refuse_converted
from studio.review.intake import with_scaffold
from studio.review.sources.uncommitted_edits import is_knowledge
from studio.workspace import Snapshot, Workspace
from studio.workspace.marks import MARKS
from studio.workspace.records import Decision, Note, Proposal, Rejection, rejections_in


def inverse_of(workspace: Workspace, commit: str, *, knowledge_only: bool = False) -> Proposal:
    """Of its changes to files and its new marks. Records and logs only grow, so they are left as they are."""
    repository = workspace.repository
    head, after = workspace.at(), workspace.at(commit)
    parent = repository.commit_id(f"{after.revision}^")
    before = workspace.at_or_empty(parent)

    def is_undone(path: str) -> bool:
        if path.startswith(MARKS + "/"):
            return path not in before.listing
        if knowledge_only and not (is_knowledge(before, path) or is_knowledge(after, path) or path == CONFIG_PATH):
            return False
        info = after.info(path) or before.info(path)
        return not (info and info.access == "log") and (not path.startswith(".studio/") or path == CONFIG_PATH)

    paths = sorted(filter(is_undone, {path for path, _ in before.listing.items() ^ after.listing.items()}))
    refuse_converted(workspace, paths)
    # A draft that this commit started can go as a whole only if nothing has happened to it since.
    started = [folder_of(path) for path in paths if name_of(path) == DRAFT and path in after.listing]
    grown = tuple(f"{folder}/" for folder in started if _contents(head, folder) != _contents(after, folder))
    moved_on = [path for path in paths if head.is_sealed(path) or path.startswith(grown)]
    changes = compare(after, before, set(paths) - set(moved_on))
    changes += [change for path in moved_on if name_of(path) != DRAFT for change in _in_draft(before, after, path)]
    if not changes:
        raise StudioError("That commit changed no knowledge, so there is nothing to undo.")
    subject = latest_commits(repository, str(after.revision))[0].subject
    reason = f"Undoes commit {str(after.revision)[:8]}."
    proposal = Proposal(
        title=f"Undo: {subject}", origin="undo", rights="person", evidence=(Note(label="Undoes", text=subject),)
    )
    return proposal.with_changes([replace(change, reasoning=reason) for change in changes])


def _contents(snapshot: Snapshot, folder: str) -> dict[str, str]:
    return {path: snapshot.listing[path].id for path in snapshot.under(folder)}


def _in_draft(before: Snapshot, after: Snapshot, path: str) -> list[Change]:
    named = after.proposal_path(path)
    was = before.file(path if path in before.listing else before.locate(named))
    return compare(InMemory({named: after.file(path)}), InMemory({named: was}), [named])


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


def brought_back(snapshot: Snapshot, rejection: Rejection, kept_here: Sequence[Decision]) -> Proposal:
    was = rejection.proposal
    change = snapshot.as_proposed(rejection.change)
    change = with_scaffold(snapshot, replace(change, id="", number=0, tie="", scaffold=None))
    note = Note(label="Rejected before", text=rejection.reason or "No reason was given.")
    # A decision record may come from anyone, so only what this machine kept has its old rights.
    private = rejection.overwritten or any(rejection in rejections_in(decision) for decision in kept_here)
    fields = was.model_dump(exclude={"id", "created", "changes", "rights", "scope", "evidence", "follows"})
    fields |= {"origin": "restore", "title": "Discarded text, brought back"} if was.kind.in_files else {}
    trusted = {"rights": was.rights, "scope": was.scope} if private else {}
    evidence = () if rejection.overwritten else (*was.evidence, note)
    return Proposal(**fields | trusted, evidence=evidence).with_changes([change])
