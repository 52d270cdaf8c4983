"""The "My edits" proposal: what a person changes by hand, with undo and redo that outlive the program."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.knowledge.file_diff import with_needs
from studio.review.conflicts import checked_new_paths
from studio.review.edit_folding import Laid, fold, fold_all, lay_over
from studio.review.inbox import Inbox
from studio.review.preview import ChangeView
from studio.review.removed_notes import without_index_lines
from studio.review.rights import refuse_beyond_rights
from studio.review.store import Store
from studio.review.three_way_apply import RestsOnUncommitted
from studio.review.writing import Receipt
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import MY_EDITS, Proposal
from studio.workspace.stored import NewerFormat, Record, Stored

TITLE = "My edits"
_MOST_STEPS = 100
Changes = tuple[Change, ...]


class EditStep(Record):
    label: str = ""  # What led to this state, such as "Move".
    changes: tuple[int, ...] = ()  # Places in `Steps.changes`, since most states share most of theirs.


class Steps(Stored):
    changes: Changes = ()
    steps: tuple[EditStep, ...] = (EditStep(),)
    at: int = 0

    def states(self) -> list[tuple[str, Changes]]:
        return [(step.label, tuple(self.changes[place] for place in step.changes)) for step in self.steps]

    @classmethod
    def of(cls, states: Sequence[tuple[str, Changes]], at: int) -> "Steps":
        places: dict[Change, int] = {}
        steps = [
            EditStep(label=label, changes=tuple(places.setdefault(change, len(places)) for change in changes))
            for label, changes in states
        ]
        return cls(changes=tuple(places), steps=tuple(steps), at=at)


@dataclass(frozen=True)
class Edited:
    """The workspace as its editor sees it."""

    laid: Laid
    proposal: Proposal | None = None
    undo: str = ""  # What Undo would take back, or nothing.
    redo: str = ""

    @property
    def snapshot(self) -> Snapshot:
        return self.laid.snapshot

    @property
    def changes(self) -> Changes:
        return self.proposal.changes if self.proposal else ()


@dataclass(frozen=True)
class EditsReview:
    """What committing would do. An edit of text that was never committed takes that text along."""

    proposal: Proposal
    own: tuple[ChangeView, ...]
    outside: Proposal | None = None
    taken_along: tuple[ChangeView, ...] = ()

    @property
    def views(self) -> tuple[ChangeView, ...]:
        return (*self.taken_along, *self.own)


class MyEdits:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._store = Store(workspace)
        self._file = workspace.local / "my-edits-steps.json"

    def view(self, work: Snapshot) -> Edited:
        proposal = self._store.proposal(MY_EDITS)
        changes = proposal.changes if proposal else ()
        states, at = self._history(changes)
        redo = states[at + 1][0] if at + 1 < len(states) else ""
        return Edited(lay_over(work, changes), proposal, states[at][0] if at else "", redo)

    def make(self, label: str, build: Callable[[Snapshot], Change | None]) -> Change | None:
        """`build` gets the workspace with the earlier edits in it, and names files as a proposal does."""
        with self._workspace.repository.lock():
            work, changes = self._workspace.snapshot(), self._changes()
            edited = lay_over(work, changes).snapshot
            if (step := build(edited)) is None:
                return None
            refuse_beyond_rights(work, [step], "person")
            checked_new_paths(self._workspace, work, [step.destination])
            steps = without_index_lines(edited, [step])
            self._push(label, changes, fold_all(work, changes, steps) if steps[1:] else fold(work, changes, step))
        return step

    def make_many(
        self, label: str, build: Callable[[Laid], Sequence[Change]], replacing: Callable[[Laid], Collection[str]]
    ) -> None:
        """One step to undo. `replacing` names the edits that are taken back before `build` looks at the workspace."""
        with self._workspace.repository.lock():
            work, changes = self._workspace.snapshot(), self._changes()
            laid = lay_over(work, changes)
            kept = _without(changes, replacing(laid))
            laid = laid if len(kept) == len(changes) else lay_over(work, kept)
            steps = without_index_lines(laid.snapshot, build(laid))
            refuse_beyond_rights(work, steps, "person")
            checked_new_paths(self._workspace, work, [step.destination for step in steps])
            self._push(label, changes, fold_all(work, kept, steps))

    def discard(self, ids: Collection[str]) -> None:
        with self._workspace.repository.lock():
            changes = self._changes()
            self._push("Discard", changes, _without(changes, ids))

    def undo(self) -> Change | None:
        """Returns one of the changes that this took back or altered."""
        return self._travel(-1)

    def redo(self) -> Change | None:
        return self._travel(1)

    def review(self, proposal: Proposal, work: Snapshot) -> EditsReview:
        inbox = Inbox(self._workspace)
        pending = inbox.pending(work)
        own = inbox.review(proposal, work, pending).changes
        waiting = [view.change for view in own if isinstance(view.conflict, RestsOnUncommitted)]
        outside = next((each for each in pending.proposals if each.kind.in_files), None)
        if not waiting or outside is None:
            return EditsReview(proposal, own)
        bases = {edit.id: [c for c in outside.changes if _rests_on(work, edit, c)] for edit in waiting}
        needed = {c.id for c in with_needs([c for found in bases.values() for c in found], outside.changes)}
        along = tuple(view for view in inbox.review(outside, work, pending).changes if view.proposed.id in needed)
        # Committing would also settle any other verdict given in the Inbox, which is not shown here.
        verdicts = pending.verdicts.get(outside.id, {})
        if any(v.amended or (v.state and (key not in needed or v.state == "rejected")) for key, v in verdicts.items()):
            return EditsReview(proposal, own)
        own = tuple(replace(view, conflict=None) if bases.get(view.change.id) else view for view in own)
        return EditsReview(proposal, own, outside, along)

    def commit(self, seen: EditsReview, message: str | None = None) -> Receipt:
        inbox = Inbox(self._workspace)
        with self._workspace.repository.lock():
            if self._store.proposal(MY_EDITS) != seen.proposal:
                raise StudioError("Your edits have changed since they were shown. Look at them again.")
            if seen.outside is None or not seen.taken_along:
                return inbox.approve(MY_EDITS, message=message)
            for proposal, views in ((seen.outside, seen.taken_along), (seen.proposal, seen.own)):
                undecided = [view for view in views if not view.verdict.state]
                approvals = {v.proposed.id: v.verdict.model_copy(update={"state": "approved"}) for v in undecided}
                inbox.set_verdicts(proposal, approvals)
            return inbox.commit([seen.outside.id, MY_EDITS], message=message)

    def _changes(self) -> Changes:
        proposal = self._store.proposal(MY_EDITS)
        return proposal.changes if proposal else ()

    def _history(self, changes: Changes) -> tuple[list[tuple[str, Changes]], int]:
        """A commit or a rejection ends the history: the states before it no longer fit the files."""
        try:
            kept = Steps.load(str(self._file), self._file.read_bytes())
            if (states := kept.states())[kept.at][1] == changes:
                return states, kept.at
        except NewerFormat:
            raise
        except (OSError, StudioError, IndexError):
            pass
        return [("", changes)], 0

    def _push(self, label: str, before: Changes, after: Sequence[Change]) -> None:
        if tuple(after) == before:
            return
        states, at = self._history(before)
        states = [*states[: at + 1], (label, self._save(after))][-_MOST_STEPS:]
        self._remember(states, len(states) - 1)

    def _travel(self, direction: int) -> Change | None:
        with self._workspace.repository.lock():
            before = self._changes()
            states, at = self._history(before)
            if not 0 <= at + direction < len(states):
                return None
            after = self._save(states[at + direction][1])
            self._remember(states, at + direction)
        return next(iter([c for c in after if c not in before] or [c for c in before if c not in after]), None)

    def _save(self, changes: Sequence[Change]) -> Changes:
        def alter(proposal: Proposal | None) -> Proposal:
            proposal = proposal or Proposal(id=MY_EDITS, title=TITLE, origin="edits", rights="person")
            return proposal.with_changes(list(changes))

        saved = Inbox(self._workspace).update(MY_EDITS, alter)
        return saved.changes if saved else ()

    def _remember(self, states: Sequence[tuple[str, Changes]], at: int) -> None:
        with suppress(StudioError):  # The edit is safe already; only its undo is lost.
            self._store.write({self._file: Steps.of(states, at).dump()})


def _without(changes: Changes, ids: Collection[str]) -> list[Change]:
    """What is tied to a discarded change goes with it, as does what was put in a file that it created."""
    ties = {change.tie for change in changes if change.id in ids and change.tie}
    gone = [change for change in changes if change.id in ids or change.tie in ties]
    created = {change.path for change in gone if change.action == "create"}
    return [change for change in changes if change not in gone and created.isdisjoint(change.paths)]


def _rests_on(work: Snapshot, edit: Change, outside: Change) -> bool:
    is_same_file = work.locate(edit.path) in outside.paths
    return is_same_file and (
        edit.on_file or outside.on_file or (edit.before is not None and edit.before == outside.after)
    )
