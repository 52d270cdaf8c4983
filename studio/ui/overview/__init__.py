"""The Overview: what needs a person, and what the agents learned in a period."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from studio.ui.command_registry import Command
from studio.ui.screen import Page, Screen
from studio.ui.shell import Shell

if TYPE_CHECKING:
    from studio.ui.overview.page import OverviewPage


def install(shell: Shell) -> None:
    def build() -> Page:
        from studio.ui.overview.page import OverviewPage

        return OverviewPage(shell)

    def export() -> None:
        page = cast("OverviewPage", shell.page("overview"))
        shell.go("overview")
        page.export()

    shell.add_screen(Screen("overview", "Overview", build, icon="chart-line", order=5, shortcut="Ctrl+0"))
    shell.add_command(Command("overview.export", "Export Report…", export, "File", icon="download", order=45))
