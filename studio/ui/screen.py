"""What a screen is, and how one asks another to show something."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from studio.knowledge.entry import Locator
from studio.ui.session import Changed, Session
from studio.ui.widgets.focus import Area


@dataclass(frozen=True)
class Place:
    """What to show on a screen. Give what you know; the screen uses what it can."""

    agent: str = ""
    path: str = ""
    locator: Locator | None = None
    proposal: str = ""
    change: str = ""
    commit: str = ""
    deleted: bool = False
    detail: object = None


@dataclass(frozen=True)
class Screen:
    id: str
    title: str
    build: Callable[[], Page]
    """Called when it is first shown, and again for each other workspace."""
    icon: str = ""
    """Without one, the screen has no place in the sidebar."""
    order: int = 50
    needs_workspace: bool = True
    part_of: str = ""
    """The screen that the sidebar marks while this one shows."""
    shortcut: str = ""
    """In place of the next number, so that the other screens keep theirs."""
    if_empty: str = ""
    """Where the window starts instead, if it would start here and this screen's count is zero."""


class Page(Area):
    """A screen's widget. It serves one workspace, and is deleted when that closes."""

    def __init__(self, session: Session, stack: QWidget) -> None:
        super().__init__(stack)  # Given its parent later, every widget in it would be styled again.
        self.session = session
        self._missed: Changed | None = Changed(head=True)
        self.session.changed.connect(self._note_change)

    def refresh(self, changed: Changed) -> None:
        """Called on first showing and after each change. Changes wait while the page is hidden."""

    def reveal(self, place: Place) -> None:
        """Show what another screen asked for. What `refresh` started may still be loading."""

    def _note_change(self, changed: Changed) -> None:
        if self._missed:
            changed = Changed(changed.paths | self._missed.paths, changed.head or self._missed.head)
        self._missed = changed
        if self.isVisible():
            self._catch_up()

    def _catch_up(self) -> None:
        missed, self._missed = self._missed, None
        if missed:
            self.refresh(missed)

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()
