"""Sets the window up and shows it. The program and the window's tests both start here."""

import gc
import sys
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from studio import __version__
from studio.ui.icons import app_icon
from studio.ui.shell import NAME, Shell
from studio.user_files import APP

_TITLE_BAR = 40  # Its height is not known until the window is shown.


def start_window(app: QApplication, folder: Path | None) -> Shell:
    """Opens `folder`, else the last workspace, else a copy of the sample."""
    gc.disable()  # On a worker, the cycle collector could destroy a widget and crash Qt.
    # A worker hands the interpreter back after 0.2 ms rather than 5, and painting asks for it many times.
    sys.setswitchinterval(0.0002)
    app.setApplicationName(NAME)
    app.setApplicationVersion(__version__)
    app.setDesktopFileName(APP)
    app.setWindowIcon(app_icon())
    shell = Shell()
    _Collector(shell, app)
    room = shell.screen().availableSize()
    if shell.width() > room.width() or shell.height() + _TITLE_BAR > room.height():
        shell.resize(shell.size().boundedTo(room))
        shell.setWindowState(Qt.WindowState.WindowMaximized)
    shell.started.emit(folder)
    shell.show()
    return shell


class _Collector(QTimer):
    """Collects young garbage on the UI thread, and all garbage when the person turns to another program."""

    def __init__(self, shell: Shell, app: QApplication) -> None:
        super().__init__(shell, interval=100)
        self.timeout.connect(lambda: gc.collect(1))
        app.applicationStateChanged.connect(self._collect_all)
        self.start()

    def _collect_all(self, state: Qt.ApplicationState) -> None:
        if state != Qt.ApplicationState.ApplicationActive:
            gc.collect()
