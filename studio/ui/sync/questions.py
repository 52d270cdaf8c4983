"""The short questions that a sync may ask, among them those of git and ssh."""

from collections.abc import Callable
from concurrent.futures import Future

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QLineEdit, QWidget
from shiboken6 import isValid

from studio.sync.network import Protected, Refused
from studio.sync.outgoing import OutgoingCommit
from studio.sync.review_branches import CannotAccept
from studio.sync.sign_in import Question, SignInAnswer
from studio.ui.session import Session
from studio.ui.widgets.cards import Card
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import ScrollPage, form
from studio.ui.widgets.row_list import Row, RowList
from studio.wording import counted

EXAMPLE_ADDRESS = "https://example.com/team/knowledge.git"
_LINES_WITHOUT_SCROLLING = 14
_TOKEN_HINT = "Many servers want an access token here rather than your password. The studio writes neither to disk."
_NEW_SERVER = "Continue only if you trust this server. Whoever runs it can confirm the fingerprint."


def _closing(dialog: Dialog, then: Callable[[], object]) -> Callable[[], None]:
    def close_and_go_on() -> None:
        dialog.accept()
        then()

    return close_and_go_on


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
    dialog.add_button("Only get the team's changes", _closing(dialog, receive), kind="default")
    dialog.add_button("Send everything", _closing(dialog, send), kind="default", icon="upload")
    dialog.open()


def offer_review_branch(parent: QWidget, refusal: Protected, send: Callable[[], object]) -> None:
    text = (
        f"Your team's server does not take changes straight into “{refusal.branch}”. Yours can go to a separate "
        "version, a review branch, where the owner accepts them. You have the team's changes already."
    )
    dialog = Dialog(parent, "Send for review instead?", text, close="Not now")
    dialog.body.addWidget(_what_was_said(refusal))
    dialog.add_button("Send for review", _closing(dialog, send))
    dialog.open()


def offer_pull_request(parent: QWidget, refusal: CannotAccept) -> None:
    text = (
        "Your team's server does not take this change from you directly either. Open a pull request on its web site "
        "and merge it there, then sync. Nothing has changed on this computer."
    )
    dialog = Dialog(parent, "Accept it on the server", text, width=560, close="Close")
    dialog.body.addWidget(_what_was_said(refusal))
    if refusal.page:
        dialog.add_button("Open a pull request", _closing(dialog, lambda: QDesktopServices.openUrl(QUrl(refusal.page))))
    dialog.open()


def show_refusal(parent: QWidget, refusal: Refused, again: Callable[[], object]) -> None:
    text = "Your changes are safe on this computer. Whoever runs the server can explain its reason."
    dialog = Dialog(parent, "The server refused your changes", text, width=640, close="Close")
    dialog.body.addWidget(_what_was_said(refusal))
    dialog.add_button("Copy", lambda: QGuiApplication.clipboard().setText(refusal.said), kind="default")
    dialog.add_button("Try again", _closing(dialog, again), kind="default")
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


class Asker:
    """For one piece of work. It is called on a worker, which waits until the person has answered."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session, self._parent = session, parent
        self._dialog: SignInDialog | None = None
        self._ended = False

    def __call__(self, question: Question) -> SignInAnswer | None:
        reply: Future[SignInAnswer | None] = Future()
        self._session.call_soon(lambda: self._open(question, reply))
        return reply.result()

    def end(self) -> None:
        self._ended = True
        if self._dialog is not None and isValid(self._dialog):
            self._dialog.reject()

    def _open(self, question: Question, reply: Future[SignInAnswer | None]) -> None:
        if self._ended or not isValid(self._parent):
            reply.set_result(None)
            return
        self._dialog = SignInDialog(self._parent, question, reply)
        self._dialog.open()


def _caption_for(prompt: str) -> str:
    return next((word for word in ("Passphrase", "Password") if word.lower() in prompt.lower()), "Answer")


class SignInDialog(Dialog):
    def __init__(self, parent: QWidget, question: Question, reply: Future[SignInAnswer | None]) -> None:
        title, text = {
            "login": ("Sign in", f"{question.text} asks who you are."),
            "secret": ("Sign in", question.text),
            "confirm": ("Trust this server?", _NEW_SERVER),
        }[question.kind]
        super().__init__(parent, title, text, width=560 if question.kind == "confirm" else 480)
        self._question, self._reply = question, reply
        self._user = QLineEdit(question.user, readOnly=bool(question.user))
        self._secret = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        if question.kind == "confirm":
            said = "\n".join(line for line in question.text.splitlines() if "(yes/no" not in line) or question.text
            self.body.addWidget(Card(Label(said, "small", wrap=True)))
            # It appears unbidden, so an Enter meant for something else must not answer it.
            self.add_button("Trust and continue", self._submit, kind="default")
        else:
            fields = [("User name", self._user), ("Password or token", self._secret)]
            fields = fields if question.kind == "login" else [(_caption_for(question.text), self._secret)]
            self.body.addLayout(form(*fields))
            self.ask_in_turn(*(field for _, field in fields))
            fields[-1 if question.user else 0][1].setFocus()
            self.add_button("Sign in", self._submit)
        if question.kind == "login":
            self.body.addWidget(Label(_TOKEN_HINT, "small", "muted", wrap=True))

    def _submit(self) -> None:
        if self._question.kind == "login" and not self._user.text().strip():
            self.show_error("Enter your user name.")
            return
        self._reply.set_result(SignInAnswer(self._secret.text().strip("\r\n"), self._user.text().strip()))
        self.accept()

    def done(self, result: int) -> None:
        if not self._reply.done():
            self._reply.set_result(None)
        super().done(result)
