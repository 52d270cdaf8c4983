"""Reviewing what is committed already: other branches, and lessons that went round the Inbox."""

from typing import TYPE_CHECKING

from studio.ui.command_registry import Command
from studio.ui.extension_points import ProposalAction, ShownProposal
from studio.ui.shell import Shell

if TYPE_CHECKING:
    from studio.learning.task_diff import TaskDiff


def install(shell: Shell) -> None:
    session = shell.session

    def choose_branch() -> None:
        from studio.ui.committed.dialogs import BranchesDialog

        BranchesDialog(shell).open()

    def catch_up() -> None:
        from studio.ui.committed.dialogs import CatchUpDialog

        CatchUpDialog(shell).open()

    def show_code(shown: ShownProposal) -> None:
        from studio.learning.task_diff import task_diff
        from studio.ui.teach.code_diff import CodeDiffDialog

        workspace, snapshot, span = session.workspace, session.snapshot, shown.proposal.attachments["range"]

        def show(diff: "TaskDiff") -> None:
            if patches := {file.path: file.patch for file in diff.files}:
                CodeDiffDialog(shell, session, patches, "The code that changed").open()
            else:
                shell.banner.info("These commits change no code that can be shown.")

        session.read(
            "committed.code",
            lambda control: task_diff(workspace, snapshot, span, control),
            show,
            title="Reading the code",
        )

    def stop(shown: ShownProposal) -> None:
        from studio.actions.committed import stop_review

        workspace, review_id = session.workspace, shown.proposal.id
        session.write("Putting the review aside", lambda _: stop_review(workspace, review_id))

    shell.add_command(
        Command("review.branch", "Review a Branch…", choose_branch, "Review", icon="git-branch", order=70)
    )
    shell.add_command(Command("review.catch_up", "Changed Without Review…", catch_up, "Review", icon="eye", order=71))
    shell.extensions.proposal_actions.extend(
        [
            ProposalAction(
                "Show the code", show_code, "file-diff", lambda p: p.kind.committed and "range" in p.attachments
            ),
            ProposalAction("Review later", stop, "clock", lambda p: p.kind.committed),
        ]
    )
