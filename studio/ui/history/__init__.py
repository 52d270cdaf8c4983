"""The History screen, and the timeline that other screens show beside an entry."""

from studio.ui.command_registry import Command
from studio.ui.screen import Page, Place, Screen
from studio.ui.shell import Shell


def install(shell: Shell) -> None:
    def page() -> Page:
        from studio.ui.history.page import HistoryPage

        return HistoryPage(shell)

    def show_deleted() -> None:
        shell.go("history", Place(deleted=True))

    shell.add_screen(Screen("history", "History", page, icon="git-commit-horizontal", order=30))
    shell.add_command(Command("history.deleted", "Deleted Entries", show_deleted, "View", "", "archive-restore", 42))
