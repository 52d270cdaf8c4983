"""Knowledge: every agent's entries in one tree, to read and to edit."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, cast

from studio.ui.command_registry import Command
from studio.ui.screen import Page, Screen
from studio.ui.shell import Shell

if TYPE_CHECKING:
    from studio.ui.knowledge.page import KnowledgePage

TYPING = "typing"
"""The private folder of text that has not been saved."""

# Name, text in the Edit menu, key, icon, and place in the menu.
COMMANDS = (
    ("undo", "Undo", "Ctrl+Z", "undo-2", 10),
    ("redo", "Redo", "Ctrl+Shift+Z", "redo-2", 11),
    ("add", "Add an Entry", "Ctrl+N", "plus", 20),
    ("edit", "Edit", "Ctrl+E", "pencil", 21),
    ("text", "Edit as Text", "Ctrl+Shift+E", "file-text", 22),
    ("remove", "Remove", "Del", "trash-2", 23),
    ("up", "Move Up", "Alt+Up", "arrow-up", 30),
    ("down", "Move Down", "Alt+Down", "arrow-down", 31),
    ("move", "Move To…", "Ctrl+Shift+M", "move-right", 32),
    ("pin", "Pin or Unpin", "Ctrl+P", "pin", 40),
    ("copy", "Copy to the Draft", "", "copy", 41),
    ("save", "Save to My Edits", "Ctrl+S", "save", 50),
    ("commit", "Commit My Edits", "Ctrl+Return", "check", 51),
)
STARTS = (
    ("new_discipline", "New Discipline…"),
    ("new_specialist", "New Specialist…"),
    ("new_skill", "New Skill…"),
    ("new_file", "New File…"),
    ("include", "Add a Markdown File or Folder…"),
)


def install(shell: Shell) -> None:
    def build() -> Page:
        from studio.ui.knowledge.page import KnowledgePage

        return KnowledgePage(shell)

    def page() -> KnowledgePage:
        return cast("KnowledgePage", shell.page("knowledge"))

    def run(name: str) -> None:
        page().when_ready(lambda details: details.run(name))

    def start(name: str) -> None:
        shell.go("knowledge")
        page().when_ready(lambda details: details.commands.start(name.removeprefix("new_")))

    shell.add_screen(Screen("knowledge", "Knowledge", build, "library", 20, eager=True))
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
