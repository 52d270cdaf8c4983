"""Says in the top bar what is running, and opens a list with progress, Cancel and Retry."""

from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from studio.jobs import Job, State
from studio.ui.runner import Runner
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import ElidedLabel, Label, one_line
from studio.ui.widgets.layout import STRETCH, ScrollPage, column, row
from studio.wording import shortened

_WIDTH = 420


def _summary(jobs: list[Job[Any]]) -> str:
    active = [job for job in jobs if not job.status.state.finished]
    if len(active) == 1:
        progress, title = active[0].status.progress, one_line(active[0].title)
        title = shortened(title, 26)
        return f"{title}: {progress.done} of {progress.total}" if progress.total else title
    if active:
        return f"{len(active)} jobs running"
    return "1 job stopped" if len(jobs) == 1 else f"{len(jobs)} jobs stopped"


class JobsIndicator(Button):
    def __init__(self, runner: Runner) -> None:
        super().__init__(on_click=self._open, icon="loader-circle", kind="quiet", name="Jobs")
        self._runner = runner
        runner.jobs_changed.connect(self._update)
        self._update()

    def _update(self) -> None:
        jobs = self._runner.listed()
        self.setText(_summary(jobs))
        self.restyle(icon="circle-alert" if all(job.status.state.finished for job in jobs) else "loader-circle")
        self.setVisible(bool(jobs))

    def _open(self) -> None:
        popup = _JobList(self, self._runner)
        popup.move(self.mapToGlobal(QPoint(self.width() - _WIDTH, self.height() + 4)))
        popup.show()


class _JobList(QFrame):
    def __init__(self, parent: QWidget, runner: Runner) -> None:
        super().__init__(parent.window(), Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAccessibleName("Job list")
        self.setProperty("pane", "popup")
        self._runner = runner
        self._rows: dict[int, _JobRow] = {}
        self._page = ScrollPage(margins=(14, 0, 14, 12), spacing=14)
        self._cancel_all = Button("Cancel all", self._cancel_everything, kind="link")
        heading = row(Label("Jobs", "strong"), STRETCH, self._cancel_all, margins=(14, 12, 14, 2))
        self.setLayout(column(heading, self._page))
        runner.jobs_changed.connect(self._update)
        self._update()

    def _cancel_everything(self) -> None:
        for job in reversed(self._runner.listed()):
            job.cancel()

    def _update(self) -> None:
        jobs = {job.id: job for job in self._runner.listed()}
        for gone in self._rows.keys() - jobs.keys():
            self._rows[gone].hide()
            self._rows.pop(gone).deleteLater()
        for job in jobs.values():
            if job.id not in self._rows:
                self._rows[job.id] = _JobRow(job, self._runner)
                self._page.body.addWidget(self._rows[job.id])
            self._rows[job.id].show_status()
        self._cancel_all.setVisible(sum(not job.status.state.finished for job in jobs.values()) > 1)
        heights = (line.heightForWidth(_WIDTH - 40) + 14 for line in self._rows.values())
        self.setFixedSize(_WIDTH, min(46 + sum(heights), 460))
        if not jobs:
            self.close()


class _JobRow(QWidget):
    def __init__(self, job: Job[Any], runner: Runner) -> None:
        super().__init__()
        self._job = job
        self._detail = Label(role="small", tone="muted", wrap=True)
        self._bar = QProgressBar()
        self._bar.setAccessibleName(f"Progress of {job.title}")
        self._cancel = Button("Cancel", job.cancel)
        self._retry = Button("Retry", lambda: runner.retry(job))
        self._dismiss = Button(on_click=lambda: runner.dismiss(job), icon="x", kind="quiet", tip="Remove from the list")
        text = column(ElidedLabel(job.title, "button"), self._detail, self._bar, spacing=4)
        self.setLayout(row(text, self._cancel, self._retry, self._dismiss, grow=text))
        self.setAccessibleName(job.title)

    def show_status(self) -> None:
        status = self._job.status
        words = {State.QUEUED: "Waiting its turn", State.CANCELLED: "Cancelled"}
        self._detail.setText(status.error.message if status.error else words.get(status.state, status.progress.text))
        self._detail.set_tone("danger" if status.error else "muted")
        self._bar.setRange(0, status.progress.total)
        self._bar.setValue(status.progress.done)
        self._bar.setVisible(status.state is State.RUNNING)
        self._cancel.setVisible(not status.state.finished)
        self._retry.setVisible(status.state.finished)
        self._dismiss.setVisible(status.state.finished)
