"""Lets a person say where git is, for when it is not on the path."""

from collections.abc import Callable

from studio.jobs import Control
from studio.settings import Settings
from studio.ui.shell import Shell
from studio.ui.widgets.file_chooser import choose_path


def choose_git(shell: Shell, then: Callable[[str], object]) -> None:
    def use(path: str) -> None:
        def check_and_save(_: Control) -> str:
            from studio.repository.git import check_git

            return Settings.update(git_path=check_git(path)).git_path

        shell.session.write("Checking git", check_and_save, then, refresh=False)

    choose_path(shell, "file", "Where is the git program?", use)
