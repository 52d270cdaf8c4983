"""Carries out the choice between an uncommitted verdict and a colleague's decision. Either way, the text is kept."""

from collections.abc import Mapping
from dataclasses import replace

from studio.errors import StudioError
from studio.knowledge.change import Change, edit_entry, file_change
from studio.knowledge.entry import digest_of
from studio.repository.log import latest_commits
from studio.review import Inbox
from studio.review.decision_records import reviewer_of
from studio.review.rights import people_only
from studio.review.sources.base import ChangeSource
from studio.review.sources.hook_version import HookVersionWaits, withdraw_offers
from studio.review.store import Store
from studio.review.verdicts import Ruling
from studio.review.writing import settle
from studio.sync.choices import ChoicesNeeded, Chooser, Side
from studio.sync.decided_twice import OWN_VERSION, Overtaken, choices_about, find_overtaken
from studio.sync.decision_merge import take_back
from studio.workspace import Workspace
from studio.workspace.overruled import upholding
from studio.workspace.records import DecidedChange, DecidedProposal, Decision, Proposal, Verdict


class VerdictsOvertaken(ChoicesNeeded):
    """Unlike a merge's choices, these come when the team's changes are here, and need no server to settle."""


def settle_overtaken(workspace: Workspace, answers: Mapping[str, Side]) -> list[str]:
    """Says what became of the verdicts. It settles those that have an answer, and then raises for the rest."""
    if not (found := find_overtaken(workspace)):
        return []
    choose, overruling = Chooser(answers), _Overruling(workspace)
    waiting = set()
    for choice, group in choices_about(workspace.at(), found).items():
        side = choose(choice)
        if choice.id in choose.open:
            waiting |= set(map(id, group))
        else:
            (overruling.keep_mine if side == "mine" else overruling.keep_theirs)(group)
    overruling.finish([each for each in found if id(each) not in waiting])
    if choose.open:
        raise VerdictsOvertaken(list(choose.open.values()))
    return list(dict.fromkeys(overruling.notes))


class _Overruling:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store, self._reviewer = workspace, Store(workspace), reviewer_of(workspace)
        self._revision = workspace.at().revision
        self._head = workspace.at()  # With what has been upheld so far.
        self._upheld: list[tuple[Overtaken, Change]] = []
        self._taken_back: list[Change] = []
        self._unfinished: list[tuple[Overtaken, Change]] = []
        self._set_aside: list[Overtaken] = []
        self.notes: list[str] = []

    def keep_theirs(self, group: list[Overtaken]) -> None:
        self._set_aside += [each for each in group if each.wording or each.verdict.reason]
        self.notes.append("Kept the team's decision.")

    def keep_mine(self, group: list[Overtaken]) -> None:
        rejected = [each for each in group if each.verdict.state == "rejected"]
        for each in rejected:
            steps = self._undoing(each)
            if each.theirs.approves and not steps:
                self.notes.append(f"The text in {each.proposed.path} has been changed again since, so it stays.")
            self._advance(steps)
            self._taken_back += steps
            self._upheld.append((each, each.proposed))
            self._set_aside += [each] if each.wording else []
        rest = [(each, *self._in_place_of_theirs(each)) for each in group if each.verdict.state != "rejected"]
        ready = all(self._may_commit(each, mine) for each, _, mine in rest)
        if ready and self._advance([change for _, steps, mine in rest for change in (*steps, mine)]):
            self._taken_back += [step for _, steps, _ in rest for step in steps]
            self._upheld += [(each, mine) for each, _, mine in rest]
        else:
            self._unfinished += [(each, mine) for each, _, mine in rest]

    def finish(self, settled: list[Overtaken]) -> None:
        """A verdict is cleared last, once its text is somewhere else."""
        for each in self._set_aside:
            drafted = each.draft and replace(each.mine, after=each.draft, touch_ups=None)
            for change in [version for version in (each.verdict.amended, drafted) if version] or [each.proposed]:
                self._keep_privately(each, change)
        if self._upheld:
            try:
                settle(self._workspace, self._store, self._decide)
                self.notes.insert(0, "Committed your decision in place of the team's.")
            except HookVersionWaits:
                self._leave_to_the_inbox()
        for each, mine in self._unfinished:
            self._file(each, mine, Verdict(draft=each.draft) if each.draft else None)
            self.notes.append("Your wording is back in the inbox, for you to finish.")
        for each in settled:
            self._store.set_verdicts(each.theirs.proposal.id, {each.proposed.id: None})

    def _leave_to_the_inbox(self) -> None:
        """A hook's version lands only with pending changes. What is to be taken back has been filed already."""
        withdraw_offers(self._store)
        for each, mine in self._upheld:
            if each.verdict.state == "approved":
                self._file(each, mine, Verdict(state="approved", overridden=each.verdict.overridden))
            else:
                self._keep_privately(each, mine)
        self.notes.append("A commit hook rewrites this text, so your decision waits in the inbox.")

    def _undoing(self, each: Overtaken) -> list[Change]:
        if not each.theirs.approves:
            return []
        added = latest_commits(self._workspace.repository, str(self._revision), each.theirs.record)
        parents = added[0].parents if added else ()
        steps = take_back(self._workspace.at(parents[0]), self._head, each.theirs.decided.change)[1] if parents else []
        return [replace(step, reasoning=self._reason(each), id="", number=0) for step in steps]

    def _in_place_of_theirs(self, each: Overtaken) -> tuple[list[Change], Change]:
        """What has to be taken back first, and the change that then brings in the reviewer's version."""
        head, mine = self._head, each.mine.reworded(each.draft) if each.draft else each.mine
        if not each.theirs.approves:
            return [], mine
        if mine.action in ("create", "replace"):
            now = head.file(head.locate(mine.path))
            return [], file_change(mine.path, now, mine.file_after(), reasoning=mine.reasoning)
        place = (each.proposed.destination, each.proposed.group)
        if mine.after and not mine.on_file and (mine.destination, mine.group) == place:
            document = head.target(mine.destination)
            for entry in document.entries:
                if (entry.group, entry.text) == (mine.group, each.their_text):
                    return [], edit_entry(document, entry, mine.after, reasoning=mine.reasoning)
        return self._undoing(each), mine

    def _may_commit(self, each: Overtaken, mine: Change) -> bool:
        if each.verdict.state != "approved" or each.draft:
            return False
        ruling = Ruling.approving(each.theirs.proposal.with_changes([mine]), overridden=each.verdict.overridden)
        try:
            ChangeSource(self._workspace, ruling).enforce_guards(self._head)
        except StudioError:
            return False
        return True

    def _advance(self, changes: list[Change]) -> bool:
        files, conflicts, _ = self._head.attempt(changes)
        if not conflicts:
            self._head = self._head.with_files(files)
        return not conflicts

    def _reason(self, each: Overtaken) -> str:
        return upholding(self._reviewer, each.theirs.reviewer, each.verdict.reason)

    def _decide(self) -> list[ChangeSource]:
        if self._workspace.at().revision != self._revision:
            raise StudioError("The workspace changed while your choice was being saved. Nothing is lost; try again.")
        rulings = []
        if self._taken_back:
            title = f"Take back: {self._upheld[0][0].theirs.proposal.title}"
            undo = Proposal(title=title, origin="undo", rights="person").with_changes(self._taken_back)
            rulings.append(Ruling.approving(undo))
        pending = self._store.shared([])  # A proposal that has undecided changes must stay in the team's inbox.
        for key in dict.fromkeys(each.theirs.proposal.id for each, _ in self._upheld):
            upheld = [(each, mine) for each, mine in self._upheld if each.theirs.proposal.id == key]
            proposal = pending.get(key) or upheld[0][0].theirs.proposal
            verdicts = {
                each.proposed.id: Verdict(
                    state=each.verdict.state,
                    reason=self._reason(each),
                    amended=None if mine == each.proposed else mine,
                    overridden=each.verdict.overridden,
                )
                for each, mine in upheld
            }
            changes = [*proposal.changes, *(each.proposed for each, _ in upheld)]
            rulings.append(Ruling(proposal.with_changes(changes), verdicts))
        return [ChangeSource(self._workspace, ruling) for ruling in rulings]

    def _own_copy(self, each: Overtaken, change: Change) -> Proposal:
        """Its id follows from the text, so a second try after a crash makes no second copy."""
        shared = each.theirs.proposal
        name = OWN_VERSION + digest_of(repr((shared.id, each.proposed.id, change.after, each.verdict.reason)))[:12]
        rights = "shared" if any(people_only(self._workspace.at(), [change])) else "model"
        title = f"Your version: {shared.title}"
        return shared.model_copy(update={"id": name, "title": title, "rights": rights, "author": ""})

    def _file(self, each: Overtaken, mine: Change, verdict: Verdict | None) -> None:
        proposal = self._own_copy(each, mine).with_changes([replace(mine, id="", number=0, tie="")])
        self._store.save(proposal)
        if each.draft and each.verdict.amended:  # The draft takes the place of an earlier wording.
            self._keep_privately(each, each.verdict.amended)
        Inbox(self._workspace).set_verdicts(proposal, {proposal.changes[0].id: verdict})

    def _keep_privately(self, each: Overtaken, change: Change) -> None:
        reason = each.verdict.reason or f"Set aside for the decision of {each.theirs.reviewer or 'a colleague'}."
        proposal = self._own_copy(each, change)
        part = DecidedProposal(
            proposal=proposal, changes=(DecidedChange(change=change, verdict="rejected", reason=reason),)
        )
        kept = Decision(reviewer=self._reviewer, proposals=(part,))
        self._store.write({self._store.rejected_file(proposal.id): kept.dump()})
        self.notes.append("What you wrote is kept under Review › Rejected and Discarded.")
