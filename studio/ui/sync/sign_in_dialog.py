"""Puts the questions of git and ssh to the person, while the worker that ran them waits."""

from concurrent.futures import Future

from PySide6.QtWidgets import QLineEdit, QWidget
from shiboken6 import isValid

from studio.sync.sign_in import Question, SignInAnswer
from studio.ui.session import Session
from studio.ui.widgets.cards import Card
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import form

_TOKEN_HINT = "Many servers want an access token here rather than your password. The studio writes neither to disk."
_NEW_SERVER = "Continue only if you trust this server. Whoever runs it can confirm the fingerprint."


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
