"""Ctrl+K: one box that finds entries, pending changes and commands."""

from studio.ui.command_registry import Command
from studio.ui.search.box import SHORTCUT, SearchBox
from studio.ui.shell import Shell


def install(shell: Shell) -> None:
    def open_palette() -> None:
        from studio.ui.search.palette import Palette

        (shell.findChild(Palette) or Palette(shell)).open()

    shell.add_command(Command("search", "Search or Run a Command…", open_palette, "View", SHORTCUT, "search", 20))
    shell.add_to_top_bar(SearchBox(open_palette), "centre")
