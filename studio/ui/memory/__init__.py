"""Claude Code's own memory of a project: offering it, asking before it is read, and the way back."""

from pathlib import Path

from PySide6.QtCore import QObject

from studio.jobs import Control
from studio.ui.command_registry import Command
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialog import confirm

_OFFER = "Claude Code keeps notes of its own on this project, outside the repository."
_CONSENT = (
    "These are the notes that Claude Code has written for you alone, in {}\n\n"
    "The studio will read them and keep a copy of each version in its own data folder. From then on, whatever Claude "
    "Code changes there comes up for review. Nothing is added to the folder, and your team sees a note only if you "
    "choose “Share with the project”."
)


class PersonalMemory(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell, self._session = shell, shell.session
        self.back = Button("Back to the project", self._open_project, icon="arrow-left")
        self._session.opened.connect(self._opened)
        self._session.settled.connect(self._offer)

    def review(self) -> None:
        project = self._session.workspace

        def find(_: Control) -> tuple[Path, bool]:
            from studio.actions.plain_folders import find_memory

            return find_memory(project)

        def ask(found: tuple[Path, bool]) -> None:
            folder, has_agreed = found
            if has_agreed:
                self._open_memory()
            else:
                title = "Review Claude Code's memory?"
                confirm(self._shell, title, _CONSENT.format(folder), "Read and review", self._open_memory)

        self._session.read("memory.find", find, ask, lambda error: self._shell.banner.info(error.message))

    def _open_memory(self) -> None:
        project = self._session.workspace

        def start(_: Control) -> Path:
            from studio.actions.plain_folders import track_memory

            memory = track_memory(project)
            memory.close()
            return memory.folder

        self._session.write("Opening the memory", start, self._session.open, refresh=False)

    def _open_project(self) -> None:
        if project := self._session.workspace.repository.project:
            self._session.open(project)

    def _opened(self) -> None:
        is_memory = self._session.workspace.repository.project is not None
        self.back.setVisible(is_memory)
        self._shell.commands.set_enabled("memory", not is_memory)

    def _offer(self) -> None:
        workspace = self._session.workspace

        def look(_: Control) -> Path | None:
            from studio.actions.plain_folders import memory_to_offer

            return memory_to_offer(workspace)

        def decline(_: Control) -> None:
            from studio.actions.plain_folders import decline_memory

            decline_memory(workspace)

        def offer(folder: Path | None) -> None:
            if folder and not self._shell.banner.text():
                no = ("No, thanks", lambda: self._session.write("Saving settings", decline, refresh=False))
                self._shell.banner.info(_OFFER, ("Review them…", self.review), no)

        self._session.read("memory.offer", look, offer)


def install(shell: Shell) -> None:
    memory = PersonalMemory(shell)
    shell.add_to_top_bar(memory.back, "right", 10)
    shell.add_command(Command("memory", "Open Claude Code's Memory…", memory.review, "File", icon="user", order=12))
