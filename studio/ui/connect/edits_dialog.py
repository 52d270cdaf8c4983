"""Shows each edit to a tool's settings, and makes them once the person agrees."""

from pathlib import Path
from textwrap import dedent

from studio.actions.connecting import connect
from studio.connections.planning import plan_edits
from studio.connections.tools import ToolSetup
from studio.errors import StudioError
from studio.jobs import Control
from studio.ui.saving_dialog import SavingDialog
from studio.ui.shell import Shell
from studio.ui.widgets.cards import Card, Hairline, Strip
from studio.ui.widgets.diff_view import DiffView
from studio.ui.widgets.labels import Chip, ElidedLabel
from studio.ui.widgets.layout import ScrollPage, row
from studio.wording import counted

_CONNECTING = "This adds to {} of your own. The rest of your settings, and your team's files, stay as they are."
_DISCONNECTING = "This takes out of {} only what Connect added for this workspace. Your lessons stay."
_WHOLE_HEIGHT = 16_000
_Shown = tuple[Path, str, str, str]
"""A file, what becomes of it, and the lines that go and come."""


def show_edits(shell: Shell, tool: ToolSetup, *, remove: bool = False) -> None:
    workspace = shell.session.workspace

    def plan(_: Control) -> list[_Shown]:
        shown = []
        for edit in plan_edits(workspace, tool, remove=remove):
            fate = "Removed" if edit.data is None else "Edited" if edit.path.exists() else "New file"
            gone, added = (dedent("\n".join(lines)) for lines in edit.changed_lines())
            shown.append((edit.path, fate, gone, added))
        return shown

    def show(planned: list[_Shown] | StudioError) -> None:
        SettingsEditsDialog(shell, tool, remove, planned).open()

    shell.session.read("connect", plan, show, show)


class SettingsEditsDialog(SavingDialog):
    def __init__(self, shell: Shell, tool: ToolSetup, remove: bool, planned: list[_Shown] | StudioError) -> None:
        verb, edits = "Disconnect" if remove else "Connect", [] if isinstance(planned, StudioError) else planned
        text = (_DISCONNECTING if remove else _CONNECTING).format(counted(len(edits), "file")) if edits else ""
        super().__init__(shell, f"{verb} {tool.label}", text, verb, width=660, height=600 if edits else 0)
        self._tool, self._remove = tool, remove
        if not edits:
            self.button.hide()
            self.button.setEnabled(False)
            self.close_button.setText("Close")
            self.show_error(planned if isinstance(planned, StudioError) else "There is nothing left to change.")
            return
        self.body.addWidget(ScrollPage(*(_card(*each) for each in edits), margins=0, spacing=10), 1)
        if not remove:
            self.body.addWidget(Strip(tool.next_step, "neutral"))

    def submit(self) -> None:
        tool = self._tool
        done = f"{tool.label} is disconnected." if self._remove else f"{tool.label} is connected. {tool.next_step}"
        self.save(lambda: connect(self.workspace, tool, remove=self._remove), lambda _: self.shell.banner.success(done))


def _card(path: Path, fate: str, gone: str, added: str) -> Card:
    at_home = path.is_relative_to(Path.home())
    name = ElidedLabel(str("~" / path.relative_to(Path.home()) if at_home else path), "button")
    view = DiffView(gone, added, code=True, max_height=_WHOLE_HEIGHT)
    view.setAccessibleName(f"Edit to {path.name}")
    return Card(row(name, Chip(fate), margins=(13, 8, 13, 8), grow=name), Hairline(), view, margins=0, spacing=0)
