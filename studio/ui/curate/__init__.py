"""Knowledge as a table, in which a curator goes through an agent's lessons with one key for each."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, cast

from studio.ui.command_registry import Command
from studio.ui.curate.menu_items import COMMANDS
from studio.ui.screen import Page, Place, Screen
from studio.ui.shell import Shell

if TYPE_CHECKING:
    from studio.ui.curate.page import TablePage


def install(shell: Shell) -> None:
    def build() -> Page:
        from studio.ui.curate.page import TablePage

        return TablePage(shell)

    def run(name: str) -> None:
        cast("TablePage", shell.page("curate")).run(name)

    def show() -> None:
        shell.go("curate", Place(agent=shell.session.browsed_agent))

    shell.add_screen(Screen("curate", "Table", build, part_of="knowledge"))
    shell.add_command(Command("curate.show", "Lessons as a Table", show, "View", "Ctrl+L", "list-checks", 1))
    for name, text, key, icon in COMMANDS:
        item = shell.add_command(Command(f"curate.{name}", text, partial(run, name), "", key, icon, screen="curate"))
        item.setAutoRepeat(name in ("undo", "redo", "next", "previous"))
