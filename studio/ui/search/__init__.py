"""Ctrl+K: one box that finds entries, pending changes and commands."""

from importlib import import_module

from studio.ui.command_registry import Action
from studio.ui.search.box import SHORTCUT, SearchBox
from studio.ui.shell import Shell


def install(shell: Shell) -> None:
    def open_palette() -> None:
        from studio.ui.search.palette import Palette

        (shell.findChild(Palette) or Palette(shell)).open()

    def import_palette() -> None:
        # Beforehand, since it must open at once: keys meant for it would otherwise give verdicts.
        shell.session.read("search.import", lambda _: import_module("studio.ui.search.palette"))

    shell.session.opened.connect(import_palette)
    shell.add_action(Action("search", "Search or Run a Command…", open_palette, "View", SHORTCUT, "search", 20))
    shell.add_to_top_bar(SearchBox(open_palette), "centre")
