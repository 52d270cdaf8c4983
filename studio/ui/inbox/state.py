"""What is pending, with the verdicts as the reviewer has just given them. Saving and checking happen behind."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Signal

from studio.actions.inbox_warnings import InboxWarnings, warnings_at, warnings_in
from studio.child_process import run_in_process
from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.change import Change
from studio.review import ChangeView, Inbox, Pending, Review
from studio.review.repository_notices import repository_notices
from studio.review.twins import Cards
from studio.ui.shell import Shell
from studio.workspace.records import Proposal, Verdict

Chosen = Sequence[tuple[Proposal, Sequence[Change]]]
NO_VERDICT = Verdict()
_MOST_REVIEWS = 12
_MOST_ON_A_THREAD = 20  # Changes. Checking more here would slow the painting.


@dataclass
class _Given:
    """A verdict that a listing may not show yet."""

    change: Change
    verdict: Verdict | None
    saved_at: int | None = None


@dataclass(frozen=True)
class _Checked:
    review: Review
    views: Mapping[str, ChangeView]


class InboxState(QObject):
    listed = Signal()
    verdicts_changed = Signal(str, object)
    """A proposal's id, and the ids of its changes."""
    totals_changed = Signal()
    saved = Signal()
    reviewed = Signal(str)
    noticed = Signal()
    warned = Signal()
    """The warnings of the whole inbox are known."""

    def __init__(self, shell: Shell) -> None:
        """It serves one workspace, and lists its proposals whether or not the Inbox has been shown."""
        super().__init__(shell)
        self.session = session = shell.session
        self.inbox = Inbox(session.workspace)
        self.proposals: dict[str, Proposal] = {}
        self.pending: Pending | None = None
        self.cards = Cards((), {})
        self.warnings = InboxWarnings()
        self._warned_of: object = None
        self.notices: list[str] = []
        self._verdicts: dict[str, dict[str, Verdict]] = {}
        self._given: dict[tuple[str, str], _Given] = {}
        self._checked: dict[str, _Checked] = {}
        self._asked: dict[str, int] = {}
        self._clock = count(1)
        self._listed_at = 0
        self._altered_at: dict[str, int] = {}
        self.listed.connect(lambda: shell.set_count("inbox", len(self.proposals)))
        session.changed.connect(self.reload)
        session.closed.connect(self._end)
        self.reload()

    def _end(self) -> None:
        self.deleteLater()
        # Deleted now, so that it does not hear of the next workspace.
        QCoreApplication.sendPostedEvents(self, QEvent.Type.DeferredDelete)

    # Listing

    def reload(self) -> None:
        snapshot, asked_at = self.session.snapshot, next(self._clock)

        def read(_: Control) -> tuple[Pending, Cards]:
            pending = self.inbox.pending(snapshot)
            return pending, pending.cards

        self.session.read("inbox", read, lambda found: self._take(asked_at, *found))
        self.session.read("inbox.notices", lambda _: repository_notices(self.inbox.workspace, snapshot), self._notice)

    def _notice(self, notices: list[str]) -> None:
        self.notices = notices
        self.noticed.emit()

    def _take(self, asked_at: int, pending: Pending, cards: Cards) -> None:
        self.pending, self.cards, self._listed_at = pending, cards, next(self._clock)
        self.proposals = {proposal.id: proposal for proposal in cards.proposals}
        self._verdicts = {key: dict(verdicts) for key, verdicts in pending.verdicts.items()}
        self._given = {key: given for key, given in self._given.items() if (given.saved_at or asked_at) >= asked_at}
        touched = {key: self.proposals[key] for key in {key for key, _ in self._given} & self.proposals.keys()}
        changes = {(key, change.id): change for key, proposal in touched.items() for change in proposal.changes}
        for key, given in self._given.items():
            if changes.get(key) == given.change:
                self._note(*key, given.verdict)
        self.listed.emit()

    def forget(self, settled: Mapping[str, set[str]]) -> None:
        """Drop the changes that a commit has settled, so that they cannot be acted on while the list is read again."""
        for key in settled.keys() & self.proposals.keys():
            proposal = self.proposals[key]
            for change_id in settled[key]:
                self._note(key, change_id, None)
            if rest := tuple(change for change in proposal.changes if change.id not in settled[key]):
                self.proposals[key] = proposal.model_copy(update={"changes": rest})
            else:
                del self.proposals[key]
        self.listed.emit()

    # Verdicts

    def verdict(self, proposal: Proposal, change: Change) -> Verdict:
        return self._verdicts.get(proposal.id, {}).get(change.id, NO_VERDICT)

    def final(self, proposal: Proposal, change: Change) -> Change:
        return self.verdict(proposal, change).amended or change

    def tally(self, proposal_id: str) -> tuple[int, int]:
        """How many of its changes are approved, and how many rejected."""
        states = [verdict.state for verdict in self._verdicts.get(proposal_id, {}).values()]
        return states.count("approved"), states.count("rejected")

    def decided(self) -> list[str]:
        return [key for key, verdicts in self._verdicts.items() if verdicts and any(self.tally(key))]

    def decided_in(self, proposal_id: str) -> set[str]:
        return {key for key, verdict in self._verdicts.get(proposal_id, {}).items() if verdict.state}

    def amend(self, proposal: Proposal, changes: list[Change], **fields: object) -> None:
        """Set fields of these changes' verdicts."""
        self.amend_many([(proposal, changes)], **fields)

    def amend_many(self, chosen: Chosen, **fields: object) -> None:
        """One job saves them all, and the totals are counted once."""
        batch: list[_Given] = []
        to_save: list[tuple[Proposal, dict[str, Verdict | None]]] = []
        for proposal, changes in chosen:
            verdicts: dict[str, Verdict | None] = {}
            for change in changes:
                verdict = self.verdict(proposal, change).model_copy(update=fields)
                blank = not (verdict.state or verdict.amended or verdict.reason or verdict.draft is not None)
                verdicts[change.id] = None if blank else verdict
                batch.append(_Given(change, verdicts[change.id]))
                self._given[proposal.id, change.id] = batch[-1]
                self._note(proposal.id, change.id, verdicts[change.id])
            to_save.append((proposal.model_copy(update={"changes": tuple(changes)}), verdicts))

        def saved(_: object = None) -> None:
            for given in batch:
                given.saved_at = next(self._clock)
            for proposal, _changes in chosen:
                # Another wording has other warnings, and a rejection alters the files as they would be.
                if "amended" in fields or "state" in fields:
                    self._altered_at[proposal.id] = next(self._clock)
                if "amended" in fields:
                    self.check(proposal.id)
            self.saved.emit()

        def not_saved(error: StudioError) -> None:
            saved()
            self.session.failed.emit(error, None)
            self.reload()

        def save(_: Control) -> None:
            for seen, verdicts in to_save:
                self.inbox.set_verdicts(seen, verdicts)

        for seen, verdicts in to_save:
            self.verdicts_changed.emit(seen.id, set(verdicts))
        self.totals_changed.emit()
        self.session.write("Saving verdicts", save, saved, not_saved, refresh=False)

    def _note(self, proposal_id: str, change_id: str, verdict: Verdict | None) -> None:
        verdicts = self._verdicts.setdefault(proposal_id, {})
        if verdict:
            verdicts[change_id] = verdict
        else:
            verdicts.pop(change_id, None)

    # Conflicts and warnings

    def check_all(self) -> None:
        """Finds every row's warnings, unless nothing has changed since they were found."""
        snapshot, pending, folder = self.session.snapshot, self.pending, self.session.folder
        if pending is None:
            return
        amended = [v.amended for verdicts in pending.verdicts.values() for v in verdicts.values() if v.amended]
        if (basis := (snapshot, [each.changes for each in pending.proposals], amended)) == self._warned_of:
            return
        self._warned_of = basis

        def find(control: Control) -> InboxWarnings:
            if sum(len(proposal.changes) for proposal in pending.proposals) > _MOST_ON_A_THREAD:
                return run_in_process(control, partial(warnings_at, folder))
            return warnings_in(self.inbox, snapshot, pending, control)

        self.session.read("inbox.warnings", find, self._keep_warnings)

    def _keep_warnings(self, warnings: InboxWarnings) -> None:
        self.warnings = warnings
        self.warned.emit()

    def warnings_on(self, proposal: Proposal) -> list[str]:
        """Their kinds, in a word or two each."""
        return list(dict.fromkeys(label for c in proposal.changes for label in self.warnings.labels.get(c.id, ())))

    def view(self, proposal: Proposal, change: Change) -> ChangeView | None:
        """Nothing until this very wording has been checked."""
        checked = self._checked.get(proposal.id)
        view = checked.views.get(change.id) if checked else None
        return view if view and view.change == self.final(proposal, change) else None

    def check(self, proposal_id: str) -> None:
        """Have a proposal checked, unless it has been since anything changed."""
        if proposal_id in self._checked:
            self._checked[proposal_id] = self._checked.pop(proposal_id)  # Now the last to be dropped.
        proposal, snapshot, pending = self.proposals.get(proposal_id), self.session.snapshot, self.pending
        if not proposal or self._asked.get(proposal_id, 0) > max(self._listed_at, self._altered_at.get(proposal_id, 0)):
            return
        self._asked[proposal_id] = next(self._clock)

        def review(_: Control) -> _Checked:
            found = self.inbox.review(proposal, snapshot, pending)
            return _Checked(found, {view.proposed.id: view for view in found.changes})

        self.session.read(("review", proposal_id), review, self._keep)

    def _keep(self, checked: _Checked) -> None:
        key = checked.review.proposal.id
        self._checked.pop(key, None)
        self._checked[key] = checked
        if len(self._checked) > _MOST_REVIEWS:
            oldest = next(iter(self._checked))
            del self._checked[oldest]
            self._asked.pop(oldest, None)
        self.reviewed.emit(key)
