"""The History screen, and the timeline that other screens show beside an entry."""

from __future__ import annotations

from typing import TYPE_CHECKING

from studio.ui.command_registry import Command
from studio.ui.screen import Page, Place, Screen
from studio.ui.session import Session
from studio.ui.shell import Shell

if TYPE_CHECKING:
    from studio.history import History

DELETED = "deleted"  # As a Place's detail, it asks for the list of deleted entries.


def install(shell: Shell) -> None:
    def page() -> Page:
        from studio.ui.history.page import HistoryPage

        return HistoryPage(shell)

    def show_deleted() -> None:
        shell.go("history", Place(detail=DELETED))

    shell.add_screen(Screen("history", "History", page, icon="git-commit-horizontal", order=30))
    shell.add_command(Command("history.deleted", "Deleted Entries", show_deleted, "View", "", "archive-restore", 42))


def history_of(session: Session) -> History:
    """The open workspace's history. Making it reads nothing; use it on a worker."""
    from studio.history import History

    return session.keep("history", lambda: History(session.workspace))
