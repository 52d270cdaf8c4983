"""Knowledge: every agent's entries in one tree, to read and to edit."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, cast

from studio.ui.command_registry import Command
from studio.ui.knowledge.menu_items import COMMANDS, STARTS
from studio.ui.screen import Page, Screen
from studio.ui.shell import Shell
from studio.ui.workspace_state import TYPING

if TYPE_CHECKING:
    from studio.ui.knowledge.page import KnowledgePage


def install(shell: Shell) -> None:
    def build() -> Page:
        from studio.ui.knowledge.page import KnowledgePage

        return KnowledgePage(shell)

    def page() -> KnowledgePage:
        return cast("KnowledgePage", shell.page("knowledge"))

    def run(name: str) -> None:
        page().details.run(name)

    def start(name: str) -> None:
        shell.go("knowledge")
        page().details.commands.start(name.removeprefix("new_"))

    shell.add_screen(Screen("knowledge", "Knowledge", build, "library", 20))
    for name, text, key, icon, order in COMMANDS:
        item = shell.add_command(
            Command(f"knowledge.{name}", text, partial(run, name), "Edit", key, icon, order, "knowledge")
        )
        item.setAutoRepeat(name in ("undo", "redo", "up", "down"))
    for order, (name, text) in enumerate(STARTS, start=60):
        shell.add_command(
            Command(f"knowledge.{name}", text, partial(start, name), "Edit", icon="file-plus", order=order)
        )
    shell.session.opened.connect(partial(_mention_unsaved, shell))


def _mention_unsaved(shell: Shell) -> None:
    workspace = shell.session.workspace

    def mention(any_kept: bool) -> None:
        if any_kept:
            show = ("Show", partial(shell.go, "knowledge"))
            shell.banner.info("Text that you had not saved is kept.", show, leads_to="knowledge")

    shell.session.read("knowledge.unsaved", lambda _: any((workspace.local / TYPING).glob("*.json")), mention)
