"""Asks for a name and email the first time that any write needs them, and then carries on with that write."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit

from studio.ui.shell import Shell
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.layout import form


class IdentityDialog(Dialog):
    def __init__(self, shell: Shell, carry_on: Callable[[], object], give_up: Callable[[], object]) -> None:
        text = "The history records who approved each change. You are asked only once on this computer."
        super().__init__(shell, "Who is reviewing?", text, width=460)
        self._session = shell.session
        self._name, self._email = QLineEdit(), QLineEdit()
        self.body.addLayout(form(("Your name", self._name), ("Your email", self._email)))
        self.add_button("Continue", self._save)
        self.accepted.connect(carry_on)
        self.rejected.connect(give_up)
        self._name.setFocus()

    def _save(self) -> None:
        workspace, name, email = self._session.workspace, self._name.text(), self._email.text()
        self._session.write(
            "Saving your name",
            lambda _: workspace.repository.set_identity(name, email),
            lambda _: self.accept(),
            self.show_error,
            owner=self,
            refresh=False,
        )
