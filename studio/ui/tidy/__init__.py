"""Tidying one agent's knowledge with a model."""

from studio.ui.catalogue import Action
from studio.ui.shell import Shell


def install(shell: Shell) -> None:
    shell.add_action(Action("tidy", "Tidy an Agent…", lambda: show_tidy(shell), "Teach", "", "brush-cleaning", 40))


def show_tidy(shell: Shell, agent_id: str = "") -> None:
    from studio.ui.tidy.dialog import TidyDialog

    if agents := [
        agent for agent in shell.session.snapshot.agents if any(i.access != "people" for i in agent.documents)
    ]:
        TidyDialog(shell, agents, agent_id).open()
    else:
        shell.banner.info("No agent here has learned anything yet, so there is nothing to tidy.")
