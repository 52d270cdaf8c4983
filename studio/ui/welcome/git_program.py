"""Lets a person say where git is, for when it is not on the path."""

from collections.abc import Callable

from PySide6.QtWidgets import QFileDialog

from studio.jobs import Control
from studio.settings import Settings
from studio.ui.shell import Shell


def choose_git(shell: Shell, then: Callable[[str], object]) -> None:
    def use(path: str) -> None:
        def check_and_save(_: Control) -> str:
            from studio.repository.git import check_git

            return Settings.update(git_path=check_git(path)).git_path

        shell.session.write("Checking git", check_and_save, then, refresh=False)

    dialog = QFileDialog(shell, "Where is the git program?")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.fileSelected.connect(use)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
