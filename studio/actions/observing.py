"""Holding an agent's entries against its real prompt, which a command in the person's own settings prints."""

import os
import subprocess
from collections.abc import Iterable
from typing import ClassVar

from pydantic import Field

from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.layouts.base import Agent
from studio.knowledge.real_prompt import RealPrompt
from studio.repository.processes import command_words, run_to_end
from studio.settings import Section
from studio.workspace import Workspace
from studio.workspace.real_prompts import save_real_prompt
from studio.workspace.stored import now

_SECONDS = 60


class PromptCommands(Section):
    section: ClassVar[str] = "prompt_commands"

    by_workspace: dict[str, dict[str, str]] = Field(default_factory=dict)  # By folder, then by agent id.


def prompt_commands(workspace: Workspace) -> dict[str, str]:
    return PromptCommands.load().by_workspace.get(str(workspace.folder), {})


def observe(workspace: Workspace, agent: Agent, command: str = "", control: Control | None = None) -> RealPrompt:
    """Runs the agent's command. A new one is remembered once it has worked."""
    known = prompt_commands(workspace).get(agent.id, "")
    if not (command := command.strip() or known):
        raise StudioError(f"Give a command that prints the prompt of {agent.name}.")
    local, entries = workspace.local, list(workspace.snapshot().entries(agent))
    prompt = RealPrompt.compared(_output(workspace, command, control or Control()), now().isoformat(), entries)
    if (states := [state for each in prompt.lists.values() for state in each.values()]) and "given" not in states:
        raise StudioError(f"What the command printed has nothing of {agent.name} in it, so it is not that prompt.")
    if command != known:
        _remember(workspace, agent, command)
    save_real_prompt(local, agent.id, prompt)
    return prompt


def observe_again(workspace: Workspace, agents: Iterable[Agent]) -> bool:
    """Runs the command of each that has one, and says if there was any. A failure is only a warning."""
    commands = prompt_commands(workspace)
    chosen = [agent for agent in agents if agent.id in commands]
    for agent in chosen:
        try:
            observe(workspace, agent)
        except StudioError as error:
            workspace.warn(f"The real prompt of {agent.name} was not checked again. {error.message}")
    return bool(chosen)


def stop_observing(workspace: Workspace, agent: Agent) -> None:
    _remember(workspace, agent, "")
    save_real_prompt(workspace.local, agent.id, None)


def _remember(workspace: Workspace, agent: Agent, command: str) -> None:
    def changed(settings: PromptCommands) -> dict[str, object]:
        folder = str(workspace.folder)
        commands = settings.by_workspace.get(folder, {}) | {agent.id: command}
        return {"by_workspace": settings.by_workspace | {folder: {key: c for key, c in commands.items() if c}}}

    PromptCommands.modify(changed)


def _output(workspace: Workspace, command: str, control: Control) -> str:
    program, *arguments = command_words(command)
    words = [os.path.expanduser(program), *arguments]
    try:
        status, text, complaint = run_to_end(words, workspace.folder, "", _SECONDS, control, {"PYTHONUTF8": "1"})
    except subprocess.TimeoutExpired:
        raise StudioError(f"The command did not finish within {_SECONDS} seconds.") from None
    except OSError as error:
        raise StudioError(f"The command could not start: {error.strerror} ({program}).") from None
    if status:
        last = complaint.strip().rpartition("\n")[2][:200]
        raise StudioError(f"The command failed with exit status {status}. {last}".strip(), complaint)
    if not text:
        raise StudioError("The command printed nothing.")
    return text
