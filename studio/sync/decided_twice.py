"""Uncommitted verdicts on shared changes that a colleague has decided, or deleted, since.

They are found by holding the stored verdicts against HEAD's records, so it does not matter how that commit arrived.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from studio.knowledge.change import Change
from studio.repository.log import latest_commits
from studio.review.intake import with_scaffold
from studio.review.preview import where_of
from studio.review.store import Store, shared_path, shared_proposals
from studio.sync.choices import Choice, Version
from studio.sync.decision_merge import Ruled, rulings_in
from studio.text.encoding import decode
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import DecidedChange, Verdict, kind_of

OWN_VERSION = "yours-"  # Starts the id of a private proposal that holds an overtaken wording.


@dataclass(frozen=True)
class Overtaken:
    verdict: Verdict
    theirs: Ruled
    their_text: str | None
    proposed: Change

    @property
    def mine(self) -> Change:
        return self.verdict.amended or self.proposed

    @property
    def draft(self) -> str | None:
        """Not an editor that was only opened, or emptied."""
        draft = self.verdict.draft
        return draft if draft and draft.strip() and draft != self.mine.after else None

    @property
    def wording(self) -> str | None:
        """The reviewer's own, if they wrote any."""
        return self.draft or (self.mine.after if self.verdict.amended else None)

    @property
    def adds_nothing(self) -> bool:
        """The colleague's decision is the reviewer's too, and the reviewer wrote nothing that it lacks."""
        verdict, theirs = self.verdict, self.theirs
        if self.draft or verdict.reason.strip() not in theirs.decided.reason:
            return False
        if verdict.state and (verdict.state == "approved") != theirs.approves:
            return False
        if verdict.amended:
            ours = (self.mine.destination, self.mine.group, self.mine.after)
            return theirs.approves and ours == (self.proposed.destination, self.proposed.group, self.their_text)
        return verdict.state != "approved" or theirs.decided.proposed is None

    @property
    def version(self) -> Version:
        verdict = self.verdict
        if verdict.state == "rejected":
            what, text = "Rejected by you, not committed", self.wording or self.mine.before
        elif self.draft:
            what, text = "You were still typing this", self.draft
        elif verdict.state:
            what, text = f"{'Edited and approved' if verdict.amended else 'Approved'} by you, not committed", None
        else:
            what, text = "Edited by you, not decided", None
        text = text if text or verdict.state == "rejected" else self.mine.after
        return Version(what + (f": {verdict.reason}" if verdict.reason else ""), text or "")


def find_overtaken(workspace: Workspace) -> list[Overtaken]:
    store = Store(workspace)
    given = {key: each for key, each in store.all_verdicts().items() if not kind_of(key).reuses_id}
    if not given:
        return []
    head = workspace.at()
    gone = (key for key in given if shared_path(key) not in head.listing and not store.proposal_file(key).exists())
    standing = {
        (ruled.proposal.id, ruled.decided.change.id): ruled
        for ruled in (*(each for key in gone for each in _deleted(workspace, head, key)), *rulings_in(head))
        if ruled.proposal.rights == "shared" and ruled.decided.change.id in given.get(ruled.proposal.id, ())
    }
    return [_overtaken(head, given[proposal][change], ruled) for (proposal, change), ruled in standing.items()]


def _deleted(workspace: Workspace, head: Snapshot, proposal_id: str) -> Iterator[Ruled]:
    """What waited in a shared proposal when its file was deleted, as if whoever did that had rejected it."""
    path = shared_path(proposal_id)
    for commit in latest_commits(workspace.repository, head.revision, path, did="D") if head.revision else ():
        if proposal := shared_proposals(workspace.at(f"{commit.id}^"), []).get(proposal_id):
            bare = proposal.model_copy(update={"changes": ()})
            for change in proposal.changes:
                yield Ruled(commit.author, commit.date, bare, DecidedChange(change=change, verdict="rejected"), "")


def _overtaken(head: Snapshot, verdict: Verdict, theirs: Ruled) -> Overtaken:
    change = theirs.decided.change
    text = change.after if theirs.approves else change.before
    change = head.as_proposed(change)
    if theirs.approves and change.action in ("create", "replace"):  # A record leaves out a file that git has.
        text = decode(head.read(head.locate(change.path)) or b"")[0]
        change = replace(change, after=text)
    proposed = replace(change, after=theirs.decided.proposed or change.after)
    return Overtaken(verdict, theirs, text, with_scaffold(head, proposed))


def choices_about(head: Snapshot, found: list[Overtaken]) -> dict[Choice, list[Overtaken]]:
    """Changes that land together are one choice."""
    tied: dict[tuple[str, str], list[Overtaken]] = {}
    for each in found:
        tied.setdefault((each.theirs.proposal.id, each.proposed.tie or each.proposed.id), []).append(each)
    choices: dict[Choice, list[Overtaken]] = {}
    for group in tied.values():
        if differing := [each for each in group if not each.adds_nothing]:
            shown = max(differing, key=lambda each: bool(each.wording))
            where = (shown.theirs.proposal.title, *where_of(head, shown.proposed))
            theirs = Version(shown.theirs.version.what, shown.their_text or "")
            choices.setdefault(Choice("decision", shown.proposed.path, where, shown.version, theirs), []).extend(group)
    return choices


def open_choices(workspace: Workspace) -> list[Choice]:
    found = find_overtaken(workspace)
    return list(choices_about(workspace.at(), found)) if found else []
