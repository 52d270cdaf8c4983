"""A dialog whose main button writes something."""

from collections.abc import Callable
from typing import TypeVar

from studio.ui.shell import Shell
from studio.ui.widgets.dialog import Dialog

T = TypeVar("T")


class SavingDialog(Dialog):
    """Stays open until its write has succeeded, so that a failure loses nothing that was typed."""

    def __init__(self, shell: Shell, title: str, text: str, verb: str, *, width: int = 520, height: int = 0) -> None:
        super().__init__(shell, title, text, width=width, height=height)
        self.shell, self.workspace = shell, shell.session.workspace
        self.button = self.add_button(verb, self.submit)

    def submit(self) -> None:
        raise NotImplementedError

    def save(self, work: Callable[[], T], then: Callable[[T], object] = lambda _: None) -> None:
        def saved(result: T) -> None:
            self.accept()
            then(result)

        self.hold()
        self.shell.session.write(self.windowTitle(), lambda _: work(), saved, self.show_error, owner=self)
