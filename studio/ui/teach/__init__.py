"""Teaching an agent: the Teach dialog, sending a change back, and the code diff behind a reflection."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from studio.learning import KEPT_TRIGGERS
from studio.ui.command_registry import Command
from studio.ui.extension_points import ChangeAction, ProposalAction, ShownProposal
from studio.ui.widgets.buttons import Button
from studio.wording import counted

if TYPE_CHECKING:
    from studio.jobs import Control
    from studio.knowledge.change import Change
    from studio.ui.shell import Shell
    from studio.workspace.records import Proposal

_WAYS_IN = (
    ("teach", "Give Feedback…", "Feedback", "message-square", "Ctrl+T"),
    ("teach.benchmarks", "Learn from Benchmarks…", "Benchmarks", "chart-line", ""),
    ("teach.conversation", "Learn from a Conversation…", "Conversation", "file-text", ""),
    ("teach.recent", "Learn from Your Tools…", "Your tools", "terminal", ""),
    ("teach.reflect", "Reflect on a Task…", "Reflection", "lightbulb", ""),
)


def install(shell: Shell) -> None:
    for order, (name, text, tab, icon, shortcut) in enumerate(_WAYS_IN):
        shell.add_command(Command(name, text, partial(show_teach, shell, tab=tab), "Teach", shortcut, icon, 10 + order))
    shell.add_to_top_bar(Button("Teach…", partial(show_teach, shell), icon="sparkles"), "right", 10)
    shell.extensions.change_actions.append(
        ChangeAction("Send back to the model…", partial(_send_back, shell), _can_be_sent_back)
    )
    shell.extensions.proposal_actions.append(
        ProposalAction(
            "Show the code diff",
            partial(_show_code, shell),
            "file-diff",
            lambda proposal: proposal.origin == "reflection" and bool(proposal.attachments),
        )
    )
    shell.session.opened.connect(partial(_mention_unfinished, shell))


def show_teach(shell: Shell, agent_id: str = "", tab: str = "Feedback") -> None:
    from studio.ui.teach.dialog import TeachDialog
    from studio.ui.teach.dialog_data import TeachData, read_teach_data

    workspace, snapshot = shell.session.workspace, shell.session.snapshot
    browsed = shell.session.browsed_agent

    def show(teach_data: TeachData) -> None:
        TeachDialog(shell, teach_data, tab).open()

    if snapshot.agents:
        shell.session.read("teach", partial(read_teach_data, workspace, snapshot, agent_id, browsed), show)
    else:
        shell.banner.info("This workspace has no agent to teach yet.", ("Add a starter", partial(shell.go, "starter")))


def _can_be_sent_back(proposal: Proposal, change: Change) -> bool:
    on_an_entry = change.action in ("add", "edit", "remove") and change.kind not in ("gap", "spacing")
    return on_an_entry and proposal.rights != "person"


def _send_back(shell: Shell, proposal: Proposal, change: Change) -> None:
    from studio.ui.teach.dialog_data import model_name
    from studio.ui.teach.send_back_dialog import SendBackDialog

    def show(model: str) -> None:
        if model:
            SendBackDialog(shell, proposal, change, model).open()
        else:
            shell.banner.info("Revising a change needs a model.", ("Open Settings", lambda: shell.go("settings")))

    shell.session.read("teach", lambda _: model_name(), show)


def _show_code(shell: Shell, shown: ShownProposal) -> None:
    from studio.ui.teach.code_diff import CodeDiffDialog

    CodeDiffDialog(shell, shell.session, shown.proposal.attachments).open()


def _mention_unfinished(shell: Shell) -> None:
    workspace = shell.session.workspace

    def count(_: Control) -> int:
        return len(list((workspace.private / KEPT_TRIGGERS).glob("*.json"))) if workspace.is_repository else 0

    def mention(number: int) -> None:
        if number:
            text = f"{counted(number, 'learning job')} did not finish. What you gave is kept."
            shell.banner.info(text, ("Show", partial(show_teach, shell, tab="Unfinished")))

    shell.session.read("teach.unfinished", count, mention)
