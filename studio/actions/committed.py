"""Reviewing what is committed already: on another branch, or on this one without having passed the inbox."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from studio.actions.team_news import SentForReview, sent_for_review, waiting_reviews
from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.document import File
from studio.knowledge.entry import Entry
from studio.knowledge.layouts import has_known_ending
from studio.repository.branches import Branch, branches, find_branch
from studio.repository.log import Commit, last_commit_before, latest_commits, merge_base
from studio.result_cache import ResultCache, program_version
from studio.review import Inbox, Receipt
from studio.review.sources.committed_range import CommittedChanges, StartedReview, count_unapproved, fork_point
from studio.review.store import Store
from studio.review.writing import commit_records
from studio.text.times import read_moment
from studio.wording import counted, day_and_year
from studio.workspace import Snapshot, Workspace
from studio.workspace.reviewed import Approvals, StartingPoint, lesson_key


@dataclass(frozen=True)
class BranchWithLessons:
    branch: Branch
    latest: Commit
    changes: int  # Those that nobody has approved.
    problem: str = ""
    sent: SentForReview | None = None  # For a review branch, which waits for the owner.


def branches_with_lessons(workspace: Workspace, control: Control) -> list[BranchWithLessons]:
    """Those that wait for the owner first, then the latest changed."""
    repository, head, found = workspace.repository, workspace.repository.commit_id(), []
    others = [each for each in branches(repository, unmerged=True).values() if each.ref != repository.branch()]
    for_the_owner = waiting_reviews(workspace)
    # Comparing is slow, and a count holds for as long as the branch and its fork point do.
    kept = ResultCache("branches", (str(workspace.folder), program_version()))
    known, counts = kept.read() or {}, {}
    for done, branch in enumerate(others if head else ()):
        control.check()
        control.progress("Reading branches", done, len(others))
        tip, problem = str(branch.local or branch.fetched), ""
        try:
            tip = branch.tip(repository)
        except StudioError as error:
            problem = error.message
        if not (base := merge_base(repository, str(head), tip)):
            continue
        sent = sent_for_review(workspace, branch.name) if branch in for_the_owner and not problem else None
        waiting = sent.undecided if sent else 0
        if not sent and _may_be_knowledge(workspace, repository.differing_paths(base, tip)):
            if (base, tip) not in known:
                known[base, tip] = count_unapproved(workspace, workspace.at(base), workspace.at(tip))
            waiting = counts[base, tip] = known[base, tip]
        if sent or waiting:
            found.append(BranchWithLessons(branch, latest_commits(repository, tip)[0], waiting, problem, sent))
    if counts:
        kept.write(counts)
    return sorted(found, key=lambda each: not each.sent)


def _may_be_knowledge(workspace: Workspace, paths_from_top: list[str]) -> bool:
    """Judged beside today's files, which is much quicker than finding the agents at both ends of each branch."""
    head, prefix = workspace.at(), workspace.repository.prefix
    paths = [path.removeprefix(prefix) for path in paths_from_top if path.startswith(prefix) and has_known_ending(path)]
    new = {path: File(b"") for path in paths if path not in head.listing}
    return any(map(head.info, paths)) or bool(new and any(map(head.with_files(dict(new)).info, new)))


def review_of_branch(workspace: Workspace, name: str) -> StartedReview:
    repository = workspace.repository
    branch = find_branch(repository, name)
    if branch.ref == repository.branch() and branch.tip(repository) == branch.local:
        raise StudioError(f"“{branch.name}” is the branch that you are on. To review its commits, use --since.")
    onto = repository.branch() or repository.commit_id() or ""
    remote = branch.remote if name.startswith(f"{branch.remote}/") and name != branch.name else ""
    return StartedReview(branch=branch.name, remote=remote, onto=onto, title=f"Review the branch {branch.name}")


def review_since(workspace: Workspace, since: str | datetime | None, agent: str = "") -> StartedReview:
    """`since` is a revision or a date. Without one, it is every lesson that nobody has reviewed."""
    repository, head = workspace.repository, workspace.at()
    if not head.revision:
        raise StudioError("Nothing has been committed here yet.")
    if isinstance(since, str) and not repository.commit_id(since):
        try:
            since = read_moment(since)
        except ValueError:
            shallow = " This is a shallow clone, which may lack it." * (repository.common_dir / "shallow").exists()
            raise StudioError(f"“{since}” is neither a commit here nor a date such as 2026-03-01.{shallow}") from None
    if isinstance(since, str):
        start, when = fork_point(workspace, str(repository.commit_id(since)), head.revision, since), f" since {since}"
    else:
        start, when = (last_commit_before(repository, since), f" since {day_and_year(since)}") if since else ("", "")
    owner = head.agent(agent) if agent else None
    title = f"Catch up on {owner.name if owner else 'every agent'}{when}"
    return StartedReview(since=start, agent=owner.id if owner else "", title=title)


def start_review(workspace: Workspace, review: StartedReview) -> CommittedChanges:
    """It then waits in the inbox. With nothing to review, nothing is started."""
    return Inbox(workspace).ranges.start(review)


def stop_review(workspace: Workspace, review_id: str) -> None:
    """Its verdicts stay, for when it is started again."""
    store = Store(workspace)
    if not store.review_file(review_id).exists():
        raise StudioError(f"There is no review “{review_id}”.")
    store.write({store.review_file(review_id): None})


def unreviewed_lessons(snapshot: Snapshot) -> list[Entry]:
    approvals = Approvals(snapshot)
    return [entry for entry in snapshot.entries() if not approvals.of_text(entry.text)]


def unreviewed_by_agent(workspace: Workspace, inbox: Inbox, since: datetime | None) -> Counter[str]:
    """By agent id, the changes that a review since then would list."""
    with suppress(StudioError):  # Before the first commit.
        found = inbox.ranges.read(review_since(workspace, since))
        owners = (found.between.work.owner(c.destination) or found.between.base.owner(c.path) for c in found.waiting)
        return Counter(owner.id for owner in owners if owner)
    return Counter()


def accept_as_starting_point(workspace: Workspace, message: str | None = None) -> tuple[int, Receipt]:
    """Records every committed lesson that nobody has reviewed as accepted, and says how many there were."""
    head, inbox = workspace.at(), Inbox(workspace)
    lessons, waiting = unreviewed_lessons(head), inbox.ranges.read(review_since(workspace, None)).waiting
    if not lessons and not waiting:
        raise StudioError("Every committed lesson has been reviewed or accepted already.")
    # Text outside the entries, such as front matter, is known by the change that brought it.
    keys = {*(lesson_key(entry.text) for entry in lessons), *(c.id for c in waiting if c.on_file or c.kind == "gap")}
    point = StartingPoint(by=workspace.repository.identity()[0], lessons=tuple(sorted(keys)))
    subject = f"Accept {counted(len(lessons), 'lesson')} as the starting point"
    body = "They were accepted as they stood, and not reviewed one by one."
    return len(lessons), commit_records(workspace, {point.path: point.dump()}, subject, body, message=message)
