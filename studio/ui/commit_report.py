"""Reports a commit, with Undo and whatever the features offer as a next step."""

from studio.review import Inbox, Receipt
from studio.ui.extension_points import Committed
from studio.ui.shell import Shell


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
