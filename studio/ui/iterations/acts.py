"""Runs an act that is one commit, and offers to undo it."""

from collections.abc import Callable
from functools import partial

from studio.review import Receipt
from studio.ui.commit_report import report_commit
from studio.ui.shell import Shell
from studio.workspace import Workspace


def commit(shell: Shell, title: str, act: Callable[[Workspace], Receipt], success: str) -> None:
    workspace = shell.session.workspace
    shell.session.write(title, lambda _: act(workspace), partial(report_commit, shell, success))
