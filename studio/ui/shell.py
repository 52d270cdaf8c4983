"""The main window. It knows no feature by name: each adds its screens, commands and extensions in `install(shell)`."""

import importlib
import itertools
import logging
import pkgutil
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, Qt, Signal
from PySide6.QtGui import QAction, QCloseEvent
from PySide6.QtWidgets import QDialog, QMainWindow, QStackedWidget, QWidget

import studio.ui
from studio.errors import StudioError
from studio.ui.banner import BANNER_HEIGHT, Banner
from studio.ui.command_registry import Command, CommandRegistry
from studio.ui.extension_points import Extensions
from studio.ui.screen import Page, Place, Screen
from studio.ui.session import Session
from studio.ui.sidebar import AT_THE_FOOT, Sidebar
from studio.ui.theme import theme
from studio.ui.top_bar import Slot, TopBar
from studio.ui.widgets.focus import InReadingOrder
from studio.ui.widgets.layout import Pane, column, row
from studio.user_files import general_setting

NAME = "Knowledge Studio"


class Shell(QMainWindow):
    started = Signal(object)
    """The folder named on the command line, or None."""

    def __init__(self) -> None:
        theme.choose(general_setting("theme", "system"))
        super().__init__()
        self.session = Session(self)
        self.commands = CommandRegistry(self)
        self.extensions = Extensions()
        self.sidebar = Sidebar(self.go)
        self.current = ""
        self._is_starting = False
        self.broken_features: list[str] = []
        self._top_bar = TopBar(self.session, lambda: self.commands.trigger("review.branch"))
        self.stack = QStackedWidget()
        self._screens: dict[str, Screen] = {}
        self._pages: dict[str, Page] = {}
        self.stack.addWidget(QWidget())  # In sight until a screen is ready.
        body = row(self.sidebar, self.stack, spacing=0, grow=self.stack)
        banner_place = Pane(edge="top", ground="window")
        banner_place.setFixedHeight(BANNER_HEIGHT)
        frame = InReadingOrder(column(self._top_bar, body, banner_place, spacing=0, grow=body))
        self.setCentralWidget(frame)
        self.banner = Banner(frame)
        self.setMinimumSize(900, 560)
        self.resize(1360, 820)
        self.setWindowTitle(NAME)
        self.stack.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.stack.setFocus()
        self.session.failed.connect(self._show_failure)
        self.session.opened.connect(self._opened)
        self.session.settled.connect(self._settled)
        self.session.changed.connect(self._show_context)
        self.session.closed.connect(self._closed)
        self._install_features()
        self.commands.fill_menus()
        self._show_context()

    # What features call

    def add_screen(self, screen: Screen) -> None:
        self._screens[screen.id] = screen
        if screen.icon:
            self.sidebar.add(screen)

    def add_command(self, command: Command) -> QAction:
        return self.commands.add(command)

    def add_to_top_bar(self, widget: QWidget, slot: Slot = "right", order: int = 50) -> None:
        """It shows while a workspace is open."""
        self._top_bar.add(widget, slot, order)

    def set_count(self, screen_id: str, count: int) -> None:
        self.sidebar.set_count(screen_id, count)
        if self._is_starting and screen_id == self.current:
            other = self._screens[screen_id].if_empty
            first = other if not count and other in self._screens else screen_id
            self.page(first)
            self.go(first)

    def title_of(self, screen_id: str) -> str:
        return self._screens[screen_id].title

    def is_showing(self, screen_id: str) -> bool:
        return self._pages.get(screen_id) is self.stack.currentWidget()

    def page(self, screen_id: str) -> Page:
        """A screen's widget, built now if need be."""
        if screen_id not in self._pages:
            self._pages[screen_id] = self._screens[screen_id].build()
            self.stack.addWidget(self._pages[screen_id])
        return self._pages[screen_id]

    def go(self, screen_id: str, place: Place | None = None) -> None:
        """A screen that has never been shown may take a moment to appear."""
        self.current, self._is_starting = screen_id, False
        if screen_id in self._pages:
            self._raise(screen_id, place)
        else:
            self._show_context()
            self.session.when_core_is_loaded(screen_id, partial(self._raise, screen_id, place))

    def open_folder(self, folder: Path) -> None:
        self.session.open(folder)

    # The frame's own work

    def _raise(self, screen_id: str, place: Place | None) -> None:
        if screen_id != self.current:
            return
        page = self.page(screen_id)
        self.stack.setCurrentWidget(page)
        self._show_context()
        self.banner.screen_shown(screen_id)
        page.setFocus()
        if place is not None:
            page.reveal(place)

    def _install_features(self) -> None:
        for module in pkgutil.iter_modules(studio.ui.__path__):
            try:
                if module.ispkg and hasattr(feature := importlib.import_module(f"studio.ui.{module.name}"), "install"):
                    feature.install(self)
            except Exception:
                # One broken feature must not keep people from the rest.
                logging.getLogger(__name__).exception("Could not install %s", module.name)
                self.broken_features.append(module.name)
                self.banner.error(StudioError(f"A part of the window ({module.name}) failed.", traceback.format_exc()))
        numbers = itertools.count(1)
        for screen in (screen for screen in self._listed() if screen.order < AT_THE_FOOT):
            show, key = partial(self.go, screen.id), screen.shortcut or f"Ctrl+{next(numbers)}"
            self.add_command(Command(f"go.{screen.id}", screen.title, show, "View", key, screen.icon, 0))

    def _listed(self) -> list[Screen]:
        return sorted((screen for screen in self._screens.values() if screen.icon), key=lambda screen: screen.order)

    def _show_failure(self, error: StudioError, retry: Callable[[], object] | None) -> None:
        self.banner.error(error, *([("Retry", retry)] if retry else []))

    def _show_context(self) -> None:
        session = self.session
        self.commands.set_context(self.current if self.is_showing(self.current) else "", session.is_open)
        screen = self._screens.get(self.current)
        self.sidebar.set_context((screen and screen.part_of) or self.current, session.is_open)
        self._top_bar.show_workspace(
            session.workspace.title if session.is_open else "", session.branch, session.is_detached
        )

    def _opened(self) -> None:
        self._drop_pages()
        if not self.broken_features:
            self.banner.hide()
        self.setWindowTitle(f"{self.session.workspace.title} — {NAME}")
        # It is built once its count is known, since an empty one gives way to another.
        self.current, self._is_starting = next(screen.id for screen in self._listed() if not screen.shortcut), True
        self._show_context()

    def _settled(self) -> None:
        """A count that is slow to come, or never comes, must not leave the window blank."""
        if self._is_starting:
            self.session.when_core_is_loaded(self.current, partial(self._raise, self.current, None))

    def _closed(self) -> None:
        for dialog in self.findChildren(QDialog):
            dialog.close()
        self._drop_pages()
        self.banner.hide()
        self.setWindowTitle(NAME)
        self._show_context()

    def _drop_pages(self) -> None:
        self.stack.setCurrentIndex(0)
        for page in self._pages.values():
            self.stack.removeWidget(page)
            page.hide()
            page.deleteLater()
            # Deleted now, so that no old page hears of the next workspace.
            QCoreApplication.sendPostedEvents(page, QEvent.Type.DeferredDelete)
        self._pages.clear()
        self.current = ""

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.close()
        self.session.shutdown()
