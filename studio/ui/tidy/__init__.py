"""Tidying one agent's knowledge with a model."""

from studio.ui.command_registry import Command
from studio.ui.shell import Shell


def install(shell: Shell) -> None:
    shell.add_command(Command("tidy", "Tidy an Agent…", lambda: show_tidy(shell), "Teach", "", "brush-cleaning", 40))


def show_tidy(shell: Shell, agent_id: str = "") -> None:
    from studio.ui.tidy.dialog import TidyDialog

    everyone = shell.session.snapshot.agents
    agents = [agent for agent in everyone if any(info.access != "people" for info in agent.documents)]
    if untaught := [agent for agent in everyone if agent.id == agent_id and agent not in agents]:
        shell.banner.info(f"{untaught[0].name} has not learned anything yet, so there is nothing to tidy.")
    elif agents:
        TidyDialog(shell, agents, agent_id or shell.session.browsed_agent).open()
    else:
        shell.banner.info("No agent here has learned anything yet, so there is nothing to tidy.")
