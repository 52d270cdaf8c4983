"""Runs the window as a program. Qt is imported only once its system libraries are known to be there."""

import gc
import signal
import sys
from pathlib import Path

from studio.ui.system_libraries import why_no_window


def run(folder: Path | None) -> int:
    """Returns the exit code."""
    if obstacle := why_no_window():
        print(obstacle, file=sys.stderr)
        return 1

    gc.disable()  # What the imports make stays for good, so searching it for garbage only costs time.
    from PySide6.QtWidgets import QApplication

    from studio.error_log import catch_errors
    from studio.ui.startup import start_window
    from studio.user_files import APP

    app = QApplication([APP])
    shell = start_window(app, folder)
    catch_errors(lambda error: shell.session.call_soon(lambda: shell.banner.error(error)))
    for name in (signal.SIGINT, signal.SIGTERM):
        signal.signal(name, lambda *_: shell.session.call_soon(shell.close))
    return app.exec()
