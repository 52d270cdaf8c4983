"""The prompt that an agent is given, today or around a proposal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from studio.ui.command_registry import Command
from studio.ui.extension_points import ProposalAction, ShownProposal
from studio.ui.shell import Shell

if TYPE_CHECKING:
    from studio.knowledge.layouts.base import Agent


def install(shell: Shell) -> None:
    def around(shown: ShownProposal) -> None:
        from studio.learning.trials.subjects import ProposalSubject
        from studio.ui.prompt.before_and_after import PromptAroundDialog

        PromptAroundDialog(shell, ProposalSubject(shown.proposal.id, shown.proposal.title, shown.standing)).open()

    shell.add_command(
        Command("prompt", "Agent's Prompt…", lambda: show_prompt(shell), "View", "Ctrl+Shift+P", "eye", 40)
    )
    shell.extensions.proposal_actions.append(
        ProposalAction("Prompt before and after (what the agent reads)", around, "eye")
    )


def show_prompt(shell: Shell, agent: Agent | None = None, path: str = "", tool: str = "") -> None:
    from studio.ui.prompt.dialog import PromptDialog

    if shell.session.snapshot.agents:
        PromptDialog(shell, agent, path, tool).open()
    else:
        shell.banner.info("This workspace has no agent yet, so there is no prompt to show.")
