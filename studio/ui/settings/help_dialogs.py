"""The Help menu's two dialogs."""

from itertools import groupby

from PySide6.QtCore import qVersion

from studio import __version__
from studio.ui.shell import NAME, Shell
from studio.ui.widgets.buttons import key_name
from studio.ui.widgets.dialog import Dialog
from studio.ui.widgets.labels import Chip, Label
from studio.ui.widgets.layout import STRETCH, ScrollPage, row


def show_shortcuts(shell: Shell) -> None:
    dialog = Dialog(shell, "Keyboard shortcuts", width=460, height=640, close="Close")
    page = ScrollPage(spacing=6, margins=(0, 0, 12, 0))
    commands = sorted(
        (command for command in shell.commands.everything() if command.shortcut),
        key=lambda command: (command.screen != shell.current, command.screen, command.menu, command.order),
    )
    for screen, group in groupby(commands, lambda command: command.screen):
        page.body.addSpacing(6)
        page.body.addWidget(Label(f"In {shell.title_of(screen)}" if screen else "Everywhere", "caption", "muted"))
        for command in group:
            page.body.addLayout(row(Label(command.text), STRETCH, Chip(key_name(command.shortcut))))
    dialog.body.addWidget(page)
    dialog.open()


def show_about(shell: Shell) -> None:
    purpose = "Review, edit and grow what AI agents have learned, in the files where they keep it."
    dialog = Dialog(shell, f"{NAME} {__version__}", purpose, width=440, close="Close")
    parts = f"Made with Qt {qVersion()} and PySide (LGPL 3), Lucide icons (ISC) and the Inter typeface (OFL 1.1)."
    dialog.body.addWidget(Label(parts, "small", "muted", wrap=True))
    dialog.open()
