"""The short questions that a sync may ask."""

from collections.abc import Callable

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLineEdit, QWidget

from studio.sync.network import Protected, Refused
from studio.sync.outgoing import OutgoingCommit
from studio.sync.review_branches import CannotAccept
from studio.ui.widgets.cards import Card
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import ScrollPage, form
from studio.ui.widgets.row_list import Row, RowList
from studio.wording import counted

EXAMPLE_ADDRESS = "https://example.com/team/knowledge.git"
_LINES_WITHOUT_SCROLLING = 14


def ask_about_commits(
    parent: QWidget, commits: list[OutgoingCommit], send: Callable[[], object], receive: Callable[[], object]
) -> None:
    text = (
        f"This folder also holds {counted(len(commits), 'saved change')} that you did not make in the studio. "
        "Yours cannot be sent without the rest."
    )
    dialog = Dialog(parent, "Send this other work too?", text, width=580, height=190 + 56 * min(len(commits), 5))
    listing = RowList("Other work")
    listing.set_rows([Row(c.id, c.subject, f"By {c.author} · commit {c.id[:7]}") for c in commits], choose_first=False)
    dialog.body.addWidget(Card(listing, margins=(0, 4, 0, 4)))
    # Neither answers Enter: what is sent cannot be called back.
    dialog.add_closing_button("Only get the team's changes", receive, kind="default")
    dialog.add_closing_button("Send everything", send, kind="default", icon="upload")
    dialog.open()


def offer_review_branch(parent: QWidget, refusal: Protected, send: Callable[[], object]) -> None:
    text = (
        f"Your team's server does not take changes straight into “{refusal.branch}”. Yours can go to a separate "
        "version, a review branch, where the owner accepts them. You have the team's changes already."
    )
    dialog = Dialog(parent, "Send for review instead?", text, close="Not now")
    dialog.body.addWidget(_what_was_said(refusal))
    dialog.add_closing_button("Send for review", send)
    dialog.open()


def offer_pull_request(parent: QWidget, refusal: CannotAccept) -> None:
    text = (
        "Your team's server does not take this change from you directly either. Open a pull request on its web site "
        "and merge it there, then sync. Nothing has changed on this computer."
    )
    dialog = Dialog(parent, "Accept it on the server", text, width=560, close="Close")
    dialog.body.addWidget(_what_was_said(refusal))
    if refusal.page:
        dialog.add_closing_button("Open a pull request", lambda: QDesktopServices.openUrl(QUrl(refusal.page)))
    dialog.open()


def show_refusal(parent: QWidget, refusal: Refused, again: Callable[[], object]) -> None:
    text = "Your changes are safe on this computer. Whoever runs the server can explain its reason."
    dialog = Dialog(parent, "The server refused your changes", text, width=640, close="Close")
    dialog.body.addWidget(_what_was_said(refusal))
    dialog.add_copy_button("Copy", lambda: refusal.said)
    dialog.add_closing_button("Try again", again, kind="default")
    dialog.open()


def _what_was_said(refusal: Refused | CannotAccept) -> QWidget:
    card = Card(Label("The server said", "small", "muted"), Label(refusal.said, wrap=True), spacing=2)
    if refusal.said.count("\n") + len(refusal.said) // 80 < _LINES_WITHOUT_SCROLLING:
        return card
    page = ScrollPage(card, margins=0)
    page.setMinimumHeight(300)
    return page


def ask_for_address(parent: QWidget, connect: Callable[[str], object]) -> None:
    text = (
        "This workspace is only on this computer. To share it, make an empty repository on your team's git server "
        "and paste its address here. Colleagues then use File › Open from URL."
    )
    dialog = Dialog(parent, "Connect to a team", text, width=560)
    address = QLineEdit(placeholderText=EXAMPLE_ADDRESS)
    dialog.body.addLayout(form(("Address", address)))

    def submit() -> None:
        if typed := address.text().strip():
            dialog.accept()
            connect(typed)
        else:
            dialog.show_error("Paste the address first.")

    dialog.add_button("Connect and sync", submit)
    address.setFocus()
    dialog.open()
