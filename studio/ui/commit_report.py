"""Reports a commit, with Undo and whatever the features offer as a next step."""

from collections.abc import Callable
from functools import partial

from studio.review import Inbox, Receipt
from studio.ui.extension_points import Committed
from studio.ui.shell import Shell
from studio.wording import listed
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

    made = [Committed(str(each.commit), each.proposals, each.branch) for each in (*receipt.earlier, receipt)]
    offers = [hook(committed) for committed in made for hook in shell.extensions.after_commit]
    if branches := [committed.branch for committed in made if committed.branch]:
        news += f" Your decisions about {listed(branches)} are saved on {'it' if len(branches) == 1 else 'them'}."
    can_undo = receipt.commit and not receipt.branch and any(not path.startswith(".studio/") for path in receipt.paths)
    if receipt.warnings:
        shell.banner.warning(" ".join([news, *receipt.warnings]))
    else:
        shell.banner.success(news, *filter(None, offers), undo=undo if can_undo else None)
