"""Knowledge: every agent's entries in one tree, to read and to edit."""

from studio.ui.screen import Page, Screen
from studio.ui.shell import Shell


def install(shell: Shell) -> None:
    def build() -> Page:
        from studio.ui.knowledge.page import KnowledgePage

        return KnowledgePage(shell)

    shell.add_screen(Screen("knowledge", "Knowledge", build, "library", 20))
