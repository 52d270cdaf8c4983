"""The Settings screen, and the menu items that are about the program itself."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from studio.ui.command_registry import Command
from studio.ui.screen import Page, Screen
from studio.ui.shell import Shell
from studio.ui.sidebar import AT_THE_FOOT


def install(shell: Shell) -> None:
    def build() -> Page:
        from studio.ui.settings.page import SettingsPage

        return SettingsPage(shell)

    def build_manual() -> Page:
        from studio.ui.settings.manual_page import ManualPage

        return ManualPage(shell)

    def show_shortcuts() -> None:
        from studio.ui.settings.help_dialogs import show_shortcuts

        show_shortcuts(shell)

    def show_about() -> None:
        from studio.ui.settings.help_dialogs import show_about

        show_about(shell)

    def show_log() -> None:
        from studio.error_log import write_log

        def open_log(file: Path) -> None:
            if not QDesktopServices.openUrl(QUrl.fromLocalFile(file)):
                shell.banner.info(f"The log is at {file}.")

        shell.session.read("log", lambda _: write_log(), open_log)

    shell.add_screen(Screen("settings", "Settings", build, "settings", AT_THE_FOOT, needs_workspace=False))
    shell.add_screen(Screen("manual", "Manual", build_manual, needs_workspace=False))
    for name, text, run, menu, key, icon, order in (
        ("settings", "Settings", lambda: shell.go("settings"), "File", "Ctrl+,", "settings", 80),
        ("quit", "Quit", shell.close, "File", "Ctrl+Q", "", 90),
        ("manual", "Manual", lambda: shell.go("manual"), "Help", "", "book-open", 5),
        ("shortcuts", "Keyboard Shortcuts", show_shortcuts, "Help", "F1", "", 10),
        ("log", "Show Log", show_log, "Help", "", "file-text", 11),
        ("about", "About Knowledge Studio", show_about, "Help", "", "info", 90),
    ):
        shell.add_command(Command(name, text, run, menu, key, icon, order, needs_workspace=False))
