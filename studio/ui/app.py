"""Starts the window."""

import builtins
import gc
import signal
import sys
from pathlib import Path

from studio.ui.system_libraries import why_no_window

_TITLE_BAR = 40  # Its height is not known until the window is shown.


def run(folder: Path | None) -> int:
    """Open `folder`, else the last workspace, else a copy of the sample. Returns the exit code."""
    if obstacle := why_no_window():
        print(obstacle, file=sys.stderr)
        return 1
    gc.disable()

    from PySide6.QtWidgets import QApplication

    # PySide reads and keeps the source of every later import, in case it asks for a `__feature__`. None of ours does.
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)

    from PySide6.QtCore import Qt

    from studio import __version__
    from studio.error_log import catch_errors
    from studio.ui.garbage import GarbageCollector
    from studio.ui.icons import app_icon
    from studio.ui.shell import NAME, Shell
    from studio.user_files import APP

    app = QApplication([APP])
    app.setApplicationName(NAME)
    app.setApplicationVersion(__version__)
    app.setDesktopFileName(APP)
    app.setWindowIcon(app_icon())
    # A worker hands the interpreter back after 0.2 ms rather than 5, and painting asks for it many times.
    sys.setswitchinterval(0.0002)
    shell = Shell()
    shell.session.turns.go_before_imports()
    catch_errors(lambda error: shell.session.call_soon(lambda: shell.banner.error(error)))
    room = shell.screen().availableSize()
    if shell.width() > room.width() or shell.height() + _TITLE_BAR > room.height():
        shell.resize(shell.size().boundedTo(room))
        shell.setWindowState(Qt.WindowState.WindowMaximized)
    shell.start(folder)
    for name in (signal.SIGINT, signal.SIGTERM):
        signal.signal(name, lambda *_: shell.session.call_soon(shell.close))
    GarbageCollector(app)
    return app.exec()
