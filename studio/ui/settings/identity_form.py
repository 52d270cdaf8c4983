"""The name and email under which decisions are recorded."""

from contextlib import suppress

from PySide6.QtWidgets import QLineEdit, QWidget

from studio.errors import StudioError
from studio.jobs import Control
from studio.repository import IdentityNeeded
from studio.ui.session import Session
from studio.ui.widgets.labels import Label
from studio.ui.widgets.layout import column, form

_ABOUT = "New decisions and comments are recorded under these. Earlier ones keep the name that they have."


class IdentityForm(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._saved = session, ("", "")
        self._name, self._email = QLineEdit(), QLineEdit()
        self._note = Label("Open a workspace to see these.", "small", "muted", wrap=True)
        self.setLayout(column(form(("Your name", self._name), ("Your email", self._email)), self._note))
        for field in (self._name, self._email):
            field.editingFinished.connect(self._save)
        self.setEnabled(False)
        if session.is_open:
            self._read()

    def _read(self) -> None:
        repository = self._session.workspace.repository

        def read(_: Control) -> tuple[str, str]:
            repository.read_config()
            with suppress(IdentityNeeded):
                return repository.identity()
            return "", ""

        self._session.read("identity", read, self._show, owner=self)

    def _show(self, identity: tuple[str, str]) -> None:
        self._saved = identity
        self._name.setText(identity[0])
        self._email.setText(identity[1])
        self._note.setText(_ABOUT)
        self.setEnabled(True)

    def _save(self) -> None:
        typed = self._name.text(), self._email.text()
        if typed == self._saved or not self._session.is_open:
            return
        repository = self._session.workspace.repository

        def saved(_: None) -> None:
            self._saved = typed
            self._note.setText(f"Saved. {_ABOUT}")

        def failed(error: StudioError) -> None:
            self._note.setText(f"Not saved. {error.message}")

        self._session.write("Saving your name", lambda _: repository.set_identity(*typed), saved, failed, owner=self)
