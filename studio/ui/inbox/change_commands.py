"""What a person can do to the changes of the open proposal, by a key or from a card."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from studio.actions.placing import can_change_place
from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.review import ChangeView
from studio.review.three_way_apply import RestsOnUncommitted
from studio.review.twins import Filed
from studio.text.invisible import reveal
from studio.ui.inbox import verdicts
from studio.ui.inbox.change_dialogs import ConflictDialog, PlaceDialog, show_comparison
from studio.ui.inbox.change_list import CardItem, ChangeList
from studio.ui.inbox.state import InboxState
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.cards import Link
from studio.ui.widgets.dialog import confirm, show_text
from studio.ui.wording import day_and_time
from studio.workspace.records import OUTSIDE, Proposal


class Reviewer(QObject):
    """An `index` is a change's place in the proposal."""

    decided = Signal()
    """The person is ready for the next undecided change."""

    def __init__(self, shell: Shell, state: InboxState, view: ChangeList) -> None:
        super().__init__(view)
        self._shell, self._state, self._view = shell, state, view
        self._unchecked: set[tuple[str, str]] = set()
        state.reviewed.connect(self._reviewed)

    @property
    def proposal(self) -> Proposal:
        return self._view.proposal

    def point_at(self, index: int) -> None:
        self._view.point_at(index)

    # Deciding

    def approve(self, index: int) -> None:
        self.point_at(index)
        item, proposal = self._view.item(index), self.proposal
        if item.editing and not self._save_draft(item):
            return
        view = self._state.view(proposal, item.proposed)
        if view is None:
            self._unchecked.add((proposal.id, item.proposed.id))
        elif view.conflict:
            self.resolve(view)
            return
        elif (block := next((n for n in view.notices if n.blocks), None)) and not item.verdict.overridden:
            self.override(index, block.message)
            return
        verdicts.approve(self._state, proposal, [item.proposed])
        self.move_on()

    def reject(self, index: int) -> None:
        verdicts.reject(self._state, self.proposal, [self.proposal.changes[index]])
        self.move_on()

    def reject_and_ask(self, index: int) -> None:
        verdicts.reject(self._state, self.proposal, [self.proposal.changes[index]])
        self._view.focus_field(index)

    def clear(self, index: int) -> None:
        self.point_at(index)
        verdicts.clear(self._state, self.proposal, [self.proposal.changes[index]])

    def note_reason(self, index: int, text: str) -> None:
        self._state.amend(self.proposal, [self.proposal.changes[index]], reason=text)

    def stop_typing(self) -> None:
        self._view.setFocus()

    def move_on(self) -> None:
        self._view.setFocus()
        self.decided.emit()

    def override(self, index: int, message: str) -> None:
        proposal, change = self.proposal, self.proposal.changes[index]

        def accept() -> None:
            verdicts.approve(self._state, proposal, [change])
            self._state.amend(proposal, [change], overridden=True)
            self.move_on()

        text = f"{message} What is committed stays in the history, for everyone who has this workspace."
        confirm(self._view, "Approve a blocked change?", text, "Approve anyway", accept, danger=True)

    def _reviewed(self, proposal_id: str) -> None:
        if not self._unchecked or (proposal := self._state.proposals.get(proposal_id)) is None:
            return
        for change in proposal.changes:
            if (proposal_id, change.id) in self._unchecked and (view := self._state.view(proposal, change)):
                self._unchecked.remove((proposal_id, change.id))
                self._warn_of(proposal, view)

    def _warn_of(self, proposal: Proposal, view: ChangeView) -> None:
        """The reviewer was quicker than the checks, and has not seen what they found."""
        if view.needs_a_look and self._state.verdict(proposal, view.proposed).state == "approved":
            found = view.conflict.message if view.conflict else view.concerns[0].message
            look = partial(self._shell.go, "inbox", Place(proposal=proposal.id, change=view.proposed.id))
            self._shell.banner.warning(f"A change that you just approved has a warning. {found}", ("Show it", look))

    # Editing

    def edit(self, index: int) -> None:
        item = self._view.item(index)
        if not item.editable:
            self._shell.banner.info("This change adds no text, so there is nothing to edit.")
            return
        if item.verdict.state:
            self.clear(index)
        if item.verdict.draft is None:
            self.note_draft(index, item.change.after or "")
        self._view.focus_field(index)

    def note_draft(self, index: int, text: str) -> None:
        self._state.amend(self.proposal, [self.proposal.changes[index]], draft=text)

    def cancel_edit(self, index: int) -> None:
        self._view.setFocus()
        self._state.amend(self.proposal, [self.proposal.changes[index]], draft=None)

    def _save_draft(self, item: CardItem) -> bool:
        text = item.verdict.draft or ""
        try:
            if not text.strip() and (item.change.after or "").strip():
                raise StudioError("The text is empty. Type a wording, or cancel and reject the change.")
            reworded = item.change.reworded(text)
        except StudioError as error:
            self._shell.banner.error(error)
            return False
        self._view.setFocus()
        amended = None if reworded == item.proposed else reworded
        self._state.amend(self.proposal, [item.proposed], draft=None, amended=amended, overridden=False)
        return True

    # What a card's menu and strips offer

    def more_for(self, index: int) -> list[Link]:
        item, proposal = self._view.item(index), self.proposal
        links: list[Link] = [("Reject with a reason", partial(self.reject_and_ask, index))]
        if can_change_place(proposal, item.change):
            links.append(("Change place…", partial(self.change_place, index)))
        if item.verdict.amended:
            undone = {"amended": None, "draft": None, "state": None}
            links.append(
                ("Go back to what was proposed", partial(self._state.amend, proposal, [item.proposed], **undone))
            )
        links.append(("Show in Knowledge", partial(self._show_in_knowledge, item.change)))
        offered = [
            action for action in self._shell.extensions.change_actions if action.applies(proposal, item.proposed)
        ]
        return links + [(action.text, partial(action.run, proposal, item.proposed)) for action in offered]

    def _show_in_knowledge(self, change: Change) -> None:
        def show(path: str) -> None:
            locator = change.target and replace(change.target, path=path)
            self._shell.go("knowledge", Place(path=path, locator=locator))

        snapshot = self._shell.session.snapshot
        self._shell.session.read("inbox.locate", lambda _: snapshot.locate(change.path), show)

    def compare(self, view: ChangeView, message: str, match: str) -> None:
        show_comparison(self._view, message, match, view.change)

    def show_repeats(self, twins: list[Filed]) -> None:
        def told(proposal: Proposal, change: Change) -> str:
            heading = f"{day_and_time(proposal.created.astimezone())}: {proposal.title}"
            why = f"Why: {change.reasoning}" if change.reasoning else ""
            evidence = (f"{note.label}: {note.text}" for note in proposal.evidence)
            return "\n".join(filter(None, (heading, change.after or change.before, why, *evidence)))

        show_text(self._view, "Each time it was proposed", reveal("\n\n\n".join(told(*each) for each in twins)))

    def resolve(self, view: ChangeView) -> None:
        if isinstance(view.conflict, RestsOnUncommitted):
            self._shell.go("inbox", Place(proposal=OUTSIDE))
            return
        dialog = ConflictDialog(self._view, self._state, self.proposal, view)
        dialog.accepted.connect(self.move_on)
        dialog.open()

    def change_place(self, index: int) -> None:
        if not self._shell.session.snapshot.agents:
            self._shell.banner.info("This workspace has no agent yet, so there is no other place.")
            return
        PlaceDialog(self._view, self._state, self.proposal, self.proposal.changes[index]).open()
