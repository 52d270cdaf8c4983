"""Runs Python's cycle collector on the UI thread only: on a worker it could destroy a widget and crash Qt."""

import gc

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

_FEWEST = 2000
_MOST = 20_000  # So many objects at once are an import or an index, which last. They wait for the long pass.


class GarbageCollector(QObject):
    def __init__(self, app: QGuiApplication) -> None:
        super().__init__(app)
        gc.disable()
        gc.freeze()
        timer = QTimer(self, interval=100)
        timer.timeout.connect(self._collect_new)
        timer.start()
        app.applicationStateChanged.connect(self._collect_all)

    def _collect_new(self) -> None:
        # Survivors are set aside, so a pass costs what was made since the last one, however large the workspace.
        if (made := gc.get_count()[0]) > _FEWEST:
            if made < _MOST:
                gc.collect()
            gc.freeze()

    def _collect_all(self, state: Qt.ApplicationState) -> None:
        """The long pass waits until the person has turned to another program."""
        if state != Qt.ApplicationState.ApplicationActive:
            gc.unfreeze()
            gc.collect()
            gc.freeze()
