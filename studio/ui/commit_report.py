"""Reports a commit, with Undo and whatever the features offer as a next step."""

from collections.abc import Callable
from functools import partial

from studio.review import Inbox, Receipt
from studio.ui.extension_points import Committed
from studio.ui.shell import Shell
from studio.workspace import Workspace


def commit_and_report(shell: Shell, title: str, act: Callable[[Workspace], Receipt], news: str) -> None:
    workspace = shell.session.workspace
    shell.session.write(title, lambda _: act(workspace), partial(report_commit, shell, news))


def report_commit(shell: Shell, news: str, receipt: Receipt) -> None:
    workspace, commit = shell.session.workspace, str(receipt.commit)

    def undone(_: Receipt) -> None:
        shell.banner.success("Undone. The history keeps both the change and its undoing.")

    def undo() -> None:
        shell.session.write("Undoing", lambda _: Inbox(workspace).undo(commit), undone)

    offers = [hook(Committed(commit, receipt.proposals)) for hook in shell.extensions.after_commit]
    if receipt.warnings:
        shell.banner.warning(" ".join([news, *receipt.warnings]))
    else:
        shell.banner.success(news, *filter(None, offers), undo=undo)
