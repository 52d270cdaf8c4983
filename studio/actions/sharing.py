"""The team's inbox: proposals that are shared, the comments on them, and who decided what."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from pydantic import AwareDatetime, Field

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.review import Inbox
from studio.review.store import Store, shared_path, shared_proposals
from studio.review.verdicts import Ruling
from studio.review.writing import commit_records
from studio.sync.decided_twice import OWN_VERSION
from studio.sync.settings import TeamSettings
from studio.sync.upstream import standing_of
from studio.text.encoding import decode
from studio.text.secrets import find_secrets, redact, redact_json
from studio.workspace import Snapshot, Workspace
from studio.workspace.overruled import overrulings
from studio.workspace.records import ID_PATTERN, DecidedChange, Proposal, decisions, kind_of
from studio.workspace.stored import Stored, new_id, now

MAX_COMMENT = 20_000


class Comment(Stored):
    id: str = Field(default_factory=new_id, pattern=ID_PATTERN)
    author: str
    created: AwareDatetime = Field(default_factory=now)
    text: str


@dataclass(frozen=True)
class Decided:
    reviewer: str
    when: datetime
    proposal: Proposal
    changes: tuple[DecidedChange, ...]
    decision: str  # Its id.
    overruled: Mapping[str, str]  # By change id, the words of the decision that stands instead.

    @property
    def summary(self) -> str:
        if all(each.repeat_of for each in self.changes):
            return f"{self.reviewer or 'Someone'} settled it as a repeat"
        rejected = sum(each.verdict == "rejected" for each in self.changes)
        noun = "change" if (rejected or len(self.changes)) == 1 else "changes"
        tallies = (("approved", len(self.changes) - rejected), ("rejected", rejected))
        said = f"{self.reviewer or 'Someone'} {' and '.join(f'{verb} {n}' for verb, n in tallies if n)} {noun}"
        lost = len(self.overruled)
        return f"{said} ({f'{lost} ' * (lost < len(self.changes))}overruled)" if lost else said

    @property
    def reasons(self) -> str:
        return " ".join(dict.fromkeys(each.reason for each in self.changes if each.reason))


@dataclass(frozen=True)
class Shared:
    id: str  # Hand edits get a new one.
    commit: str | None


def share(workspace: Workspace, proposal_id: str, message: str | None = None) -> Shared:
    """Moves a proposal, as its reviewer has worded it so far, from this computer to the team's inbox."""
    if why := kind_of(proposal_id).why_private:  # Whether or not it has any changes just now.
        raise StudioError(why)
    inbox, store = Inbox(workspace), Store(workspace)
    with workspace.repository.lock():
        private = inbox.get(proposal_id)
        if private.rights == "shared":
            raise StudioError(f"“{private.title}” is shared already.")
        if private.kind.why_private:
            raise StudioError(private.kind.why_private)
        ruling = Ruling(private, store.verdicts(private))
        changes = tuple(_without_secrets(workspace.at(), ruling.final(change)) for change in private.changes)
        fields = {"author": workspace.repository.identity()[0], "rights": "shared", "scope": (), "attachments": {}}
        about = private.model_copy(
            update=fields | {"changes": (), "id": new_id() if private.kind.reuses_id else private.id}
        )
        shared = Proposal.load(private.title, redact_json(about.dump()))
        shared = shared.model_copy(update={"changes": changes})
        files = {shared_path(shared.id): shared.dump()}
        leaving = {store.proposal_file(private.id): None}
        if shared.id != private.id:
            store.set_verdicts(shared.id, ruling.verdicts)
        receipt = commit_records(workspace, files, f"Share: {shared.title}", private=leaving, message=message)
    return Shared(shared.id, receipt.commit)


def _without_secrets(head: Snapshot, change: Change) -> Change:
    """A lesson with a secret blanked out would be another lesson, so that is refused. Its reason is redacted."""
    known = decode(head.read(head.locate(change.path)) or b"")[0]
    spacing = [text for touch_up in change.touch_ups or () for text in (touch_up.old, touch_up.new)]
    for text in filter(None, (change.before, change.after, change.group, *spacing)):
        for secret in find_secrets(text):
            if text[secret.start : secret.end] not in known:
                raise StudioError(
                    f"Change {change.number} holds what looks like a secret ({secret.kind}), so nothing was shared. "
                    "Edit that change, or reject it and commit, then share the rest."
                )
    return replace(change, reasoning=redact(change.reasoning))


def unshared_new(workspace: Workspace) -> list[Proposal]:
    """Those that the setting says to share. Hand edits are a draft until their author shares them."""
    since = TeamSettings.load().share_since
    new = [p for p in Store(workspace).proposals([]) if p.created >= since and not _stays_private(p)] if since else []
    new = [p for p in new if p.branch in ("", workspace.branch)]  # The others are sent from their own branch.
    upstream = standing_of(workspace).upstream if new else None
    return sorted(new, key=lambda proposal: proposal.created) if upstream and upstream.tracked else []


def _stays_private(proposal: Proposal) -> bool:
    return proposal.kind.by_hand or bool(proposal.kind.why_private) or proposal.id.startswith(OWN_VERSION)


def share_new(workspace: Workspace) -> list[str]:
    """Says which of them had to stay private, and why."""
    problems = []
    for proposal in unshared_new(workspace):
        try:
            share(workspace, proposal.id)
        except StudioError as error:
            problems.append(f"“{redact(proposal.title)}” was not shared. {error.message}")
    return problems


def comment(workspace: Workspace, proposal_id: str, text: str, message: str | None = None) -> str | None:
    if not text.strip():
        raise StudioError("Write the comment first.")
    if len(text) > MAX_COMMENT:
        raise StudioError(f"The comment is longer than the limit of {MAX_COMMENT:,} characters.")
    with workspace.repository.lock():
        proposal = shared_proposals(workspace.at(), []).get(proposal_id)
        if proposal is None:
            raise StudioError("That proposal is not in the team's inbox. It may have been decided.")
        written = Comment(author=workspace.repository.identity()[0], text=redact(text.strip()))
        files = {f"{_comment_folder(proposal_id)}/{written.id}.json": written.dump()}
        return commit_records(workspace, files, f"Comment on: {proposal.title}", message=message).commit


def comments_on(head: Snapshot, proposal_id: str) -> list[Comment]:
    found = []
    for path in head.under(_comment_folder(proposal_id)):
        try:
            found.append(Comment.load(path, head.read(path) or b""))
        except StudioError as error:
            found.append(Comment(author="Unreadable comment", text=error.message))
    return sorted(found, key=lambda each: each.created)


def who_decided(head: Snapshot, proposal_id: str | None = None) -> list[Decided]:
    """Newest first: of one proposal, or of all."""
    records, lost = decisions(head).values(), defaultdict[tuple[str, str], dict[str, str]](dict)
    for (decision_id, proposal, change), overruling in overrulings(records).items():
        lost[decision_id, proposal][change] = overruling.reason
    found = [
        Decided(each.reviewer, each.decided, part.proposal, part.changes, each.id, lost[each.id, part.proposal.id])
        for each in records
        for part in each.proposals
        if part.changes and proposal_id in (None, part.proposal.id)
    ]
    return sorted(found, key=lambda each: each.when, reverse=True)


def _comment_folder(proposal_id: str) -> str:
    return shared_path(proposal_id).removesuffix(".json")
