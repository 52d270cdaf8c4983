"""Sync: fetch, merge, land, send. It never forces, and it starts again when either branch has moved meanwhile."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from studio.actions.cloning import clean_address
from studio.actions.sharing import share_new
from studio.actions.team_news import News, SentForReview, branches_with_unsent_verdicts, news_since
from studio.errors import StudioError
from studio.jobs import Control
from studio.repository.branches import HEADS, REMOTES, branches, find_branch
from studio.repository.journal import recover_if_needed
from studio.repository.log import count_commits, merge_base, shallow_commits
from studio.repository.setting_up import add_origin, has_remote, track_branch
from studio.review import Inbox
from studio.review.store import Store
from studio.sync.choices import ChoicesNeeded, Side
from studio.sync.fast_forward import land
from studio.sync.merge_commit import merge
from studio.sync.network import Connection, Refused, Said, failure, refusal
from studio.sync.outgoing import OtherCommits, other_commits
from studio.sync.overruling import settle_overtaken
from studio.sync.review_branches import (
    REVIEW,
    CannotAccept,
    ReviewDisagrees,
    holding_branch,
    never_sent,
    request_page,
    review_branch_name,
)
from studio.sync.sign_in import SignIn
from studio.sync.upstream import Unpublished, Upstream, same_files, upstream_of
from studio.wording import counted
from studio.workspace import Workspace

_ATTEMPTS = 8
_OVERTAKEN = re.compile(r"\[rejected\]|cannot lock ref|failed to update ref|failed to lock|incorrect old value")
_DECLINED = re.compile(r"\[remote rejected\] (?!\((unpacker error|unable to|missing necessary))")
_WEB_PAGE = re.compile(r"^remote:\s+(https://\S+)$", re.M)


@dataclass(frozen=True)
class Consent:
    """What the person has said so far. Sync raises when it needs more, and is then called again."""

    answers: Mapping[str, Side] = field(default_factory=dict)
    commits: frozenset[str] = frozenset()  # Not made in the studio, and to be sent all the same.
    send_all: bool = False
    receive_only: bool = False
    publish: bool = False
    review_branch: bool = False
    commit_verdicts: bool = False
    accept: SentForReview | None = None


@dataclass(frozen=True)
class Outcome:
    received: int = 0
    sent: int = 0
    review_branch: str = ""
    review_page: str = ""  # Where the server says that a review can be opened.
    notes: tuple[str, ...] = ()
    uncommitted: int = 0  # Verdicts that the team has not got, since they are in no commit.
    unsent_branches: tuple[str, ...] = ()  # Others, with committed verdicts. A sync never sends those unasked.
    still_waiting: bool = False  # All was in the review branch already.
    news: News = field(default_factory=News)


def uncommitted_verdicts(workspace: Workspace) -> int:
    if not Store(workspace).all_verdicts():
        return 0
    given = Inbox(workspace).pending().verdicts
    return sum(verdict.state is not None for verdicts in given.values() for verdict in verdicts.values())


def uncommitted_words(number: int) -> str:
    return f"{counted(number, 'decision')} of yours {'is' if number == 1 else 'are'} not committed, so not sent."


def unsent_words(branch: str) -> str:
    return f"Your decisions about the branch {branch} are not sent yet."


class Exchange:
    def __init__(self, workspace: Workspace, sign_in: SignIn, control: Control) -> None:
        if workspace.repository.is_private:
            raise StudioError("This folder's history is private to this computer, so it has no team to sync with.")
        self._workspace, self._repository, self._control = workspace, workspace.repository, control
        self._connection = Connection(workspace.folder, sign_in, control)

    def connect(self, address: str) -> None:
        """Gives a workspace that is only on this computer its team's address, once that is known to fit."""
        repository = self._repository
        if has_remote(repository):
            raise StudioError("This workspace has a team's address already. Change it with “git remote set-url”.")
        address = clean_address(address, self._connection.sign_in)
        said = self._connection.list_branches(address)
        if not said.ok:
            raise failure("Connecting", said)
        tips = [line.split()[0] for line in said.output.splitlines()]
        if tips and repository.commit_id() and not self._shares_history(address, tips):
            raise StudioError("That address holds a different workspace. Use a new, empty repository.")
        add_origin(repository, address)

    def send_branch(self, name: str) -> str:
        """Sends another branch, such as one with verdicts on it, and returns where it went. It never forces."""
        branch, upstream = find_branch(self._repository, name), upstream_of(self._repository)
        upstream = replace(upstream, remote=branch.remote or upstream.remote, branch=branch.name)
        if not branch.local:
            raise StudioError(f"Nothing has been committed to “{branch.name}” on this computer.")
        if not self._push(upstream, branch.local, branch.name):
            raise StudioError(
                f"“{branch.name}” has new commits on the server. Your verdicts are safe on this computer; "
                "merge the two with git, then send it again."
            )
        return upstream.remote

    def check(self) -> None:
        """Only learns what is waiting."""
        if (upstream := upstream_of(self._repository)).tracked:
            self._fetch(upstream)

    def sync(self, consent: Consent) -> Outcome:
        before = self._repository.commit_id()
        outcome, workspace = self._exchange(consent), self._workspace
        outcome = replace(outcome, unsent_branches=branches_with_unsent_verdicts(workspace))
        return replace(outcome, uncommitted=uncommitted_verdicts(workspace), news=news_since(workspace, before))

    def _exchange(self, consent: Consent) -> Outcome:
        repository = self._repository
        recover_if_needed(repository)
        upstream = upstream_of(repository)
        if not upstream.tracked and not consent.publish:
            raise Unpublished(upstream)
        if operation := repository.operation_under_way():
            raise StudioError(f"A {operation} is under way in this repository. Finish or abort it, then sync.")
        received, notes = 0, settle_overtaken(self._workspace, consent.answers) + share_new(self._workspace)
        if consent.commit_verdicts and uncommitted_verdicts(self._workspace):
            Inbox(self._workspace).commit()
        for attempt in range(_ATTEMPTS):
            self._control.sleep(0.1 * attempt)
            theirs, mine = self._fetch(upstream), repository.commit_id()
            if repository.branch() != upstream.local:
                raise StudioError("Another branch was checked out during the sync. Sync again.")
            if not theirs and not consent.publish and self._has_had_branches(upstream):
                raise Unpublished(upstream)  # The team has deleted it.
            if theirs and consent.accept and count_commits(repository, consent.accept.tip, theirs):
                notes += self._accept(upstream, theirs, consent.accept, consent.answers)
                continue
            published = theirs or f"--remotes={upstream.remote}"
            if mine and not (consent.send_all or consent.receive_only):
                others = other_commits(repository, mine, published)
                unsent = set(never_sent(repository, upstream.remote, mine, theirs)) if others else set()
                others = [commit for commit in others if commit.id in unsent]
                if any(commit.id not in consent.commits for commit in others):
                    raise OtherCommits(others)
            if theirs and (arriving := count_commits(repository, theirs, mine)):
                self._control.progress("Bringing in the team's changes")
                joined = merge(self._workspace, mine or theirs, theirs, consent.answers)
                self._control.check()
                if not land(repository.top, upstream.local, mine, joined.commit):
                    continue
                mine, received, notes = joined.commit, received + arriving, [*notes, *joined.notes]
                if settled := settle_overtaken(self._workspace, consent.answers):
                    notes += settled
                    continue  # That may have made a commit.
            sent = 0 if consent.receive_only else count_commits(repository, mine, published)
            if mine and sent and consent.review_branch:
                return Outcome(received, sent, *self._send_for_review(upstream, mine), tuple(notes))
            to_send = mine if mine != theirs and not consent.receive_only else None
            try:
                if to_send and not self._push(upstream, to_send, upstream.branch):
                    continue
            except Refused:
                if not same_files(repository, mine, theirs):
                    if waiting := self._still_waiting(upstream, str(mine), theirs):
                        return Outcome(received, 0, *waiting, tuple(notes), still_waiting=True)
                    raise
                sent = 0
            if not upstream.tracked:
                track_branch(repository, upstream.local, upstream.remote, HEADS + upstream.branch)
            return Outcome(received, sent, notes=tuple(notes))
        raise StudioError("The workspace kept changing during the sync. Nothing is lost; sync again in a moment.")

    def _accept(
        self, upstream: Upstream, theirs: str, sent: SentForReview, answers: Mapping[str, Side]
    ) -> tuple[str, ...]:
        """Straight onto the server's branch, so that a refusal leaves nothing behind on this computer."""
        try:
            joined = merge(self._workspace, theirs, sent.tip, answers, sent.branch)
            return joined.notes if self._push(upstream, joined.commit, upstream.branch) else ()
        except ChoicesNeeded as needed:
            raise ReviewDisagrees(needed.choices) from None
        except Refused as refused:
            raise CannotAccept(sent.branch, upstream.branch, sent.page, refused.said) from None

    def _still_waiting(self, upstream: Upstream, mine: str, theirs: str | None) -> tuple[str, str] | None:
        """The review branch and its page, if it has all of this person's work. It is kept up with the team's."""
        repository = self._repository
        holding = holding_branch(repository, upstream.branch, mine, theirs)
        if not holding or never_sent(repository, upstream.remote, mine, theirs, merges=False):
            return None
        if never_sent(repository, upstream.remote, mine, theirs):
            return self._send_for_review(upstream, mine)
        return holding.name, request_page(upstream.address, holding.name, upstream.branch)

    def _has_had_branches(self, upstream: Upstream) -> bool:
        """Only a server that is still empty is given a branch unasked."""
        return any(branch.remote == upstream.remote for branch in branches(self._repository).values())

    def _shares_history(self, address: str, tips: list[str]) -> bool:
        self._connection.fetch(address, *tips)
        return any(merge_base(self._repository, "HEAD", tip) for tip in tips)

    def _fetch(self, upstream: Upstream) -> str | None:
        self._control.progress("Looking for the team's changes")
        refspec = f"+{HEADS}{upstream.branch}:{upstream.tracking_ref}"
        # Any other branch would bring the whole history into a shallow clone.
        others = f"{REVIEW}*" if shallow_commits(self._repository) else "*"
        everything = (refspec, f"+{HEADS}{others}:{REMOTES}{upstream.remote}/{others}")
        for attempt in range(_ATTEMPTS):
            said = self._connection.fetch(upstream.remote, *everything, prune=True)
            if not said.ok:  # Trouble with another branch must not hold up this one.
                said = self._connection.fetch(upstream.remote, refspec)
            if said.ok:
                return self._repository.commit_id(upstream.tracking_ref)
            if "couldn't find remote ref" in said.errors:
                return None
            if "cannot lock ref" not in said.errors:  # Otherwise another fetch is at work.
                break
            self._control.sleep(0.1 * attempt)
        raise failure("Getting the team's changes", said)

    def _push(self, upstream: Upstream, commit: str, branch: str) -> Said | None:
        """None when someone else got there first."""
        self._control.progress("Sending your changes")
        said = self._connection.push(upstream.remote, f"{commit}:{HEADS}{branch}")
        if said.ok:
            return said
        if _OVERTAKEN.search(said.output):
            return None
        if _DECLINED.search(said.output):
            raise refusal(branch, said, for_review=branch != upstream.branch)
        raise failure("Sending", said)

    def _send_for_review(self, upstream: Upstream, commit: str) -> tuple[str, str]:
        """To the same branch each time, so that an open review grows, unless someone has added to that one."""
        usual = review_branch_name(self._repository.identity()[0], upstream.branch)
        for branch in (usual, f"{usual}-{commit[:8]}"):
            if said := self._push(upstream, commit, branch):
                page = _WEB_PAGE.search(said.errors)
                return branch, page[1] if page else request_page(upstream.address, branch, upstream.branch)
        raise StudioError(f"The server has a branch “{usual}” with other work on it. Sync again.")
