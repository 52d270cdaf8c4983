"""Decides what to open, and what to offer when a folder cannot be opened as it is."""

from collections.abc import Callable
from datetime import date
from pathlib import Path

from PySide6.QtCore import QObject

from studio.errors import StudioError
from studio.jobs import Control
from studio.repository import GitMissing, IdentityNeeded, NotARepository
from studio.ui.screen import Place
from studio.ui.shell import Shell
from studio.ui.widgets.file_chooser import choose_path
from studio.user_files import data_folder, general_setting
from studio.workspace import Workspace


def _sample_copy(_: Control) -> Path:
    """The person's own copy, made once, so that what they tried in it is still there."""
    folder = data_folder() / "sample-workspace"
    if not (folder / ".git").exists():
        from studio.sample import write_sample

        write_sample(folder, date.today())
    return folder


def _last_or_sample(control: Control) -> Path:
    names: list[object] = general_setting("recent_workspaces", [])
    recent = (Path(name) for name in names if isinstance(name, str))
    return next((folder for folder in recent if folder.is_dir()), None) or _sample_copy(control)


class Opener(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell, self._session = shell, shell.session
        shell.started.connect(self.start)
        self._session.open_failed.connect(self._explain)
        self._session.opened.connect(self._offer_starter)
        self._session.remedies.append(self._ask_for_identity)

    def start(self, folder: Path | None) -> None:
        if folder is None:
            self._session.write("Finding a workspace", _last_or_sample, self._session.open, self._failed, refresh=False)
        else:
            self._session.open(folder)

    def open_sample(self) -> None:
        self._session.write("Copying the sample", _sample_copy, self._session.open, self._failed, refresh=False)

    def choose_folder(self) -> None:
        beside = self._session.folder.parent if self._session.is_open else Path.home()
        choose_path(self._shell, "folder", "Open a folder", lambda name: self._session.open(Path(name)), beside)

    def close(self) -> None:
        self._session.close()
        self._shell.go("welcome")

    def start_history(self, folder: Path) -> None:
        def initialise(_: Control) -> Path:
            Workspace(folder).init()
            return folder

        self._session.write("Starting a history", initialise, self._session.open, refresh=False)

    def track(self, folder: Path) -> None:
        def start(_: Control) -> Path:
            from studio.actions.plain_folders import track

            track(folder).close()
            return folder

        self._session.write("Starting a history", start, self._session.open, refresh=False)

    def _failed(self, error: StudioError) -> None:
        self._explain(None, error)

    def _explain(self, folder: Path | None, error: StudioError) -> None:
        if isinstance(error, GitMissing | NotARepository):
            self._shell.go("welcome", Place(detail=(folder, error)))
            return
        self._shell.banner.error(error)
        if not self._session.is_open:
            self._shell.go("welcome")

    def _ask_for_identity(
        self, error: StudioError, again: Callable[[], object], give_up: Callable[[StudioError], object]
    ) -> bool:
        if not isinstance(error, IdentityNeeded) or not self._session.is_open:
            return False
        from studio.ui.welcome.git_setup import IdentityDialog

        # The error's own words tell the command line's users to run git.
        text = "Nothing was saved, since the history needs your name and email. Try again to enter them."
        IdentityDialog(self._shell, again, lambda: give_up(IdentityNeeded(text, error.details))).open()
        return True

    def _offer_starter(self) -> None:
        if not self._session.snapshot.agents:
            self._shell.go("starter")
