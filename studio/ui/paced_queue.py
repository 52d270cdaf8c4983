"""Spreads steps over turns of the event loop, so that what one step changed is painted before the next begins."""

import time
from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

_SECONDS_A_TURN = 0.003
_SECONDS_WORK_WAITS = 0.15


class PacedQueue(QObject):
    """Turns alternate: one takes steps, and the next is left to painting and keys.

    `after_paint` is called once the last step is painted, or sooner if steps keep coming.
    """

    def __init__(self, parent: QObject, after_paint: Callable[[], object]) -> None:
        super().__init__(parent)
        self._after_paint = after_paint
        self._steps: deque[Callable[[], object]] = deque()
        self._painting = False
        self._awaited_since = 0.0
        # A repeating timer would stand still while a step waits in a modal dialog.
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._turn)

    def add(self, step: Callable[[], object]) -> None:
        self._steps.append(step)
        self._timer.start()

    def await_paint(self) -> None:
        self._painting = True
        self._awaited_since = self._awaited_since or time.monotonic()
        self._timer.start()

    @property
    def idle(self) -> bool:
        return not self._steps

    def _turn(self) -> None:
        if self._steps:
            self._timer.start()
        if self._painting:
            self._painting = False
            if not self._steps or time.monotonic() > self._awaited_since + _SECONDS_WORK_WAITS:
                self._awaited_since = 0.0
                self._after_paint()
        elif self._steps:
            self._painting = True
            began = time.monotonic()
            # What these steps add waits for another turn.
            for _ in range(len(self._steps)):
                if self._steps and time.monotonic() < began + _SECONDS_A_TURN:
                    self._steps.popleft()()
