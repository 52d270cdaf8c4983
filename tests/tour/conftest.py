"""A scene is run like a test, for the sake of the fixtures. Its pictures are numbered in the order they were taken."""

import os
import time
from itertools import count
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication, QScrollArea

from studio.settings import Settings
from tests.support.team import git_server, team
from tests.support.window import Window
from tests.ui.conftest import collect_on_this_thread, pytest_configure

__all__ = ["collect_on_this_thread", "git_server", "pytest_configure", "team"]


class Tourist(Window):
    def __init__(self, folder, names):
        super().__init__(folder)
        self._names = names
        self.shell.resize(*map(int, os.environ["TOUR_SIZE"].split("x")))
        self.idle()

    def pause(self):
        later = time.monotonic() + 0.3  # Some parts load only once the person has paused.
        self.until(lambda: time.monotonic() > later)

    def look(self, name):
        self.pause()
        self.screenshot(Path(os.environ["TOUR_FOLDER"], f"{next(self._names)}-{name}.png"))

    def glance(self, name):
        """Look at the dialog or pop-up in front, and close it."""
        front = QApplication.activePopupWidget() or self.dialog()
        self.look(name)
        front.close()
        self.settle()

    def read_on(self, name):
        """Look at a page from top to bottom."""
        self.look(name)
        for page in self.front().findChildren(QScrollArea):
            bar = page.verticalScrollBar()
            while page.isVisible() and bar.value() < bar.maximum():
                bar.setValue(bar.value() + bar.pageStep())
                self.look(f"{name}-further")


@pytest.fixture
def visit(qtbot, request):
    """`visit(folder)` opens the window."""
    Settings.update(theme=os.environ["TOUR_THEME"])
    scene, windows = request.node.name.removeprefix("scene_"), []
    names = (f"{scene}-{number:02}" for number in count(1))

    def start(folder=None):
        windows.append(Tourist(folder, names))
        return windows[-1]

    yield start
    for window in windows:
        window.close()
