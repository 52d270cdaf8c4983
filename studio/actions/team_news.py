"""What the team has done: what came with a sync, and the work that colleagues have sent for review."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from studio.actions.sharing import Comment, Decided, comments_on, who_decided
from studio.errors import StudioError
from studio.repository.branches import Branch, branches, find_branch
from studio.repository.log import latest_commits, merge_base
from studio.review.decision_records import reviewer_of
from studio.review.sources.committed_range import count_unapproved, holds_verdicts
from studio.review.store import shared_proposals
from studio.storage import write_atomically
from studio.sync.review_branches import is_accepted, is_review_branch, request_page
from studio.sync.upstream import upstream_of
from studio.wording import counted, listed
from studio.workspace import Workspace
from studio.workspace.overruled import Overruling, overrulings
from studio.workspace.records import Proposal, decisions
from studio.workspace.stored import Stored

_READ_COMMENTS = "read-comments.json"


class ReadComments(Stored):
    ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class News:
    proposals: tuple[Proposal, ...] = ()
    commented: tuple[Proposal, ...] = ()  # Once for each unread comment.
    overruled: tuple[Overruling, ...] = ()  # This person's own verdicts.
    reviews: tuple[tuple[str, str], ...] = ()  # The branches that wait to be accepted, each with its sender.

    @property
    def sentences(self) -> list[str]:
        said = []
        if self.proposals:
            said.append(f"{counted(len(self.proposals), 'new proposal')}: {_titles(self.proposals)}.")
        if self.commented:
            said.append(f"{counted(len(self.commented), 'unread comment')} on {_titles(self.commented)}.")
        if self.overruled:
            who = _in_brief(each.by or "A colleague" for each in self.overruled)
            titles = _titles(each.part.proposal for each in self.overruled)
            said.append(f"{who} overruled {counted(len(self.overruled), 'decision')} of yours, on {titles}.")
        if self.reviews:
            said.append(f"Work by {_in_brief(sender for _, sender in self.reviews)} waits to be accepted.")
        return said


@dataclass(frozen=True)
class SentForReview:
    branch: str
    tip: str  # What is shown is what is accepted, even if the branch moves meanwhile.
    sender: str
    decided: tuple[Decided, ...]
    proposals: int  # Those that it shares with the team.
    undecided: int  # Changes to knowledge that no decision covers.
    other_files: tuple[str, ...]
    page: str

    @property
    def summary(self) -> str:
        by_reviewer: dict[str, Decided] = {}
        for each in self.decided:
            earlier = by_reviewer[each.reviewer].changes if each.reviewer in by_reviewer else ()
            by_reviewer[each.reviewer] = replace(each, changes=earlier + each.changes, overruled={})
        parts = [each.summary for each in by_reviewer.values()]
        parts += [f"{self.sender} shared {counted(self.proposals, 'proposal')}"] if self.proposals else []
        return " · ".join(parts) or f"Sent by {self.sender}"


def news_since(workspace: Workspace, before: str | None) -> News:
    head, person = workspace.at(), reviewer_of(workspace)
    old = workspace.at_or_empty(before)
    shared, known = shared_proposals(head, []), shared_proposals(old, [])
    lost, lost_before = (overrulings(decisions(side).values()) for side in (head, old))
    overruled = (each for key, each in lost.items() if key not in lost_before and each.by != person)
    waiting = [(each.name, _sender(workspace, str(each.fetched))) for each in waiting_reviews(workspace)]
    return News(
        tuple(each for key, each in shared.items() if key not in known and each.author != person),
        tuple(each for key, each in shared.items() for _ in unread(workspace, comments_on(head, key))),
        tuple(each for each in overruled if each.loser.reviewer == person),
        tuple(waiting),
    )


def unread(workspace: Workspace, comments: Iterable[Comment]) -> list[Comment]:
    read, person = set(_read_ids(workspace)), reviewer_of(workspace)
    return [each for each in comments if each.id not in read and each.author != person]


def mark_read(workspace: Workspace, comments: Iterable[Comment]) -> None:
    ids = tuple(dict.fromkeys([*_read_ids(workspace), *(each.id for each in comments)]))
    write_atomically(workspace.private / _READ_COMMENTS, ReadComments(ids=ids).dump())


def _read_ids(workspace: Workspace) -> tuple[str, ...]:
    with suppress(FileNotFoundError, StudioError):  # They are only pointed out once more.
        return ReadComments.load(_READ_COMMENTS, (workspace.private / _READ_COMMENTS).read_bytes()).ids
    return ()


def waiting_reviews(workspace: Workspace) -> list[Branch]:
    """As of the last contact. This person's own is not among them, since they have its commits."""
    repository = workspace.repository
    try:
        upstream = upstream_of(repository)
    except StudioError:
        return []
    theirs = repository.commit_id(upstream.tracking_ref)
    return [
        branch
        for branch in branches(repository, unmerged=True).values()
        if theirs and branch.fetched and is_review_branch(branch.name, upstream.branch)
        if not is_accepted(repository, branch.fetched, theirs)
    ]


def branches_with_unsent_verdicts(workspace: Workspace) -> tuple[str, ...]:
    """The team's other branches whose latest commit is a review that is only on this computer."""
    repository = workspace.repository
    return tuple(
        branch.name
        for branch in branches(repository, unmerged=True).values()
        if branch.local and branch.fetched not in (None, branch.local) and branch.ref != repository.branch()
        if holds_verdicts(latest_commits(repository, branch.local)[0])
        if merge_base(repository, branch.local, str(branch.fetched)) != branch.local
    )


def sent_for_review(workspace: Workspace, name: str) -> SentForReview:
    repository = workspace.repository
    upstream, branch = upstream_of(repository), find_branch(repository, name)
    if not is_review_branch(branch.name, upstream.branch):
        raise StudioError(f"“{name}” was not sent for review into “{upstream.branch}”, so it cannot be accepted here.")
    tip = branch.tip(repository)
    if not (start := merge_base(repository, upstream.tracking_ref, tip)):
        raise StudioError(f"“{name}” has no history in common with “{upstream.branch}” on this computer.")
    base, end = workspace.at(start), workspace.at(tip)
    earlier = {each.id for each in decisions(base).values()}

    def is_the_studios(path: str) -> bool:
        inner = path.removeprefix(repository.prefix)
        known = base.info(inner) or end.info(inner) or (inner.startswith(".studio/") and inner.count("/") > 1)
        return path.startswith(repository.prefix) and bool(known)

    return SentForReview(
        branch.name,
        tip,
        _sender(workspace, tip),
        _latest_verdicts(each for each in who_decided(end) if each.decision not in earlier),
        len(shared_proposals(end, []).keys() - shared_proposals(base, []).keys()),
        count_unapproved(workspace, base, end),
        tuple(path for path in repository.differing_paths(start, tip) if not is_the_studios(path)),
        request_page(upstream.address, branch.name, upstream.branch),
    )


def _latest_verdicts(newest_first: Iterable[Decided]) -> tuple[Decided, ...]:
    """Each change once. A record that settles a disagreement repeats the verdict that it upholds."""
    seen, found = set[tuple[str, str]](), []
    for decided in newest_first:
        if changes := tuple(each for each in decided.changes if (decided.proposal.id, each.change.id) not in seen):
            found.append(replace(decided, changes=changes))
            seen |= {(decided.proposal.id, each.change.id) for each in changes}
    return tuple(found)


def _sender(workspace: Workspace, tip: str) -> str:
    return latest_commits(workspace.repository, tip)[0].author


def _titles(proposals: Iterable[Proposal]) -> str:
    return _in_brief(f"“{proposal.title}”" for proposal in proposals)


def _in_brief(names: Iterable[str]) -> str:
    return listed(list(dict.fromkeys(names)), 1)
