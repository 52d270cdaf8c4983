"""The jobs in which a model goes through one agent's lessons: tidying them, and checking them against the code."""

from PySide6.QtCore import QObject, Signal

from studio.knowledge.layouts.base import Agent
from studio.ui.command_registry import Command
from studio.ui.shell import Shell


class ModelChecks(QObject):
    finished = Signal()
    """There are new verdicts, though no file has changed."""


def checks_of(shell: Shell) -> ModelChecks:
    return shell.findChild(ModelChecks) or ModelChecks(shell)


def install(shell: Shell) -> None:
    shell.add_command(Command("tidy", "Tidy an Agent…", lambda: show_tidy(shell), "Teach", "", "brush-cleaning", 40))
    shell.add_command(Command("verify", "Check with a Model…", lambda: show_check(shell), "Teach", "", "sparkles", 41))


def show_tidy(shell: Shell, agent_id: str = "") -> None:
    from studio.ui.tidy.tidy_dialog import TidyDialog

    if agents := _taught(shell, agent_id, "tidy"):
        TidyDialog(shell, agents, agent_id or shell.session.browsed_agent).open()


def show_check(shell: Shell, agent_id: str = "") -> None:
    from studio.ui.tidy.check_dialog import CheckDialog

    if agents := _taught(shell, agent_id, "check"):
        CheckDialog(shell, agents, agent_id or shell.session.browsed_agent).open()


def _taught(shell: Shell, agent_id: str, verb: str) -> list[Agent]:
    """The agents to choose from. If there is nothing to do, it says why and gives none."""
    everyone = shell.session.snapshot.agents
    agents = [agent for agent in everyone if any(info.access != "people" for info in agent.documents)]
    if untaught := [agent for agent in everyone if agent.id == agent_id and agent not in agents]:
        shell.banner.info(f"{untaught[0].name} has not learned anything yet, so there is nothing to {verb}.")
        return []
    if not agents:
        shell.banner.info(f"No agent here has learned anything yet, so there is nothing to {verb}.")
    return agents
