"""A line of paths that completes the one being typed from the workspace's files."""

from collections.abc import Callable
from functools import partial
from itertools import islice

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QCompleter, QLineEdit

from studio.ui.session import Session
from studio.workspace import Snapshot

_MOST_OFFERED, _MOST_RANKED = 30, 2000


def _matches(snapshot: Snapshot, typed: str, offers: Callable[[str], bool], folders_only: bool) -> list[str]:
    wanted = typed.casefold()
    files = (path for path in snapshot.paths if wanted in path.casefold() and offers(path))
    found = {name for path in islice(files, _MOST_RANKED) for name in (path, path.rpartition("/")[0] + "/")}
    if folders_only:
        found = {path[: end + 1] for path in found for end, sign in enumerate(path) if sign == "/"}

    def rank(path: str) -> tuple[bool, bool, str]:
        name = path.rstrip("/").rpartition("/")[2].casefold()
        return not name.startswith(wanted), wanted not in name, path

    return sorted((path for path in found if wanted in path.casefold() and path != "/"), key=rank)[:_MOST_OFFERED]


class PathField(QLineEdit):
    def __init__(
        self, session: Session, offers: Callable[[str], bool], placeholder: str, *, folders_only: bool = False
    ) -> None:
        super().__init__()
        self._session, self._offers, self._folders_only = session, offers, folders_only
        self._choices = QStringListModel(self)
        self.suggestions = QCompleter(self._choices, self)
        self.suggestions.setWidget(self)
        self.suggestions.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.suggestions.activated.connect(self._take)
        self.setPlaceholderText(placeholder)
        self.textEdited.connect(self._look_up)

    def _start(self) -> int:
        before = self.text()[: self.cursorPosition()]
        return len(before) - len(before.rpartition(",")[2].lstrip(" `"))

    def _look_up(self) -> None:
        typed = self.text()[self._start() : self.cursorPosition()]
        find = partial(_matches, self._session.snapshot, typed, self._offers, self._folders_only)
        self._session.read("knowledge.paths", lambda _: find() if typed else [], self._offer)

    def _offer(self, paths: list[str]) -> None:
        listed = {part.strip(" `") for part in self.text().split(",")}
        paths = [path for path in paths if path not in listed]
        self._choices.setStringList(paths)
        if paths and self.hasFocus():
            self.suggestions.complete()
        elif popup := self.suggestions.popup():
            popup.hide()

    def _take(self, path: str) -> None:
        head, rest = self.text()[: self._start()] + path, self.text()[self.cursorPosition() :]
        self.setText(head + rest)
        self.setCursorPosition(len(head))
