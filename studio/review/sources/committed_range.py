"""The knowledge changes in a range of commits, as a proposal. Only the wish to review them is stored."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice

from pydantic import AwareDatetime, Field

from studio.checks.finding import Notice
from studio.errors import StudioError
from studio.knowledge.applying import attempt
from studio.knowledge.change import Change
from studio.knowledge.document import Files
from studio.knowledge.entry import digest_of
from studio.knowledge.file_diff import compare
from studio.knowledge.layouts import has_known_ending
from studio.knowledge.layouts.expert import Expert
from studio.repository.branches import Branch, find_branch
from studio.repository.disk import READ_LIMIT, check_path
from studio.repository.log import Commit, merge_base, messages_since, read_log, shallow_commits
from studio.review.conflicts import conversions
from studio.review.rights import NotKnowledge, people_only
from studio.review.sources.base import ChangeSource, Preview, PrivateFiles
from studio.review.sources.uncommitted_edits import Outside, identified, is_knowledge, is_whole
from studio.review.store import Store
from studio.review.three_way_apply import paths_of
from studio.text.encoding import decode, with_lf
from studio.wording import counted, day_and_year, listed, shortened
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import REVIEW_PREFIX, DecidedProposal, Note, Proposal
from studio.workspace.reviewed import Approval, Approvals, lesson_key
from studio.workspace.stored import Stored, now

_MOST_MESSAGES, _LONGEST_MESSAGE = 20, 2000
_MOST_VERSIONS = 300  # Of one file, searched for the commit that made a change.


class StartedReview(Stored):
    branch: str = ""  # Empty for the one that is checked out.
    remote: str = ""
    onto: str = ""  # The branch that it left.
    since: str = ""  # A commit. Empty for the start of history.
    agent: str = ""
    title: str = ""
    started: AwareDatetime = Field(default_factory=now)
    numbers: dict[str, int] = Field(default_factory=dict)  # Of the changes that have been shown, by id.

    @property
    def id(self) -> str:
        return REVIEW_PREFIX + digest_of(repr((self.branch, self.since, self.agent)))[:12]


@dataclass(frozen=True)
class CommittedChanges:
    review: StartedReview
    branch: Branch | None
    between: Outside  # Every change from its start to its end, reviewed or not.
    waiting: tuple[Change, ...]
    before: Snapshot  # Its end without the changes that wait. A lesson is judged beside the code that came with it.
    notes: tuple[Note, ...] = ()

    @property
    def proposal(self) -> Proposal:
        numbers, between = self.review.numbers, self.between
        fresh = count(max(numbers.values(), default=0) + 1)
        owners = (between.work.owner(change.path) or between.base.owner(change.path) for change in self.waiting)
        return Proposal(
            id=self.review.id,
            title=self.review.title,
            origin="branch" if self.branch else "committed",
            rights="person",
            created=self.review.started,
            agents=tuple(dict.fromkeys(owner.name for owner in owners if owner)),
            evidence=self.notes,
            attachments={"range": f"{between.base.revision}..{between.work.revision}"} if between.base.revision else {},
            changes=tuple(replace(change, number=numbers.get(change.id) or next(fresh)) for change in self.waiting),
        )

    def as_shown(self) -> StartedReview:
        numbers = {change.id: change.number for change in self.proposal.changes}
        return self.review.model_copy(update={"numbers": self.review.numbers | numbers})


@dataclass(frozen=True)
class CommittedRange(ChangeSource):
    found: CommittedChanges

    def preview(self, snapshot: Snapshot, pending: Sequence[Proposal]) -> Preview:
        before, changes, kept = self.found.before, self.ruling.finals, self.ruling.kept
        causes = zip(changes, people_only(self.found.between.base, changes), strict=True)
        notices = {
            change.id: Notice("rights", f"{cause} Check who made this change.")
            for change, cause in causes
            if cause and not isinstance(cause, NotKnowledge)
        }
        return Preview(before, attempt(kept, before)[0], paths_of(kept), {}, notices)

    def _refuse_forbidden(self, before: Snapshot) -> None:
        for change in self.ruling.approved:
            check_path(change.destination)

    def revised(self) -> Files:
        """The files at the range's end, with the rejected changes taken out and the reworded ones put in."""
        ruling = self.ruling
        reworded = {change.id: change for change in ruling.approved if ruling.verdict(change).amended}
        return self.found.between.revised({change.id for change in ruling.rejected}, reworded)

    def to_apply(self) -> Sequence[Change]:
        tip, revised = self.found.between.work, self.revised()
        reasons = {each.before: self.ruling.verdict(each).reason for each in self.ruling.rejected}
        reasons |= {each.after: self.ruling.verdict(each).reason for each in self.ruling.rejected}
        steps = compare(tip, tip.with_files(revised), revised)
        return [tip.as_proposed(replace(step, reasoning=reasons.get(step.before or step.after, ""))) for step in steps]

    def close(self, store: Store, part: DecidedProposal, publishes: bool) -> tuple[DecidedProposal, PrivateFiles]:
        rest = self.found.as_shown().dump() if self.ruling.remaining().changes else None
        return part, {store.review_file(self.proposal.id): rest}


class StartedReviews:
    """The reviews that have been started. Each is worked out again only when one of its ends has moved."""

    def __init__(self, workspace: Workspace, store: Store) -> None:
        self._workspace, self._store = workspace, store
        self._known: dict[str, tuple[tuple[str, str], CommittedChanges]] = {}

    def start(self, review: StartedReview) -> CommittedChanges:
        """Starting it again keeps its verdicts and numbers."""
        found = self.read(self._store.started_review(StartedReview, review.id) or review)
        if found.waiting:
            self.note_shown(found)
        return found

    def note_shown(self, found: CommittedChanges) -> None:
        if (shown := found.as_shown()) != self._store.started_review(StartedReview, shown.id):
            self._store.write({self._store.review_file(shown.id): shown.dump()})

    def get(self, review_id: str) -> CommittedChanges:
        if not (review := self._store.started_review(StartedReview, review_id)):
            raise StudioError(f"There is no pending proposal “{review_id}”.")
        return self.read(review)

    def all(self, problems: list[str]) -> Iterator[CommittedChanges]:
        for review in self._store.started_reviews(StartedReview, problems):
            try:
                if (found := self.read(review)).waiting:
                    yield found
            except StudioError as error:
                problems.append(
                    f"{review.title}: {error.message} To drop it: knowledge-studio review --stop {review.id}"
                )

    def read(self, review: StartedReview) -> CommittedChanges:
        repository = self._workspace.repository
        branch = (
            find_branch(repository, "/".join(filter(None, (review.remote, review.branch)))) if review.branch else None
        )
        if not (tip := branch.tip(repository) if branch else repository.commit_id()):
            raise StudioError("Nothing has been committed here yet.")
        start = (repository.commit_id(review.onto) or repository.commit_id() or "") if branch else review.since
        ends, known = self._known.get(review.id, (None, None))
        if not known or ends != (start, tip):
            base = fork_point(self._workspace, start, tip, review.branch or start[:7]) if start else ""
            known = _between(self._workspace, review, base, tip)
            self._known[review.id] = ((start, tip), known)
        return replace(known, review=review, branch=branch)


def fork_point(workspace: Workspace, one: str, other: str, name: str) -> str:
    if shared := merge_base(workspace.repository, one, other):
        return shared
    if shallow_commits(workspace.repository):
        raise StudioError(
            f"This is a shallow clone, which lacks the commit where “{name}” parted. Run “git fetch --unshallow”."
        )
    raise StudioError(f"“{name}” has no history in common with this branch, so the two cannot be compared.")


def knowledge_between(workspace: Workspace, base: Snapshot, tip: Snapshot) -> tuple[Outside, list[Change]]:
    """Every change, and those worth a verdict. Logs only grow, and a file comes and goes with its entries."""
    paths = [path for path, _ in base.listing.items() ^ tip.listing.items() if has_known_ending(path)]
    paths = sorted({path for path in paths if is_knowledge(base, path) or is_knowledge(tip, path)})
    paths = [path for path in paths if not any((i := side.info(path)) and i.access == "log" for side in (base, tip))]
    converted = conversions(workspace, paths)
    too_large = tuple(path for path in paths if not (is_whole(base.file(path)) and is_whole(tip.file(path))))
    changes = identified(compare(base, tip, set(paths) - {*converted, *too_large}))
    with_entries = {path for change in changes if not change.on_file for path in change.paths}
    shown = [
        c for c in changes if c.kind != "spacing" and not (c.action in ("create", "delete") and c.path in with_entries)
    ]
    return Outside(base, tip, tuple(changes), (), too_large, tuple(converted.values())), shown


def count_unapproved(workspace: Workspace, fork: Snapshot, tip: Snapshot) -> int:
    """The changes that a branch makes to knowledge and that its own records do not approve."""
    changes = knowledge_between(workspace, fork, tip)[1]
    return len(changes) - len(Approvals(tip).on_a_branch(changes, fork)) if changes else 0


def _between(workspace: Workspace, review: StartedReview, start: str, end: str) -> CommittedChanges:
    tip = workspace.at(end)
    between, shown = knowledge_between(workspace, workspace.at_or_empty(start), tip)
    if review.agent:
        owners = {path: tip.owner(path) or between.base.owner(path) for path in paths_of(shown)}
        shown = [c for c in shown if any((owner := owners[path]) and owner.id == review.agent for path in c.paths)]
    shown = _without_carried_over(shown, between.base, tip)
    approvals = Approvals(tip)
    if review.branch:
        approved = approvals.on_a_branch(shown, between.base)
    else:
        approved = {change.id: found for change in shown if (found := approvals.of_change(change))}
    waiting = [change for change in shown if change.id not in approved]
    span = (end, *([f"^{start}"] if start else []))
    commits = _commits_behind(
        workspace, waiting, list(read_log(workspace.repository, *span).values()) if waiting else []
    )
    waiting = [replace(c, reasoning=_credit(commits[c.id])) if c.id in commits else c for c in waiting]
    notes = [
        *_messages(workspace, commits, start, end),
        *(Note(label="Not shown", text=why) for why in between.converted),
    ]
    notes += [Note(label="Not shown", text=f"{path} is past the limit of 8 MB.") for path in between.too_large]
    if approved and review.branch:
        notes.insert(0, Note(label="Reviewed already", text=_already(list(approved.values()))))
    ids = {change.id for change in waiting}
    earlier = attempt(
        [change for change in between.changes if change.id not in ids and change.action != "delete"], between.base
    )[0]
    before = tip.with_files({path: earlier.get(path, between.base.file(path)) for path in paths_of(waiting)})
    return CommittedChanges(review, None, between, tuple(waiting), before, tuple(notes))


def _without_carried_over(changes: Sequence[Change], base: Snapshot, tip: Snapshot) -> list[Change]:
    """An expert's new iteration starts as a copy, and what it was given already is no news."""
    known = {
        (agent.id, lesson_key(entry.text))
        for agent in base.agents
        if agent.layout == Expert.name
        for info in agent.documents
        if base.loading(info.path).when != "never"
        for entry in base.document(info.path).entries
    }

    def is_carried_over(change: Change) -> bool:
        owner = tip.owner(change.path) if change.action == "add" and change.path not in base.listing else None
        return owner is not None and (owner.id, lesson_key(change.after or "")) in known

    return [change for change in changes if not is_carried_over(change)]


def _commits_behind(workspace: Workspace, changes: Sequence[Change], log: Sequence[Commit]) -> dict[str, Commit]:
    """By change id, the latest commit that brought its words into its file, or took them out."""

    def text(blob: str) -> str:
        found = workspace.repository.objects.read(blob, READ_LIMIT) if blob else None
        return decode(found[1])[0] if found else ""

    by_path: dict[str, list[Change]] = {}
    for change in changes:
        by_path.setdefault(change.destination, []).append(change)
    touching: dict[str, list[Commit]] = {path: [] for path in by_path}
    # A commit of verdicts touches the file too, but is not where its changes came from.
    for commit in sorted((commit for commit in log if len(commit.parents) < 2), key=holds_verdicts):
        for path in commit.touches.keys() & touching.keys():
            touching[path].append(commit)
    found: dict[str, Commit] = {}
    for path, open_changes in by_path.items():
        for commit in islice(touching[path], _MOST_VERSIONS):
            if not open_changes:
                break
            old, new = text(commit.touches[path].old), text(commit.touches[path].new)
            found |= {c.id: commit for c in open_changes if c.on_file or _holds(old, c) != _holds(new, c)}
            open_changes = [change for change in open_changes if change.id not in found]
        found |= {change.id: touching[path][0] for change in open_changes if touching[path]}
    return found


def holds_verdicts(commit: Commit) -> bool:
    return f"\nProposal: {REVIEW_PREFIX}" in commit.message


def _holds(text: str, change: Change) -> bool:
    words = change.after or change.before or ""
    return (
        words in with_lf(text) or json.dumps(words)[1:-1] in text or json.dumps(words, ensure_ascii=False)[1:-1] in text
    )


def _credit(commit: Commit) -> str:
    return f"{commit.subject} ({commit.author}, {day_and_year(commit.date)}, saved as commit {commit.id[:7]})"


def _messages(workspace: Workspace, commits: Mapping[str, Commit], start: str, end: str) -> list[Note]:
    wanted = {commit.id for commit in commits.values()}
    found = (
        (each for each in messages_since(workspace.repository, end, start or None) if each[0] in wanted)
        if wanted
        else ()
    )
    return [
        Note(label=f"{author}, {commit[:7]}", text=shortened(message.strip(), _LONGEST_MESSAGE))
        for commit, _, author, _, message in islice(found, _MOST_MESSAGES)
    ]


def _already(approvals: Sequence[Approval]) -> str:
    """Whoever writes to a branch can write such records too, so the reviewer is told what they hide."""
    names = sorted({each.by + (" (unattended)" if each.via == "unattended" else "") for each in approvals})
    return f"The branch's own records say that {listed(names)} approved {counted(len(approvals), 'other change')}."
