"""One proposal: its evidence, then a card for each change, one of which is current."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout

from studio.knowledge.paths import in_words, label_of
from studio.ui.extension_points import ShownProposal
from studio.ui.inbox.change_commands import Reviewer
from studio.ui.inbox.change_list import CardItem, ChangeList
from studio.ui.inbox.change_strips import remarks_on, repeats_remark
from studio.ui.inbox.evidence import EvidenceCard
from studio.ui.inbox.review_card import ReviewCard
from studio.ui.inbox.state import InboxState
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Link
from studio.ui.widgets.card_column import CardColumn
from studio.ui.widgets.layout import boxed, clear, column
from studio.workspace.records import Proposal


class ProposalView(ChangeList):
    def __init__(self, shell: Shell, state: InboxState, footer_panels: QBoxLayout) -> None:
        super().__init__()
        self._shell, self._state = shell, state
        self.shown = ShownProposal(Proposal.model_construct(id="", title="", origin=""))
        self.index = 0
        self.reviewer = Reviewer(shell, state, self)
        self._evidence = EvidenceCard()
        self._panels: dict[str, QBoxLayout] = {
            "evidence": self._evidence.corner,
            "above": column(spacing=12),
            "footer": footer_panels,
        }
        head = boxed(column(self._evidence, self._panels["above"], spacing=12))
        tail = boxed(column(margins=(0, 0, 0, 8)))
        self._cards = CardColumn(lambda: ReviewCard(self.reviewer), self._fill, head, tail, later=shell.session.later)
        self._cards.setAccessibleName("Changes")
        self._cards.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setLayout(column(self._cards))
        self.setFocusProxy(self._cards)
        state.verdicts_changed.connect(self._verdicts_changed)
        state.reviewed.connect(self._reviewed)
        self._cards.paged.connect(self._follow_the_reader)
        self.page, self.read_through = self._cards.page, self._cards.read_through

    @property
    def proposal(self) -> Proposal:
        return self.shown.proposal

    def show_proposal(self, proposal: Proposal, index: int | None = None) -> None:
        """Without `index`, the current change stays, or else the first undecided one is taken."""
        same, ids = proposal.id == self.proposal.id, [change.id for change in proposal.changes]
        was = self.proposal.changes[self.index].id if same else ""
        has_shifted = was in ids and ids.index(was) != self.index
        if index is None and was in ids:
            self.index = ids.index(was)
        else:
            waiting = (at for at, c in enumerate(proposal.changes) if not self._state.verdict(proposal, c).state)
            self.index = next(waiting, 0) if index is None else index
        # The outside proposal is made afresh, with a new time, whenever anything changes.
        if same and proposal.model_copy(update={"created": self.proposal.created}) == self.proposal:
            self._announce_standing()
            self._cards.refill()
        else:
            self.shown = ShownProposal(proposal)
            self._announce_standing()
            self._show_surroundings()
            self._cards.set_count(len(ids), keep_scroll=same)
        self._cards.keep(self.index)
        if index is not None or has_shifted or (was not in ids and (self.index or not self.in_sight())):
            self._cards.bring_into_view(self.index)
        self._state.check(proposal.id)

    def show_nothing(self) -> None:
        self.shown = ShownProposal(Proposal.model_construct(id="", title="", origin=""))
        self._cards.set_count(0)
        for layout in self._panels.values():
            clear(layout)

    def _show_surroundings(self) -> None:
        extensions, shown = self._shell.extensions, self.shown
        offered = [
            action for action in extensions.proposal_actions if not action.prominent and action.applies(self.proposal)
        ]
        links: list[Link] = [(action.text, partial(action.run, shown)) for action in offered]
        self._evidence.show_proposal(self.proposal, self._shell.session.branch, links)
        self._shell.session.later(partial(self._show_panels, shown), owner=self)  # The change is painted first.

    def _show_panels(self, shown: ShownProposal) -> None:
        if shown is not self.shown:
            return
        for layout in self._panels.values():
            clear(layout)
        for panel in self._shell.extensions.proposal_panels:
            if (widget := panel.build(shown)) is not None:
                self._panels[panel.position].addWidget(widget)

    def go_to(self, index: int) -> None:
        self.point_at(index)
        self._cards.bring_into_view(index)

    def in_sight(self) -> bool:
        return self._cards.is_in_view(self.index)

    def _follow_the_reader(self) -> None:
        if not self.in_sight() and (index := self._cards.first_in_view()) is not None:
            self.point_at(index)

    def point_at(self, index: int) -> None:
        for place, current in ((self.index, False), (index, True)):
            if card := self._cards.card(place):
                card.set_current(current)
        self.index = index
        self._cards.keep(index)

    def _fill(self, card: ReviewCard, index: int) -> None:
        card.show_item(index, self.item(index))
        card.set_current(index == self.index)

    def item(self, index: int) -> CardItem:
        proposal, proposed = self.proposal, self.proposal.changes[index]
        change, verdict = self._state.final(proposal, proposed), self._state.verdict(proposal, proposed)
        repeats = repeats_remark(self._state.cards, proposed, self.reviewer)
        if (view := self._state.view(proposal, proposed)) is None:
            group = in_words(change.group) if change.kind in ("item", "field") else change.group
            return CardItem(proposed, change, verdict, (label_of(change.path), group), "", repeats)
        named = len(proposal.agents) > 1 and view.agent and view.agent != view.where[0]
        where = (f"{view.agent} › {view.where[0]}", *view.where[1:]) if named else view.where
        remarks = [] if verdict.state == "rejected" else remarks_on(view, verdict, self.reviewer, index)
        return CardItem(proposed, change, verdict, where, view.context, [*repeats, *remarks])

    def _verdicts_changed(self, proposal_id: str, change_ids: set[str]) -> None:
        if proposal_id == self.proposal.id:
            self._cards.refill(*(at for at, change in enumerate(self.proposal.changes) if change.id in change_ids))
            self._announce_standing()

    def _announce_standing(self) -> None:
        given = [(self._state.verdict(self.proposal, change), change) for change in self.proposal.changes]
        standing = tuple(verdict.amended or change for verdict, change in given if verdict.state != "rejected")
        if standing != self.shown.standing:
            self.shown.standing = standing
            self.shown.standing_changed.emit()

    def _reviewed(self, proposal_id: str) -> None:
        if proposal_id == self.proposal.id:
            self._cards.refill()

    def focus_field(self, index: int) -> None:
        self.point_at(index)
        self._cards.bring_into_view(index, by_its_end=True)
        if card := self._cards.card(index):
            card.focus_field()
