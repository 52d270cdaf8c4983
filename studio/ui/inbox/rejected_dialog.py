"""Everything that was rejected or discarded, newest first, with a way to bring each back."""

from PySide6.QtWidgets import QLineEdit, QWidget

from studio.jobs import Control
from studio.review.preview import where_of
from studio.ui.inbox.state import InboxState
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.card_column import CardColumn
from studio.ui.widgets.cards import EmptyState
from studio.ui.widgets.change_card import DecidedCard
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.layout import row
from studio.ui.widgets.raw_text import raw_text_button
from studio.ui.wording import day_in_words, texts_of
from studio.workspace.records import Proposal, Rejection

_Found = tuple[Rejection, tuple[str, ...]]


class _RejectedCard(DecidedCard):
    rejection: Rejection

    def __init__(self, dialog: "RejectedDialog") -> None:
        super().__init__()
        self.buttons.addWidget(Button("Bring back", lambda: dialog.bring_back(self.rejection), icon="archive-restore"))

    def show_rejection(self, rejection: Rejection, where: tuple[str, ...]) -> None:
        self.rejection, change, day = rejection, rejection.change, rejection.decided.astimezone()
        self.show_change(change, where)
        verb = "Discarded" if rejection.proposal.kind.in_files else "Rejected"
        verb = "Overwritten" if rejection.overwritten else verb
        who = f" by {rejection.reviewer}" if rejection.reviewer else ""
        why = f": {rejection.reason}" if rejection.reason else "."
        self.story.show_notice(f"{verb}{who} on {day_in_words(day)}{why}", "neutral", icon="x")


class RejectedDialog(Dialog):
    def __init__(self, shell: Shell, state: InboxState) -> None:
        text = "Nothing here is lost. Bringing a change back puts it in the Inbox again."
        super().__init__(shell, "Rejected and discarded", text, width=900, height=660, close="Close")
        self._shell, self._state = shell, state
        self._all: list[_Found] = []
        self._shown: list[_Found] = []
        self._search = QLineEdit(placeholderText="Find by any word")
        self._search.setAccessibleName("Find rejected text")
        self._search.textChanged.connect(self._show)
        self._cards = CardColumn(
            lambda: _RejectedCard(self), self._fill, QWidget(), QWidget(), later=shell.session.later, side=0
        )
        self._empty = EmptyState("archive-restore", "Nothing to show", "What you reject or discard is kept here.")
        self.body.addLayout(row(self._search, raw_text_button(), grow=self._search))
        for widget in (self._cards, self._empty):
            self.body.addWidget(widget, 1)
        self._empty.hide()
        snapshot = shell.session.snapshot

        def load(_: Control) -> list[_Found]:
            kept = [*state.inbox.rejections(snapshot), *state.inbox.overwritten(snapshot)]
            kept.sort(key=lambda found: found.decided, reverse=True)
            return [(found, where_of(snapshot, found.change)) for found in kept]

        shell.session.read("inbox.rejected", load, self._loaded, self.show_error)

    def _loaded(self, found: list[_Found]) -> None:
        self._all = found
        self._show()

    def _show(self) -> None:
        wanted = self._search.text().casefold()
        self._shown = [
            (rejection, where)
            for rejection, where in self._all
            if any(wanted in text.casefold() for text in (*texts_of(rejection.change), rejection.reason, *where))
        ]
        self._cards.setVisible(bool(self._shown))
        self._empty.setVisible(not self._shown)
        self._cards.set_count(len(self._shown))

    def _fill(self, card: _RejectedCard, index: int) -> None:
        card.show_rejection(*self._shown[index])

    def bring_back(self, rejection: Rejection) -> None:
        state = self._state
        state.session.write("Bringing back", lambda _: state.inbox.bring_back(rejection), self._review, self.show_error)

    def _review(self, proposal: Proposal) -> None:
        self.accept()
        self._shell.go("inbox", Place(proposal=proposal.id))
