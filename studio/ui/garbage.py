"""Runs Python's cycle collector on the UI thread only: on a worker it could destroy a widget and crash Qt."""

import gc

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication


class GarbageCollector(QObject):
    def __init__(self, app: QGuiApplication) -> None:
        super().__init__(app)
        gc.disable()
        gc.freeze()
        timer = QTimer(self, interval=200)
        timer.timeout.connect(self._collect_new)
        timer.start()
        app.applicationStateChanged.connect(self._collect_all)

    def _collect_new(self) -> None:
        # Survivors are set aside, so a pass costs what was made since the last one, however large the workspace.
        if gc.get_count()[0] > 2000:
            gc.collect()
            gc.freeze()

    def _collect_all(self, state: Qt.ApplicationState) -> None:
        """The long pass waits until the person has turned to another program."""
        if state != Qt.ApplicationState.ApplicationActive:
            gc.unfreeze()
            gc.collect()
            gc.freeze()
