"""Follows a cohort's drafted changes through the inbox, and exports its doc patches."""

from collections import defaultdict
from dataclasses import replace
from difflib import unified_diff
from weakref import WeakKeyDictionary

from rapidfuzz.distance import Postfix, Prefix

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.lab.ledger import Ledger
from studio.lab.package import DraftState, Package, Standing
from studio.lab.records import DraftedChange
from studio.repository.log import latest_commits
from studio.repository.repository import Repository
from studio.review import Inbox
from studio.text.encoding import ENCODINGS, decode, with_lf
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Proposal

_added_in: WeakKeyDictionary[Repository, dict[str, str]] = WeakKeyDictionary()


def read_packages(workspace: Workspace, ledger: Ledger, snapshot: Snapshot) -> dict[str, Package]:
    """By cohort id. A draft shows its latest wording, which may be a reviewer's."""
    found: dict[str, dict[str, DraftState]] = defaultdict(dict)

    def note(proposal: Proposal, change: Change, standing: Standing) -> None:
        for cohort in proposal.sources if proposal.origin == "lab" else ():
            found[cohort][change.id] = DraftState(draft_of(snapshot, proposal, change), standing, change)

    if ledger.cohorts:
        inbox = Inbox(workspace)
        for decision in sorted(inbox.decisions(snapshot), key=lambda decision: decision.decided):
            landed = {p.proposal.id for p in decision.proposals if any(e.verdict != "rejected" for e in p.changes)}
            for part in decision.proposals:
                for each in part.changes:
                    stands = each.verdict != "rejected" or each.repeat_of in landed
                    change = each.change
                    if part.proposal.origin == "lab" and each.verdict != "rejected" and change.on_file:
                        change = _as_committed(workspace.repository, decision.path, change)
                    note(part.proposal, change, "approved" if stands else "rejected")
        pending = inbox.pending(snapshot)
        for proposal in reversed(pending.proposals):
            for change in proposal.changes:
                verdict = pending.verdicts[proposal.id].get(change.id)
                worded = replace(verdict.amended, id=change.id) if verdict and verdict.amended else change
                note(proposal, worded, "pending")
    packages = {}
    for tier in ledger.tiers:
        for cohort in tier.cohorts:
            drafts = found[cohort.id]
            for draft in cohort.analysis.drafts if cohort.analysis else ():
                drafts.setdefault(draft.change, DraftState(draft, "elsewhere"))
            packages[cohort.id] = Package(cohort, tier, tuple(drafts.values()))
    return packages


def _adding_commit(repository: Repository, path: str) -> str:
    known = _added_in.setdefault(repository, {})
    if path not in known:
        known[path] = next((commit.id for commit in latest_commits(repository, "HEAD", path, did="A")), "")
    return known[path]


def _as_committed(repository: Repository, decision: str, change: Change) -> Change:
    """A decision's record leaves out a whole page's text, which the commit that added the record has."""
    if change.after is not None or not (commit := _adding_commit(repository, decision)):
        return change
    old, new = (repository.objects.read(f"{at}:{repository.prefix}{change.path}") for at in (f"{commit}^", commit))
    if not new or bool(old) != (change.action == "replace"):  # A shallow clone may lack the earlier page.
        return change
    return replace(change, before=decode(old[1])[0] if old else None, after=decode(new[1])[0])


def draft_of(snapshot: Snapshot, proposal: Proposal, change: Change) -> DraftedChange:
    before, after = with_lf(change.before or ""), with_lf(change.after or "")
    if change.action == "replace":
        before, after = _changed_part(before, after)
    return DraftedChange(
        kind="knowledge" if snapshot.owner(change.path) else "docs",
        proposal=proposal.id,
        change=change.id,
        path=change.path,
        before=before,
        after=after,
        reason=change.reasoning,
    )


def doc_patch(package: Package) -> bytes:
    """The patches that were not rejected, for `git apply`. Paths start inside the tier's docs folder."""
    lines = []
    for change in package.doc_patches:
        path = package.tier.tier.page_of(change.path).encode(errors="surrogateescape").decode("latin-1")
        encode = ENCODINGS[change.encoding].encode
        # Latin-1 carries any bytes through difflib unchanged.
        old, new = (_lines(encode(text).decode("latin-1") if text else "") for text in (change.before, change.after))
        for line in unified_diff(old, new, "/dev/null" if change.before is None else f"a/{path}\t", f"b/{path}\t"):
            lines.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    if not lines:
        raise StudioError(f"{package.cohort.full_title} has no doc patches to export.")
    return "".join(lines).encode("latin-1")


def _lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + ([last] if last else [])


def _changed_part(before: str, after: str) -> tuple[str, str]:
    """Without the lines that both start and end with, but for two on each side."""
    old, new = before.rstrip("\n").split("\n"), after.rstrip("\n").split("\n")
    same = Prefix.similarity(old, new)
    start, ending = max(same - 2, 0), max(Postfix.similarity(old[same:], new[same:]) - 2, 0)
    return "\n".join(old[start : len(old) - ending]).strip("\n"), "\n".join(new[start : len(new) - ending]).strip("\n")
