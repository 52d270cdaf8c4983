"""Keeps the findings up to date. Each check is a child process that ends with it, so none idles in memory."""

from __future__ import annotations

import time
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from studio.errors import StudioError
from studio.jobs import Control
from studio.ui.session import Changed
from studio.ui.shell import Shell
from studio.workspace import Workspace

if TYPE_CHECKING:
    from studio.checks.report import Report

_QUIET_SECONDS = 3.0
_REPORTS_MILLISECONDS = 5000


class Monitor(QObject):
    changed = Signal()
    """There is a new report, or a check has started or failed."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell, self._session = shell, shell.session
        self.running = False
        self.error: StudioError | None = None
        self._pause = _QUIET_SECONDS
        self._due = QTimer(self, singleShot=True)
        self._due.timeout.connect(self.check_now)
        self._reported: object = {}
        self._reports_due = QTimer(self, interval=_REPORTS_MILLISECONDS)
        self._reports_due.timeout.connect(self._look_for_reports)
        self._reports_due.start()
        self._session.opened.connect(self._opened)
        self._session.changed.connect(self._note_change)
        self._session.closed.connect(self._forget)

    @property
    def report(self) -> Report | None:
        return self._session.findings

    def catch_up(self) -> None:
        """Someone is looking, so a check that is due need not wait for quiet."""
        if self._due.isActive() or not (self.report or self.running or self.error):
            self.check_now()

    def check_now(self) -> None:
        self._due.stop()
        if not self._session.is_open:
            return
        folder, started = self._session.folder, time.monotonic()

        def work(control: Control) -> Report:
            from studio.checks.report import report_on
            from studio.child_process import run_in_process

            return run_in_process(control, partial(report_on, folder))

        def done(report: Report) -> None:
            self.running, self.error = False, None
            self._pause = max(_QUIET_SECONDS, time.monotonic() - started)
            self.publish(report)

        self.running = True
        self._session.read("health.check", work, done, self._failed)
        self.changed.emit()

    def publish(self, report: Report) -> None:
        self._shell.set_count("health", report.everyone.count("", "error", "warning"))
        self._session.findings = report
        self._session.findings_changed.emit()
        self.changed.emit()

    def _failed(self, error: StudioError) -> None:
        self.running, self.error = False, error
        self.changed.emit()

    def _opened(self) -> None:
        if not self.running:
            self._check_later()

    def _note_change(self, changed: Changed) -> None:
        if changed.paths or changed.head:
            self._check_later()

    def _look_for_reports(self) -> None:
        """An agent's report that a lesson is wrong changes none of the files that the session watches."""

        def read(workspace: Workspace, control: Control) -> object:
            from studio.workspace.usage import wrong_reports

            return wrong_reports(workspace)

        def compare(reported: object) -> None:
            if reported != self._reported:
                self._reported = reported
                self._check_later()

        if self._session.is_open:
            self._session.read("health.reports", partial(read, self._session.workspace), compare)

    def _check_later(self) -> None:
        self._due.start(round(1000 * self._pause))

    def _forget(self) -> None:
        self._due.stop()
        self.running, self.error, self._pause = False, None, _QUIET_SECONDS
        self._shell.set_count("health", 0)


def monitor_of(shell: Shell) -> Monitor:
    return shell.findChild(Monitor) or Monitor(shell)
