"""Starts the real program, and plays one scenario where it would wait for a person.

usage: python -m tests.benchmarks.driver FOLDER REQUEST
"""

import json
import sys
import time

from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMainWindow

from studio.cli import main

PATIENCE = 90
BEAT_MS = 4


class Driver:
    def __init__(self, launched):
        self.launched = launched
        self.shell = next(widget for widget in QApplication.topLevelWidgets() if isinstance(widget, QMainWindow))
        self.session = self.shell.session
        self.phase = "opening"
        self.pauses = {}
        """For each phase, the longest time in milliseconds that the event loop took to come round."""
        self._last_beat = time.monotonic()
        # It wakes the loop, so that waiting for an event never counts as a pause.
        self._heart = QTimer(interval=BEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        self._heart.start()

    def _beat(self):
        now = time.monotonic()
        self.pauses[self.phase] = max(self.pauses.get(self.phase, 0), 1000 * (now - self._last_beat))
        self._last_beat = now

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"Gave up waiting. The banner says: {self.shell.banner.text()!r}"
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            self._beat()
        assert self.shell.banner.tone != "danger", self.shell.banner.text()

    def wait(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() >= end)

    def idle(self):
        """Until no work is under way, including what finished work starts a moment later."""
        for _ in range(2):
            self.wait(0.08)
            self.until(lambda: self.session.idle)

    def opened(self):
        """Until the Inbox is there and takes keys."""
        from tests.support.window import stay_in_the_inbox  # Not above, where it would count towards a start.

        stay_in_the_inbox(self.shell)
        self.shell.activateWindow()
        self.until(lambda: self.session.is_open and self.shell.isActiveWindow())
        self.until(lambda: self.shell.is_showing("inbox"))

    def painted(self, act, condition):
        """Milliseconds from `act` until the condition holds and what it changed has been sent to the screen."""
        started = time.monotonic()
        act()
        self.until(condition)
        for kind in (QEvent.Type.LayoutRequest,) * 4 + (QEvent.Type.UpdateRequest,):
            QCoreApplication.sendPostedEvents(None, kind)
        return 1000 * (time.monotonic() - started)

    def press(self, *keys):
        for key in keys:
            chord = QKeySequence(key)[0]
            QTest.keyClick(self.shell.focusWidget() or self.shell, chord.key(), chord.keyboardModifiers())


def play(_app):
    from tests.benchmarks import scenarios

    sys.excepthook = sys.__excepthook__  # The program's own would put a failed scenario in its log.
    request = json.loads(sys.argv[2])
    result = getattr(scenarios, request["scenario"])(Driver(request["launched"]), **request["arguments"])
    print(json.dumps(result), flush=True)
    time.sleep(PATIENCE)  # Its memory is read from outside, and then it is ended.


if __name__ == "__main__":
    QApplication.exec = play
    main([sys.argv[1]])
