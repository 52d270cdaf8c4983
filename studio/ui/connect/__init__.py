"""Connecting the person's coding tools: the card that lists them, and the dialog that shows each edit first."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from studio.ui.command_registry import Command

if TYPE_CHECKING:
    from studio.ui.shell import Shell


def install(shell: Shell) -> None:
    shell.add_command(Command("connect", "Connect…", partial(show_tools, shell), "Teach", icon="link", order=30))


def show_tools(shell: Shell) -> None:
    from studio.ui.connect.tools_card import ToolsCard
    from studio.ui.widgets.dialog import Dialog
    from studio.ui.widgets.layout import STRETCH, column

    text = "A connected tool is given the approved lessons that fit each task, and can propose new ones to the Inbox."
    dialog = Dialog(shell, "Connect your coding tools", text, width=560, close="Close")
    dialog.body.addLayout(column(ToolsCard(shell, every_tool=True, leaving=dialog.accept), STRETCH))
    dialog.open()
