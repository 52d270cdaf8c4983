"""The screen for choosing a workspace."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QWidget

from studio.errors import StudioError
from studio.jobs import Control
from studio.repository import NotARepository
from studio.settings import Settings, forget_workspace
from studio.ui.icons import app_icon
from studio.ui.screen import Page, Place
from studio.ui.shell import NAME, Shell
from studio.ui.welcome.git_setup import choose_git
from studio.ui.welcome.opener import Opener
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import Card
from studio.ui.widgets.labels import Glyph, Label
from studio.ui.widgets.layout import STRETCH, ScrollPage, boxed, clear, column, row
from studio.ui.widgets.row_list import Row, RowList

_PURPOSE = "Review, edit and grow what your AI agents have learned."


def _recent(_: Control) -> list[Row]:
    folders = [Path(name) for name in Settings.load().recent_workspaces]
    return [Row(str(f), f.name, str(f.parent), "" if f.is_dir() else "Not found", "warning", value=f) for f in folders]


class WelcomePage(Page):
    def __init__(self, shell: Shell, opener: Opener) -> None:
        super().__init__(shell.session, shell.stack)
        self.shell = shell
        self._opener = opener
        self._obstacle = column()
        self._recent = RowList("Recent workspaces")
        self._recent.clicked.connect(self._open_recent)
        self._recent.activated.connect(self._open_recent)
        self._tidy = Button("Forget those not found", self._forget_missing, kind="link")
        heading = row(Label("Recent", "strong"), STRETCH, self._tidy)
        self._recent_box = boxed(column(heading, Card(self._recent, margins=0)))
        logo = QLabel()
        logo.setPixmap(app_icon().pixmap(56, 56))
        name = column(STRETCH, Label(NAME, "title"), Label(_PURPOSE, tone="muted"), STRETCH, spacing=2)
        ways = row(
            Button("Open Folder…", opener.choose_folder, icon="folder-open"),
            *(Button(option.text, option.run, icon=option.icon) for option in shell.extensions.welcome_options),
            Button("Open the sample", opener.open_sample, icon="book-open"),
            STRETCH,
        )
        content = boxed(
            column(row(logo, name, STRETCH, spacing=14), self._obstacle, ways, self._recent_box, spacing=20)
        )
        content.setFixedWidth(600)
        self.setLayout(column(ScrollPage(36, row(STRETCH, content, STRETCH))))
        self._recent_box.hide()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        clear(self._obstacle)
        self._load_recent()

    def reveal(self, place: Place) -> None:
        if not isinstance(place.detail, tuple):
            return
        folder, error = place.detail
        clear(self._obstacle)
        if isinstance(error, NotARepository):
            self._obstacle.addWidget(self._offer_history(folder))
        else:
            self._obstacle.addWidget(self._ask_for_git(folder, error))

    def _offer_history(self, folder: Path) -> QWidget:
        return _obstacle(
            f"“{folder.name}” keeps no history yet",
            "A history records who approved each change, and lets you undo it. The studio can keep one in its own data "
            "folder: nothing is added to yours, and whatever an agent changes from now on comes up for review.\n\n"
            f"To share the folder with a team later, start the history here instead. That adds a hidden folder named "
            f".git to {folder}, as “git init” does, and the knowledge already there waits for a first approval. If "
            "your team already shares this workspace, choose Open from URL.",
            Button("Review it, adding nothing", partial(self._opener.track, folder), kind="primary"),
            Button("Start a history here", partial(self._opener.start_history, folder)),
        )

    def _ask_for_git(self, folder: Path | None, error: StudioError) -> QWidget:
        def try_again(_: str = "") -> None:
            self._opener.start(folder)

        return _obstacle(
            "The studio needs the git program",
            f"{error.message} If it is already on this computer, show the studio where.",
            Button("Try again", try_again),
            Button("Locate git…", lambda: choose_git(self.shell, try_again)),
        )

    def _load_recent(self, _: object = None) -> None:
        self.session.read("welcome.recent", _recent, self._show_recent)

    def _show_recent(self, rows: list[Row]) -> None:
        self._recent.set_rows(rows, choose_first=False)
        self._recent.setFixedHeight(56 * len(rows) + 16)
        self._recent_box.setVisible(bool(rows))
        self._tidy.setVisible(any(row.badge for row in rows))

    def _open_recent(self, index: QModelIndex) -> None:
        self.shell.open_folder(self._recent.rows[index.row()].value)

    def _forget_missing(self) -> None:
        missing = [row.value for row in self._recent.rows if row.badge]
        self.session.write(
            "Saving settings", lambda _: list(map(forget_workspace, missing)), self._load_recent, refresh=False
        )


def _obstacle(title: str, text: str, *buttons: Button) -> QWidget:
    heading = row(Glyph("info", "accent"), Label(title, "heading", wrap=True))
    card = Card(heading, Label(text, wrap=True), 4, row(*buttons, STRETCH), margins=16, spacing=8)
    card.set_current(True)
    return card
