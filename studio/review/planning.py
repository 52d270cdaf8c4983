"""Works out the bytes that a set of rulings puts in the commit, the index, the work tree and the private folder."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from studio.errors import StudioError
from studio.knowledge.applying import apply
from studio.knowledge.change import Change, Conflict
from studio.knowledge.document import File, Files
from studio.knowledge.layouts import layout_of
from studio.knowledge.log_format import LOG_NAME
from studio.knowledge.paths import folder_of, join
from studio.repository.transaction import WritePlan
from studio.review.commit_message import default_message, styled, with_trailers
from studio.review.conflicts import for_another_branch, refuse_converted
from studio.review.decision_records import followed_marks, for_publishing
from studio.review.learning_log import log_changes
from studio.review.sources.base import Adoption, ChangeSource
from studio.review.staged_reviews import private_copy
from studio.review.store import Store, shared_path
from studio.review.three_way_apply import (
    RestsOnUncommitted,
    apply_to_both,
    apply_to_copy,
    carry,
    on_disk,
    paths_of,
    with_left_out,
)
from studio.review.verdicts import Ruling
from studio.text.secrets import redact_json
from studio.workspace import Snapshot, Workspace
from studio.workspace.marks import with_marks_of
from studio.workspace.pending_marks import is_marking
from studio.workspace.records import DecidedProposal, Decision, Proposal
from studio.workspace.stored import new_id, now
from studio.workspace.trials import TrialStore

Approved = list[tuple[Proposal, Change]]


def knowing(workspace: Workspace, changes: Sequence[Change]) -> Snapshot:
    """A snapshot that knows the agents of these changes. HEAD usually does, and is much cheaper than the work tree."""
    head = workspace.at()
    settled = all(head.info(head.locate(path)) for path in paths_of(changes))
    return head if settled else workspace.snapshot()


class Planner:
    """`base` is what is built on: HEAD, or the index when staging."""

    def __init__(self, workspace: Workspace, store: Store, sources: Sequence[ChangeSource], stage: bool) -> None:
        self.workspace, self.store, self.sources, self.stage = workspace, store, sources, stage
        self.rulings = [source.ruling for source in sources]
        self.head = workspace.at()
        self.base = workspace.staged() if stage else self.head
        self._before = self.base  # With the outside edits that were approved.
        self._as_read: Files = {}
        self._private_records: dict[Path, bytes] = {}
        self.when = now()
        self.adoption = Adoption(self.head, self.head, self.head)  # Of changes that the work tree has already.
        self.landed: Files = {}
        self.rewritten: Files = {}  # As a commit hook made them of `adopted` and `landed`, once that is approved.
        self.in_work: Files = {}
        self.changes: list[Change] = []
        self.written: dict[str, dict[str, Change]] = {}

    def plan(self, message: str | None) -> WritePlan:
        own = [source for source in self.sources if not source.proposal.kind.rides_along]
        approved = [change for source in own for change in source.ruling.approved]
        compared = next(filter(None, (source.found_between() for source in own)), None)
        known = compared[1] if compared else knowing(self.workspace, approved)
        for source in self.sources:
            for conflict in for_another_branch(self.workspace, known, source.proposal, source.ruling.approved).values():
                raise conflict
            source.enforce_guards(with_marks_of(self.head, known))
        self._splice(known, *self._adopt(own))
        adopted = self.adoption.adopted
        planned = self.base.with_files(adopted | self.landed)
        hook = next((ruling for ruling in self.rulings if ruling.proposal.kind.rides_along), None)
        self.rewritten = self._hook_version(hook, planned) if hook and approved else {}
        altered = adopted | self.landed | self.rewritten
        new = [path for path, file in altered.items() if file and path not in self.head.listing]
        self.workspace.refuse_obstructed(new, {path for path, file in altered.items() if file is None})
        publishes = bool(approved) or any(ruling.proposal.is_public for ruling in self.rulings)
        # A hook's version of committed text would be a change that nobody asked for.
        plan = WritePlan(asks_about_hooks=not all(ruling.proposal.kind.committed for ruling in self.rulings))
        plan.private |= self._private_records
        parts = [self._record(source, plan, publishes) for source in self.sources]
        records: Files = {}
        if publishes:
            name, email = self.workspace.repository.identity()
            parts = [for_publishing(part) for part in parts]
            paths = tuple(sorted(altered))
            decision = Decision(
                decided=self.when, reviewer=name, via=self.workspace.via, proposals=tuple(parts), paths=paths
            )
            records = {decision.path: File(redact_json(decision.dump()))} | followed_marks(
                self.base, altered, self.changes
            )
            records |= self._settled_shares()
            message = message or styled(self.workspace, default_message(parts))
            plan.message = with_trailers(message, parts, f"{name} <{email}>")
            grown = known.with_files({path: file for path, file in altered.items() if path not in known.listing})
            plan.records = {*records, *(path for path in altered if (i := grown.info(path)) and i.access == "log")}
            plan.records |= {change.path for change in approved if is_marking(change)}
            if self.stage:
                plan.private |= private_copy(self.workspace, self.base, decision, adopted, self.changes)
            else:
                plan.commit = altered | records
        touched = {*adopted, *self.adoption.revised, *self.rewritten, *paths_of(self.changes)}
        index = self.workspace.staged(touched) if touched else self.base
        plan.index, plan.flagged = self._index(index) | records, index.flagged
        if hook:
            plan.settled = paths_of(change for change in hook.proposal.changes if change.id in hook.decided_ids)
            plan.index |= carry(planned, self.rewritten, index.with_files(plan.index), strict=False)
            in_work = self._on_disk(self.rewritten).with_files(self.in_work)
            self.in_work |= carry(planned, self.rewritten, in_work, strict=False)
        # Files that are only committed are listed too, so that they are restored if a hook rewrites them.
        was = self._on_disk([*adopted, *self.in_work, *records])
        work = {path: was.file(path) for path in adopted} | self.in_work | records
        plan.work = {path: (was.file(path), file) for path, file in work.items()}
        return plan

    def _on_disk(self, paths: Iterable[str]) -> Snapshot:
        """Each file is read once, so an edit made while planning stops the write instead of being overwritten."""
        unread = set(paths) - self._as_read.keys()
        fresh = on_disk(self.workspace, unread)
        self._as_read |= {path: fresh.file(path) for path in unread}
        return fresh.with_files(self._as_read)

    def _adopt(self, sources: Sequence[ChangeSource]) -> tuple[Approved, Approved]:
        """Returns the changes that are still to be applied, and the adopted ones that need a log record."""
        to_apply: Approved = []
        elsewhere: Approved = []
        to_log: Approved = []
        for source in sources:
            if taken := source.adopt(self.head, self._on_disk, self.stage):
                self.adoption, self.in_work = taken, dict(taken.in_work)
                elsewhere = [(source.proposal, change) for change in taken.to_apply]
                to_log = [(source.proposal, change) for change in taken.to_log]
            else:
                to_apply += [(source.proposal, change) for change in source.to_apply()]
        return to_apply + elsewhere, to_log

    def _splice(self, known: Snapshot, inside: Approved, logged: Approved) -> None:
        base = self.base.with_files(self.adoption.in_index(self.base) if self.stage else self.adoption.adopted)
        first, routed = base.route([change for _, change in inside])
        if waiting := next((c for c in routed if any(known.locate(path) != path for path in c.paths)), None):
            raise Conflict(
                waiting, "This expert is not committed yet. Approve it under “Edits made outside the studio”."
            )
        for (proposal, _), change in zip(inside, routed, strict=True):
            self.written.setdefault(proposal.id, {})[change.id] = change
        owners = {
            owner.id: owner for _, change in (*logged, *inside) for p in change.paths if (owner := known.owner(p))
        }
        copied = [info.path for owner in owners.values() if layout_of(owner).has_iterations for info in owner.documents]
        own_logs = [path for owner in owners.values() for path in islice(layout_of(owner).log_paths(owner), 1)]
        read = [*paths_of(routed), *own_logs, *(copied if first else ())]
        refuse_converted(self.workspace, read)
        # A log that these very changes mend is appended to as mended.
        mending = [
            change for change in routed if change.on_file and (i := known.info(change.path)) and i.access == "log"
        ]
        mended = base.with_files(apply(mending, base))
        logs = log_changes(known, mended, [*logged, *inside], self.when, lambda path: self._on_disk([path]).read(path))
        logs = self._without_ignored(logs, base)
        if numbered := paths_of(logs).difference(read):
            refuse_converted(self.workspace, numbered)
        self.changes = [*first, *routed, *logs]
        paths = paths_of(self.changes)
        work = with_left_out(self.workspace, self._on_disk(paths), paths).with_files(self.in_work)
        self.landed, in_work, conflicts = apply_to_both(self.changes, base, work, known)
        if any(conflict.change in first for conflict in conflicts):  # An uncommitted draft stands in the way.
            raise RestsOnUncommitted(routed[0])
        if conflicts:
            raise self._explained(conflicts[0])
        self.in_work |= in_work
        self._before = base

    def _hook_version(self, hook: Ruling, planned: Snapshot) -> Files:
        """The record then has each lesson in the words that were committed, with the reason that it came with."""
        reworded = {(change.path, change.before): change.after for change in hook.approved}
        for ruling in self.rulings:
            written = self.written.setdefault(ruling.proposal.id, {})
            for change in (written.get(change.id, change) for change in ruling.approved):
                if change.after and (text := reworded.get((change.destination, change.after))):
                    written[change.id] = replace(change, after=text)
        return apply(hook.approved, planned)

    def _without_ignored(self, logs: list[Change], base: Snapshot) -> list[Change]:
        """A log that git ignores holds questions that its owner keeps out of the history. It grows on disk alone."""
        firsts = {log.path: join(folder_of(log.path), LOG_NAME) for log in logs if log.path not in base.listing}
        new = [path for path in {*firsts, *firsts.values()} if path not in base.listing]
        ignored = self.workspace.repository.ignored(new) if new else set()
        if on_disk_alone := [log for log in logs if log.path in ignored]:
            self.in_work |= apply(on_disk_alone, self._on_disk(paths_of(on_disk_alone)))
        # Git would pick up the numbered log that continues an ignored one, so its records stay in the private folder.
        private = [log for log in logs if log.path not in ignored and firsts.get(log.path) in ignored]
        for log in private:
            self._private_records[self.workspace.private / "log-records" / f"{new_id()}.json"] = (
                f"{log.after}\n".encode()
            )
        return [log for log in logs if log not in (*on_disk_alone, *private)]

    def _index(self, index: Snapshot) -> Files:
        files = self.adoption.in_index(index)
        if self.stage:
            return files | self.landed
        index = index.with_files(files)
        if all(index.file(path) == self._before.file(path) for path in paths_of(self.changes)):
            return files | self.landed
        startable = [
            c if c.scaffold is not None or c.on_file else replace(c, scaffold=self._bare(c)) for c in self.changes
        ]
        spliced, conflicts = apply_to_copy(startable, self._before, index)
        if conflicts:
            raise self._explained(conflicts[0], " That is in the version staged for your next commit.")
        return files | spliced

    def _bare(self, change: Change) -> str | None:
        return None if change.destination in self._before.listing else self.head.scaffold(change.destination)

    def _explained(self, conflict: Conflict, suffix: str = "") -> StudioError:
        titles = [r.proposal.title for r in self.rulings if conflict.change.id in self.written.get(r.proposal.id, ())]
        where = f"Change {conflict.change.number} of “{titles[0]}” has a conflict. " if titles else ""
        return Conflict(conflict.change, where + conflict.message + suffix, conflict.current)

    def _record(self, source: ChangeSource, plan: WritePlan, publishes: bool) -> DecidedProposal:
        """Also plans what becomes of the proposal's private files."""
        proposal = source.proposal
        part = source.ruling.record(self.written.get(proposal.id))
        trial = TrialStore(self.workspace.private).load_for(proposal.id, [each.change.id for each in part.changes])
        part, files = source.close(self.store, part.model_copy(update={"trial": trial}), publishes)
        plan.private |= files
        return part

    def _settled_shares(self) -> Files:
        done = [r.proposal.id for r in self.rulings if r.proposal.rights == "shared" and not r.remaining().changes]
        names = [shared_path(proposal_id) for proposal_id in done]
        return dict.fromkeys(path for name in names for path in (name, *self.base.under(name.removesuffix(".json"))))
