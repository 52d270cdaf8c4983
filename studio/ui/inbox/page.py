"""The Inbox: proposals on the left, the open one on the right, and the keys that move through them."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import islice
from typing import cast

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from studio.ui.inbox.change_commands import Reviewer
from studio.ui.inbox.commit_bar import CommitBar
from studio.ui.inbox.proposal_list import ProposalList
from studio.ui.inbox.proposal_view import ProposalView
from studio.ui.inbox.rejected_dialog import RejectedDialog
from studio.ui.inbox.several_selected import SeveralSelected, reject_all
from studio.ui.inbox.state import InboxState
from studio.ui.inbox.whole_files import WholeFiles
from studio.ui.screen import Page, Place
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.card_column import paging_direction
from studio.ui.widgets.cards import EmptyState, OptionalStrip
from studio.ui.widgets.labels import ElidedLabel
from studio.ui.widgets.layout import boxed, column, row
from studio.ui.widgets.raw_text import raw_text_button
from studio.workspace.records import Proposal

_ON_A_CHANGE = ("approve", "edit", "reject", "reject_why", "clear", "next", "previous", "files")
_CHECKED_AHEAD = 2


class InboxPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.session, shell.stack)
        self.shell = shell
        self.state = self.session.keep(InboxState, shell)
        self.list = ProposalList(self.state, self.show_rejected, lambda path: shell.go("knowledge", Place(path=path)))
        self.bar: CommitBar = CommitBar(shell, self.state)
        self.view: ProposalView = ProposalView(shell, self.state, self.bar.panels)
        self.reviewer: Reviewer = self.view.reviewer
        self._wanted: Place | None = None
        self._steering = False  # The list's selection is being changed by the page, not by the person.
        self._title = ElidedLabel(role="title")
        self._title.setAccessibleName("Proposal")
        tip = "Show the raw files (W)"
        self._files_button = Button("Whole files", self._switch_view, icon="file-diff", tip=tip, name="Whole files")
        self._files_button.setCheckable(True)
        self._offers = [
            (action, Button(action.text, partial(self._run, action.run), icon=action.icon))
            for action in shell.extensions.proposal_actions
            if action.prominent
        ]
        self._raw_button = raw_text_button()
        buttons = (self._raw_button, self._files_button, *(button for _, button in self._offers))
        self._heading = boxed(row(self._title, *buttons, margins=(22, 18, 22, 12), grow=self._title))
        self._problems = OptionalStrip()
        self._stack = QStackedWidget(self)
        self._stack.addWidget(self.view)
        right = column(self._problems, self._heading, self._stack, self.bar, spacing=0, grow=self._stack)
        self.setLayout(row(self.list, right, spacing=0, grow=right))
        self.first_focus = self.view
        for widget in (self._heading, self._stack, self.bar):
            widget.hide()
        # It waits for the paint, which a busy worker would slow.
        self._look_ahead = QTimer(self, singleShot=True, interval=60)
        self._look_ahead.timeout.connect(self._check_ahead)
        self._check_rows = QTimer(self, singleShot=True, interval=400)
        self._check_rows.timeout.connect(self._check_all)
        self.state.warned.connect(self._warned)
        self.view.read_through.connect(self._open_next)
        self.list.rows.installEventFilter(self)
        self.state.listed.connect(self._listed)
        self.state.noticed.connect(self._show_problems)
        self.state.saved.connect(self._show_files)
        self.reviewer.decided.connect(self._next_undecided)
        self.list.rows.selectionModel().selectionChanged.connect(self._selection_changed)
        if self.state.pending:
            self._listed()

    @cached_property
    def _empty(self) -> QWidget:
        steps = [
            ("Teach an agent…", "teach"),
            ("Catch up on past lessons…", "review.catch_up"),
            ("Browse the knowledge", "go.knowledge"),
        ]
        links = [(text, partial(self.shell.commands.trigger, action)) for text, action in steps]
        text = "New lessons wait here for your review, whether they come from feedback, an agent or a colleague."
        return EmptyState("inbox", "Nothing to review", text, *links)

    @cached_property
    def _reading(self) -> QWidget:
        return EmptyState("inbox", "Reading the Inbox…")

    @cached_property
    def _selection(self) -> SeveralSelected:
        return SeveralSelected(self.shell, self.state)

    @cached_property
    def _files(self) -> WholeFiles:
        return WholeFiles(self.state)

    # What is shown

    def reveal(self, place: Place) -> None:
        self._wanted = place
        if not self._show_wanted() and not self.state.proposals:
            self._raise(self._reading)
        # It may have been filed or altered a moment ago.
        self.session.refresh()

    def _show_wanted(self) -> bool:
        place = self._wanted
        if place and (first := self.state.cards.shown_for(place.proposal, place.change)):
            place = Place(proposal=first.proposal.id, change=first.change.id)
        if place is None or (proposal := self.state.proposals.get(place.proposal)) is None:
            return False
        self._wanted = None
        self._files_button.setChecked(False)
        self._open(
            proposal, next((at for at, change in enumerate(proposal.changes) if change.id == place.change), None)
        )
        self.bar.saving_edits = proposal.kind.by_hand
        self.bar.show_for([proposal])
        return True

    def _listed(self) -> None:
        self._check_rows.start()
        self._show_problems()
        self._relist()
        if not self._show_wanted():
            self._show_selected()

    def _relist(self) -> None:
        self._steering = True
        self.list.show_proposals()
        self._steering = False

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._check_rows.start()

    def _check_all(self) -> None:
        if self.isVisible() and self.session.is_open:
            self.state.check_all()

    def _warned(self) -> None:
        selected = self._selected()
        self._relist()
        if self._selected() != selected:
            self._show_selected()

    def _show_problems(self) -> None:
        problems = [*self.state.notices, *(self.state.pending.problems[:3] if self.state.pending else ())]
        self._problems.show_notice("\n".join(problems))

    def _selection_changed(self) -> None:
        if not self._steering:
            self._wanted, self.bar.saving_edits = None, False
            self._show_selected()

    def _selected(self) -> list[Proposal]:
        rows = self.list.rows.selected() or [row for row in [self.list.rows.current()] if row]
        return [self.state.proposals[row.key] for row in rows]

    def _open(self, proposal: Proposal, index: int | None) -> None:
        self._steering = True
        self.list.select(proposal.id)
        self._steering = False
        self.bar.saving_edits = False
        self._show_selected(index)

    def _show_selected(self, index: int | None = None) -> None:
        proposals = self._selected()
        single = len(proposals) == 1
        self._heading.setVisible(single)
        self.bar.setVisible(bool(proposals))
        self.bar.show_for(proposals)
        for name in _ON_A_CHANGE:
            self.shell.commands.set_enabled(f"inbox.{name}", single)
        self.shell.commands.set_enabled("inbox.reject_all", bool(proposals))
        if not single:
            self.view.show_nothing()
            if proposals:
                self._selection.show_proposals(proposals)
            self._raise(self._selection if proposals else self._empty)
            return
        self._title.setText(proposals[0].title)
        for action, button in self._offers:
            button.setVisible(action.applies(proposals[0]))
        self._raise(self._files if self._files_button.isChecked() else self.view)
        self.view.show_proposal(proposals[0], index)
        self._show_files()
        self._look_ahead.start()

    def _check_ahead(self) -> None:
        for following in islice(self._following(), _CHECKED_AHEAD):
            self.state.check(following.id)

    def _raise(self, widget: QWidget) -> None:
        if self._stack.indexOf(widget) < 0:
            self._stack.addWidget(widget)
        self._stack.setCurrentWidget(widget)
        self._stack.show()

    def _show_files(self) -> None:
        if self._files_button.isChecked() and self.view.proposal.changes:
            proposal = self.view.proposal
            self._files.show_proposal(proposal, proposal.changes[self.view.index].destination)

    def _switch_view(self) -> None:
        self._show_selected()
        (self._files if self._files_button.isChecked() else self.view).setFocus()

    def toggle_files(self) -> None:
        self._files_button.click()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._files_button.setText("Whole files" if self.width() >= 1000 else "")
        self._raw_button.setText("Raw text" if self.width() >= 1000 else "")

    # The keys

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """After a click in the list, Space and Page Down still read on in the proposal."""
        pressed = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if pressed and self.view.isVisible() and (direction := paging_direction(cast(QKeyEvent, event))):
            self.view.page(direction)
            return True
        return False

    def _open_next(self) -> None:
        rows, place = self.list.rows.rows, self.list.rows.currentIndex().row() + 1
        if place < len(rows):
            self._open(self.state.proposals[rows[place].key], 0)

    def _run(self, act: Callable[..., object]) -> None:
        act(self.view.shown)

    def on_change(self, act: Callable[[int], object]) -> None:
        """A verdict is only ever given on a change that is in sight."""
        if self._files_button.isChecked():
            self.toggle_files()
        elif self.view.in_sight():
            act(self.view.index)
            return
        self.view.go_to(self.view.index)

    def step(self, direction: int) -> None:
        self._wanted = None
        if 0 <= self.view.index + direction < len(self.view.proposal.changes) and not self._files_button.isChecked():
            self.view.go_to(self.view.index + direction)
            return
        rows, place = self.list.rows.rows, self.list.rows.currentIndex().row() + direction
        if 0 <= place < len(rows):
            proposal = self.state.proposals[rows[place].key]
            self._open(proposal, 0 if direction > 0 else len(proposal.changes) - 1)

    def _following(self) -> Iterator[Proposal]:
        """The other listed proposals that have undecided changes, going on from this one and round again."""
        rows, place = self.list.rows.rows, self.list.rows.currentIndex().row()
        for listed in (*rows[place + 1 :], *rows[:place]):
            proposal = self.state.proposals[listed.key]
            if sum(self.state.tally(proposal.id)) < len(proposal.changes):
                yield proposal

    def _next_undecided(self) -> None:
        proposal, here = self.view.proposal, self.view.index
        for index in (*range(here + 1, len(proposal.changes)), *range(min(here, len(proposal.changes)))):
            if not self.state.verdict(proposal, proposal.changes[index]).state:
                self.view.go_to(index)
                return
        if following := next(self._following(), None):
            self._open(following, None)

    def reject_all(self) -> None:
        reject_all(self.shell, self.state, self._selected())

    def show_rejected(self) -> None:
        RejectedDialog(self.shell, self.state).open()
