"""The pending hand edits: their diffs under the page, the bar that counts them, and their commit."""

from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from studio.errors import StudioError
from studio.knowledge.memory_index import follows_its_note
from studio.review import Receipt
from studio.review.my_edits import EditsReview, MyEdits
from studio.review.preview import ChangeView
from studio.ui.commit_report import report_commit
from studio.ui.knowledge.commit_dialog import review_and_commit
from studio.ui.knowledge.navigator import Navigator
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Strip
from studio.ui.widgets.change_card import ChangeCard
from studio.ui.widgets.labels import ElidedLabel, Label
from studio.ui.widgets.layout import STRETCH, Pane, clear, column, row
from studio.ui.wording import texts_of, without_the_known
from studio.wording import counted
from studio.workspace.records import MY_EDITS

_MOST_ON_THE_PAGE, _MOST_IN_THE_DIALOG = 4, 15


class PendingEdits(QWidget):
    """The diffs of the edits to the chosen row. `bar` belongs at the foot of the screen."""

    diff_appeared = Signal()
    """That of the edit just made."""

    def __init__(self, shell: Shell, navigator: Navigator) -> None:
        super().__init__()
        self._shell, self._session, self._navigator = shell, shell.session, navigator
        self._review: EditsReview | None = None
        self._shown: list[ChangeView] = []
        self._commit_was_asked = self._is_committing = self._expects_diff = False
        self._has_room = True
        self._cards = column(spacing=10)
        self.setLayout(self._cards)
        self._count = ElidedLabel(role="strong")
        self._undo = Button(on_click=navigator.undo, icon="undo-2", kind="quiet", tip="Undo the last edit")
        self._redo = Button(on_click=navigator.redo, icon="redo-2", kind="quiet", tip="Redo")
        self._in_inbox = Button("Review in the Inbox", self._open_inbox, kind="link")
        self._commit = Button("Commit", self.commit, key="Ctrl+Return", kind="primary")
        items = (self._count, self._undo, self._redo, STRETCH, self._in_inbox, 4, self._commit)
        self.bar = Pane(row(*items, spacing=6, margins=(22, 8, 22, 8)), edge="top")
        self.bar.hide()
        self.hide()
        navigator.edit_made.connect(self._expect_diff)
        navigator.edited_changed.connect(self._read_review)
        navigator.details_changed.connect(self._show_cards)

    def show_bar(self, has_room: bool) -> None:
        edited, self._has_room = self._navigator.edited, has_room
        self.bar.setVisible(has_room and bool(edited.proposal or edited.undo or edited.redo))

    def commit(self) -> None:
        """At once if every edit is on the page. Otherwise they are all shown first."""
        review, proposal = self._review, self._navigator.edited.proposal
        if proposal is None or self._is_committing:
            return
        if review is None or review.proposal != proposal:
            self._commit_was_asked = True
        elif any(view.conflict or view.blocked for view in review.views) or len(review.views) > _MOST_IN_THE_DIALOG:
            self._open_inbox()
        elif len(self._shown) == len(review.views) and self._is_in_view():
            self._land(review)
        else:
            review_and_commit(self._shell)

    def _is_in_view(self) -> bool:
        return all(not card.visibleRegion().isEmpty() for card in self.findChildren(ChangeCard) if not card.isHidden())

    def _expect_diff(self) -> None:
        self._expects_diff = True

    def _read_review(self) -> None:
        edited, workspace, snapshot = self._navigator.edited, self._session.workspace, self._session.snapshot
        proposal = edited.proposal
        edits = [change for change in edited.changes if not follows_its_note(change)] or edited.changes
        self._count.setText(f"{counted(len(edits), 'edit')} pending" if proposal else "No edits pending")
        self._undo.setEnabled(bool(edited.undo))
        self._redo.setEnabled(bool(edited.redo))
        self._in_inbox.setEnabled(bool(proposal))
        self._commit.setEnabled(bool(proposal))
        self.show_bar(self._has_room)
        if proposal or self._review:
            self._session.read(
                "knowledge.review",
                lambda _: MyEdits(workspace).review(proposal, snapshot) if proposal else None,
                self._reviewed,
            )

    def _reviewed(self, review: EditsReview | None) -> None:
        self._review = review
        was_asked, self._commit_was_asked = self._commit_was_asked, False
        if was_asked:
            # The key came before the diff did, so the diff is shown in a dialog rather than taken as seen.
            self._shown = []
            clear(self._cards)
            self.commit()
        self._show_cards()

    def _show_cards(self) -> None:
        details = self._navigator.details
        views = self._review.own if self._review and details else ()
        own = [view for view in views if view.conflict or (details and view.proposed.id in details.edits)]
        if own[:_MOST_ON_THE_PAGE] == self._shown and len(own) <= _MOST_ON_THE_PAGE and self.isHidden() != bool(own):
            return
        self._shown = own[:_MOST_ON_THE_PAGE]
        clear(self._cards)
        self._cards.addWidget(Label("Not committed yet", "strong"))
        for card in self._cards_of(self._shown):
            self._cards.addWidget(card)
            card.show()
        if rest := len(own) - len(self._shown):
            self._cards.addWidget(Button(f"{rest:,} more in the Inbox", self._open_inbox, kind="link"))
        self.setVisible(bool(own))
        if own and self._expects_diff:
            self._expects_diff = False
            self.diff_appeared.emit()

    def _cards_of(self, views: Sequence[ChangeView]) -> Iterator[ChangeCard]:
        for view in views:
            change = view.change
            texts = texts_of(change)
            if change.action == "edit" and change.kind == "section" and not change.group:
                texts = without_the_known(*texts)
            card = ChangeCard()
            card.show_change(change, view.where, view.context, texts)
            settle = ("Settle it in the Inbox", partial(self._open_inbox, change.id))
            discard = partial(self._navigator.discard, change.id)
            card.buttons.addWidget(Button(on_click=discard, icon="x", kind="quiet", tip="Discard this edit"))
            if view.conflict:
                card.body.addWidget(Strip(view.conflict.message, "danger", settle))
            if view.verdict.state == "rejected":
                card.body.addWidget(Strip("You rejected this in the Inbox, so it will not be made.", "neutral"))
            for notice in view.notices:
                links = [settle] if notice.blocks else []
                card.body.addWidget(Strip(notice.message, "danger" if notice.blocks else "warning", *links))
            yield card

    def _open_inbox(self, change_id: str = "") -> None:
        self._shell.go("inbox", Place(proposal=MY_EDITS, change=change_id))

    def _land(self, review: EditsReview) -> None:
        workspace = self._session.workspace
        self._is_committing = True
        self._session.write("Committing", lambda _: MyEdits(workspace).commit(review), self._landed, self._failed)

    def _landed(self, receipt: Receipt) -> None:
        self._is_committing = False
        if receipt.commit:
            report_commit(self._shell, f"Committed {counted(receipt.approved, 'change')}.", receipt)

    def _failed(self, error: StudioError) -> None:
        self._is_committing = False
        self._shell.banner.error(error, ("Review in the Inbox", self._open_inbox))
