"""Asks for the command that prints an agent's real prompt."""

from PySide6.QtWidgets import QLineEdit

from studio.actions.observing import observe, prompt_commands, stop_observing
from studio.jobs import Control
from studio.knowledge.layouts.base import Agent
from studio.ui.health.monitor import monitor_of
from studio.ui.shell import Shell
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.layout import form

_ABOUT = (
    "Give a command that prints the prompt which your code builds for {}. It runs in this workspace's folder, now and "
    "with each “knowledge-studio check”. It is kept in your own settings, and is never taken from a workspace."
)


class PromptCommandDialog(Dialog):
    def __init__(self, shell: Shell, agent: Agent) -> None:
        super().__init__(shell, "Check against the real prompt", _ABOUT.format(agent.name), width=560)
        self._session, self._agent, self._health = shell.session, agent, monitor_of(shell)
        self._command = QLineEdit(placeholderText="python3 print_prompt.py")
        self.body.addLayout(form(("Command", self._command)))
        self._forget = self.add_button("Forget it", self._stop, kind="default")
        self._forget.hide()
        self.add_button("Run", self._run)
        workspace = self._session.workspace
        self._session.read("prompt.command", lambda _: prompt_commands(workspace), self._fill, owner=self)

    def _fill(self, commands: dict[str, str]) -> None:
        if known := commands.get(self._agent.id):
            self._command.setText(known)
            self._forget.show()

    def _run(self) -> None:
        workspace, agent, command = self._session.workspace, self._agent, self._command.text()

        def run(control: Control) -> None:
            observe(workspace, agent, command, control)

        self.hold()
        self._session.read("prompt.run", run, self._done, self.show_error, owner=self, title="Printing the prompt")

    def _stop(self) -> None:
        workspace, agent = self._session.workspace, self._agent
        self._session.write("Saving settings", lambda _: stop_observing(workspace, agent), self._done, self.show_error)

    def _done(self, _: None) -> None:
        self._session.refresh()
        self._health.check_now()
        self.accept()
