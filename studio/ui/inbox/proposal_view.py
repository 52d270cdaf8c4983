"""One proposal: its evidence, then a card for each change, one of which is current."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QWidget

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.knowledge.layouts.base import in_words, label_of
from studio.review import ChangeView
from studio.review.copies import WAITS
from studio.ui.hooks import ShownProposal
from studio.ui.inbox import verdicts
from studio.ui.inbox.evidence import Evidence
from studio.ui.inbox.review_card import Item, Remark, ReviewCard
from studio.ui.inbox.state import InboxState
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.card_column import CardColumn
from studio.ui.widgets.cards import Link
from studio.ui.widgets.layout import boxed, clear, column
from studio.workspace.records import OUTSIDE, Proposal


class ProposalView(QWidget):
    decided = Signal()
    """The reviewer is ready for the next undecided change."""

    def __init__(self, shell: Shell, state: InboxState, footer_panels: QBoxLayout) -> None:
        super().__init__()
        self._shell, self._state = shell, state
        self.shown = ShownProposal(Proposal.model_construct(id="", title="", origin=""))
        self.index = 0
        self._unchecked: set[tuple[str, str]] = set()
        self._evidence = Evidence()
        self._panels: dict[str, QBoxLayout] = {
            "evidence": self._evidence.corner,
            "above": column(spacing=12),
            "below": column(spacing=12),
            "footer": footer_panels,
        }
        head = boxed(column(self._evidence, self._panels["above"], spacing=12))
        tail = boxed(column(self._panels["below"], margins=(0, 0, 0, 8)))
        self._cards = CardColumn(lambda: ReviewCard(self), self._fill, head, tail)
        self._cards.setAccessibleName("Changes")
        self._cards.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setLayout(column(self._cards))
        self.setFocusProxy(self._cards)
        state.verdicts_changed.connect(self._verdicts_changed)
        state.reviewed.connect(self._reviewed)

    @property
    def proposal(self) -> Proposal:
        return self.shown.proposal

    # Showing

    def show_proposal(self, proposal: Proposal, index: int | None = None) -> None:
        """Without `index`, the current change stays, or else the first undecided one is taken."""
        same, ids = proposal.id == self.proposal.id, [change.id for change in proposal.changes]
        was = self.proposal.changes[self.index].id if same else ""
        if index is None and was in ids:
            self.index = ids.index(was)
        else:
            waiting = (at for at, c in enumerate(proposal.changes) if not self._state.verdict(proposal, c).state)
            self.index = next(waiting, 0) if index is None else index
        # The outside proposal is made afresh, with a new time, whenever anything changes.
        if same and proposal.model_copy(update={"created": self.proposal.created}) == self.proposal:
            self._announce_verdicts()
            self._cards.refill()
        else:
            self.shown = ShownProposal(proposal)
            self._announce_verdicts()
            self._show_surroundings()
            self._cards.set_count(len(ids), keep_scroll=same)
        self._cards.keep(self.index)
        if index is not None or (was not in ids and (self.index or not self.in_sight())):
            self._cards.bring_into_view(self.index)
        self._state.check(proposal.id)

    def show_nothing(self) -> None:
        self.shown = ShownProposal(Proposal.model_construct(id="", title="", origin=""))
        self._cards.set_count(0)
        for layout in self._panels.values():
            clear(layout)

    def _show_surroundings(self) -> None:
        hooks, shown = self._shell.hooks, self.shown
        offered = [
            action for action in hooks.proposal_actions if not action.prominent and action.applies(self.proposal)
        ]
        self._evidence.show_proposal(self.proposal, [(action.text, partial(action.run, shown)) for action in offered])
        for layout in self._panels.values():
            clear(layout)
        for panel in hooks.proposal_panels:
            if (widget := panel.build(shown)) is not None:
                self._panels[panel.position].addWidget(widget)

    def go_to(self, index: int) -> None:
        self.point_at(index)
        self._cards.bring_into_view(index)

    def in_sight(self) -> bool:
        return self._cards.is_in_view(self.index)

    def point_at(self, index: int) -> None:
        for place, current in ((self.index, False), (index, True)):
            if card := self._cards.card(place):
                card.set_current(current)
        self.index = index
        self._cards.keep(index)

    def _fill(self, card: ReviewCard, index: int) -> None:
        card.show_item(index, self._item(index))
        card.set_current(index == self.index)

    def _item(self, index: int) -> Item:
        proposal, proposed = self.proposal, self.proposal.changes[index]
        change, verdict = self._state.final(proposal, proposed), self._state.verdict(proposal, proposed)
        if (view := self._state.view(proposal, proposed)) is None:
            group = in_words(change.group) if change.kind in ("item", "field") else change.group
            return Item(proposed, change, verdict, (label_of(change.path), group), "", ())
        named = len(proposal.agents) > 1 and view.agent and view.agent != view.where[0]
        where = (f"{view.agent} › {view.where[0]}", *view.where[1:]) if named else view.where
        remarks = [] if verdict.state == "rejected" else self._remarks(index, view)
        return Item(proposed, change, verdict, where, view.context, remarks)

    def _remarks(self, index: int, view: ChangeView) -> list[Remark]:
        remarks = []
        if view.conflict and view.conflict.message == WAITS:
            look = partial(self._shell.go, "inbox", Place(proposal=OUTSIDE))
            remarks.append(Remark(WAITS, "danger", [("Show them", look)]))
        elif view.conflict:
            remarks.append(Remark(view.conflict.message, "danger", [("Resolve…", partial(self._resolve, view))]))
        overridden = self._state.verdict(self.proposal, view.proposed).overridden
        for notice in view.notices:
            links: list[Link] = [("Compare", partial(self._compare, view, notice.message, notice.match))]
            links = links if notice.match else []
            if notice.blocks and not overridden:
                links.append(("Approve anyway…", partial(self._override, index, notice.message)))
                remarks.append(Remark(f"Blocked. {notice.message}", "danger", links))
            else:
                remarks.append(Remark(notice.message + " You approved it anyway." * notice.blocks, "warning", links))
        if view.change.action == "create" and not (view.change.after or "").strip():
            remarks.append(Remark("The file starts empty. Any entries in it are changes of their own.", "neutral"))
        if self._is_filed_by_guess(view.change) and not self._state.verdict(self.proposal, view.proposed).state:
            text = "These are your own words, filed where they seemed to fit best."
            remarks.append(Remark(text, "accent", [("Change place…", partial(self._change_place, index))]))
        return remarks

    def _is_filed_by_guess(self, change: Change) -> bool:
        return change.action == "add" and not self.proposal.model and self.proposal.origin in ("feedback", "transcript")

    def _verdicts_changed(self, proposal_id: str, change_ids: set[str]) -> None:
        if proposal_id == self.proposal.id:
            self._cards.refill(*(at for at, change in enumerate(self.proposal.changes) if change.id in change_ids))
            self._announce_verdicts()

    def _announce_verdicts(self) -> None:
        given = [(self._state.verdict(self.proposal, change), change) for change in self.proposal.changes]
        approved = tuple(verdict.amended or change for verdict, change in given if verdict.state == "approved")
        standing = tuple(verdict.amended or change for verdict, change in given if verdict.state != "rejected")
        if (approved, standing) != (self.shown.approved, self.shown.standing):
            self.shown.approved, self.shown.standing = approved, standing
            self.shown.verdicts_changed.emit()

    def _reviewed(self, proposal_id: str) -> None:
        if proposal_id == self.proposal.id:
            self._cards.refill()
        proposal = self._state.proposals.get(proposal_id)
        for change in proposal.changes if proposal and self._unchecked else ():
            if (
                proposal
                and (proposal_id, change.id) in self._unchecked
                and (view := self._state.view(proposal, change))
            ):
                self._unchecked.remove((proposal_id, change.id))
                self._warn_of(proposal, view)

    def _warn_of(self, proposal: Proposal, view: ChangeView) -> None:
        """The reviewer was quicker than the checks, and has not seen what they found."""
        if view.needs_a_look and self._state.verdict(proposal, view.proposed).state == "approved":
            found = view.conflict.message if view.conflict else view.notices[0].message
            look = partial(self._shell.go, "inbox", Place(proposal=proposal.id, change=view.proposed.id))
            self._shell.banner.warning(f"A change that you just approved has a warning. {found}", ("Show it", look))

    # Deciding

    def approve(self, index: int) -> None:
        self.point_at(index)
        item, proposal = self._item(index), self.proposal
        if item.editing and not self._save_draft(item):
            return
        view = self._state.view(proposal, item.proposed)
        if view is None:
            self._unchecked.add((proposal.id, item.proposed.id))
        elif view.conflict:
            self._remarks(index, view)[0].links[0][1]()
            return
        elif (block := next((n for n in view.notices if n.blocks), None)) and not item.verdict.overridden:
            self._override(index, block.message)
            return
        verdicts.approve(self._state, proposal, [item.proposed])
        self.move_on()

    def reject(self, index: int) -> None:
        verdicts.reject(self._state, self.proposal, [self.proposal.changes[index]])
        self.move_on()

    def reject_with_reason(self, index: int) -> None:
        verdicts.reject(self._state, self.proposal, [self.proposal.changes[index]])
        self._focus_field(index)

    def clear(self, index: int) -> None:
        self.point_at(index)
        verdicts.clear(self._state, self.proposal, [self.proposal.changes[index]])

    def note_reason(self, index: int, text: str) -> None:
        self._state.amend(self.proposal, [self.proposal.changes[index]], reason=text)

    def stop_typing(self) -> None:
        self.setFocus()

    def move_on(self) -> None:
        self.setFocus()
        self.decided.emit()

    def _override(self, index: int, message: str) -> None:
        from studio.ui.widgets.dialog import confirm

        proposal, change = self.proposal, self.proposal.changes[index]

        def accept() -> None:
            verdicts.approve(self._state, proposal, [change])
            self._state.amend(proposal, [change], overridden=True)
            self.move_on()

        text = f"{message} What is committed stays in the history, for everyone who has this workspace."
        confirm(self, "Approve a blocked change?", text, "Approve anyway", accept, danger=True)

    # Editing

    def edit(self, index: int) -> None:
        item = self._item(index)
        if not item.editable:
            self._shell.banner.info("This change adds no text, so there is nothing to edit.")
            return
        if item.verdict.state:
            self.clear(index)
        if item.verdict.draft is None:
            self.note_draft(index, item.change.after or "")
        self._focus_field(index)

    def note_draft(self, index: int, text: str) -> None:
        self._state.amend(self.proposal, [self.proposal.changes[index]], draft=text)

    def cancel_edit(self, index: int) -> None:
        self.setFocus()
        self._state.amend(self.proposal, [self.proposal.changes[index]], draft=None)

    def _save_draft(self, item: Item) -> bool:
        text = item.verdict.draft or ""
        try:
            if not text.strip() and (item.change.after or "").strip():
                raise StudioError("The text is empty. Type a wording, or cancel and reject the change.")
            reworded = item.change.reworded(text)
        except StudioError as error:
            self._shell.banner.error(error)
            return False
        self.setFocus()
        amended = None if reworded == item.proposed else reworded
        self._state.amend(self.proposal, [item.proposed], draft=None, amended=amended, overridden=False)
        return True

    def _focus_field(self, index: int) -> None:
        self.point_at(index)
        self._cards.bring_into_view(index, by_its_end=True)
        if card := self._cards.card(index):
            card.focus_field()

    # The menu of a card

    def more_for(self, index: int) -> list[Link]:
        item, proposal = self._item(index), self.proposal
        links: list[Link] = [("Reject with a reason", partial(self.reject_with_reason, index))]
        if item.change.action == "add" and item.change.kind != "field" and proposal.id != OUTSIDE:
            links.append(("Change place…", partial(self._change_place, index)))
        if item.verdict.amended:
            undone = {"amended": None, "draft": None, "state": None}
            links.append(
                ("Go back to what was proposed", partial(self._state.amend, proposal, [item.proposed], **undone))
            )
        if self._shell.has_screen("knowledge"):
            links.append(("Show in Knowledge", partial(self._show_in_knowledge, item.change)))
        offered = [action for action in self._shell.hooks.change_actions if action.applies(proposal, item.proposed)]
        return links + [(action.text, partial(action.run, proposal, item.proposed)) for action in offered]

    def _show_in_knowledge(self, change: Change) -> None:
        def show(path: str) -> None:
            locator = change.target and replace(change.target, path=path)
            self._shell.go("knowledge", Place(path=path, locator=locator))

        snapshot = self._shell.session.snapshot
        self._shell.session.read("inbox.locate", lambda _: snapshot.locate(change.path), show)

    def _compare(self, view: ChangeView, message: str, match: str) -> None:
        from studio.ui.inbox.comparing import show_comparison

        show_comparison(self, message, match, view.change.after or view.change.before or "")

    def _resolve(self, view: ChangeView) -> None:
        from studio.ui.inbox.comparing import ConflictDialog

        dialog = ConflictDialog(self, self._state, self.proposal, view)
        dialog.accepted.connect(self.move_on)
        dialog.open()

    def _change_place(self, index: int) -> None:
        from studio.ui.inbox.placing import PlaceDialog

        PlaceDialog(self, self._state, self.proposal, self.proposal.changes[index]).open()
