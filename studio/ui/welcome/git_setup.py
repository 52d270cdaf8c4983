"""What git may need from a person: where the program is, and a name and email for the first write."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit

from studio.jobs import Control
from studio.repository.git import check_git
from studio.settings import Settings
from studio.ui.saving_dialog import SavingDialog
from studio.ui.shell import Shell
from studio.ui.widgets.file_chooser import choose_path
from studio.ui.widgets.layout import form


def choose_git(shell: Shell, then: Callable[[str], object]) -> None:
    def use(path: str) -> None:
        def check_and_save(_: Control) -> str:
            return Settings.update(git_path=check_git(path)).git_path

        shell.session.write("Checking git", check_and_save, then, refresh=False)

    choose_path(shell, "file", "Where is the git program?", use)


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
