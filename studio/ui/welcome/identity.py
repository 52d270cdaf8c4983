"""Asks for a name and email the first time that any write needs them, and then carries on with that write."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit

from studio.ui.shell import Shell
from studio.ui.widgets.layout import form
from studio.ui.widgets.saving_dialog import SavingDialog


class IdentityDialog(SavingDialog):
    def __init__(self, shell: Shell, carry_on: Callable[[], object], give_up: Callable[[], object]) -> None:
        text = "The history records who approved each change. You are asked only once on this computer."
        super().__init__(shell, "Who is reviewing?", text, "Continue", width=460)
        self._name, self._email = QLineEdit(), QLineEdit()
        self.body.addLayout(form(("Your name", self._name), ("Your email", self._email)))
        self.ask_in_turn(self._name, self._email)
        self.accepted.connect(carry_on)
        self.rejected.connect(give_up)
        self._name.setFocus()

    def submit(self) -> None:
        self.save(partial(self.workspace.repository.set_identity, self._name.text(), self._email.text()))
