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

    def return_agent() -> None:
        from studio.ui.history.return_dialog import ReturnDialog

        if shell.session.snapshot.agents:
            ReturnDialog(shell, shell.session.browsed_agent).open()
        else:
            shell.banner.info("There is no agent here yet.")

    shell.add_command(Command("history.return", "Return an Agent to a Date…", return_agent, "Edit", "", "history", 70))
    shell.add_screen(Screen("history", "History", page, icon="git-commit-horizontal", order=30))
    shell.add_command(Command("history.deleted", "Deleted Entries", show_deleted, "View", "", "archive-restore", 42))
