"""Runs an act that is one commit, and offers to undo it."""

from collections.abc import Callable

from studio.review import Inbox
from studio.review.writing import Receipt
from studio.ui.shell import Shell
from studio.workspace import Workspace


def commit(shell: Shell, title: str, act: Callable[[Workspace], Receipt], success: str) -> None:
    session, workspace = shell.session, shell.session.workspace

    def undo(made: str) -> None:
        session.write("Undoing", lambda _: Inbox(workspace).undo(made), lambda _: shell.banner.success("Undone."))

    def done(receipt: Receipt) -> None:
        shell.banner.success(success, undo=lambda: undo(str(receipt.commit)))

    session.write(title, lambda _: act(workspace), done)
