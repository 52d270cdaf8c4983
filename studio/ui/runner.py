"""Sends work to the lanes of `studio.jobs`, and brings each outcome back to the UI thread."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from studio.errors import StudioError
from studio.jobs import Control, Job, Jobs, Lane, State, Status
from studio.ui.paced_queue import PacedQueue

T = TypeVar("T")
Work = Callable[[Control], T]
Done = Callable[[T], object] | None
Failed = Callable[[StudioError], object] | None

Remedy = Callable[[StudioError, Callable[[], object], Callable[[StudioError], object]], bool]
"""Says whether it takes on an error. If so, it later tries again, or gives up with the error to report."""

_PATIENCE_FOR_WRITES = 30


@dataclass
class Task:
    job: Job[Any]
    done: Done[Any]
    failed: Failed
    owner: QObject | None
    listed: bool
    refresh: bool
    lasting: bool
    wanted: bool = True
    about: object = None


class Runner(QObject):
    """Work takes a `Control` and must touch no widget. `done` and `failed` run on the UI thread.

    They are dropped if the workspace has been closed, or if their object or `owner` has been deleted.
    Without `failed`, an error goes to the banner.
    """

    failed = Signal(object, object)
    """A StudioError that nobody handled, and a way to retry or None."""
    jobs_changed = Signal()
    _arrived = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._arrived.connect(self._line_up, Qt.ConnectionType.QueuedConnection)
        self._posting = threading.RLock()
        self._listening = True
        self.jobs = Jobs(1, self._post)
        self._queue = PacedQueue(self, self.jobs.release)
        self._era = 0
        self._tasks: dict[int, Task] = {}
        self._stopped: dict[int, Task] = {}
        self.remedies: list[Remedy] = []

    def read(
        self,
        key: Hashable,
        work: Work[T],
        done: Done[T] = None,
        failed: Failed = None,
        *,
        owner: QObject | None = None,
        title: str = "",
    ) -> Job[T]:
        """Only the latest read with this key is answered. With a `title` it shows among the running jobs."""
        for task in self._tasks.values():
            if key is not None and task.job.key == key:
                task.wanted = False
        job = self._submit(Lane.READ, title, work, key)
        return self._track(Task(job, done, failed, owner, listed=bool(title), refresh=False, lasting=False))

    def write(
        self,
        title: str,
        work: Work[T],
        done: Done[T] = None,
        failed: Failed = None,
        *,
        owner: QObject | None = None,
        refresh: bool = True,
    ) -> Job[T]:
        """Writes run one at a time, in order. Afterwards the workspace is read again, unless `refresh` is off."""
        job = self._submit(Lane.WRITE, title, work)
        return self._track(Task(job, done, failed, owner, listed=False, refresh=refresh, lasting=True))

    def job(
        self,
        title: str,
        work: Work[T],
        done: Done[T] = None,
        failed: Failed = None,
        *,
        owner: QObject | None = None,
        about: object = None,
    ) -> Job[T]:
        """Long work, such as a model's. It is listed with its progress, Cancel and Retry. `jobs_about` finds it."""
        job = self._submit(Lane.MODEL, title, work)
        return self._track(Task(job, done, failed, owner, listed=True, refresh=True, lasting=True, about=about))

    def call_soon(self, function: Callable[[], object]) -> None:
        """Run `function` on the UI thread. Safe to call from any thread."""
        self._post(function)

    def later(self, function: Callable[[], object], *, owner: QObject | None = None) -> None:
        """Let the window paint and take keys first. Building a large screen in steps keeps each pause short."""
        era = self._era
        self._queue.add(lambda: era == self._era and _alive(owner, function) and function())

    def refresh(self) -> None:
        """Called after work that may have changed files."""

    @property
    def idle(self) -> bool:
        return not self._tasks and self._queue.idle

    def listed(self) -> list[Job[Any]]:
        """Jobs to show: those under way, then those that stopped and can be retried."""
        return [task.job for task in (*self._tasks.values(), *self._stopped.values()) if task.listed]

    def jobs_about(self, about: object) -> list[Job[Any]]:
        return [task.job for task in (*self._tasks.values(), *self._stopped.values()) if task.about == about]

    def retry(self, job: Job[Any]) -> None:
        if task := self._stopped.pop(job.id, None):
            self._run_again(task)

    def _run_again(self, task: Task) -> None:
        task.job = task.job.retry()
        self._track(task)

    def dismiss(self, job: Job[Any]) -> None:
        self._stopped.pop(job.id, None)
        self.jobs_changed.emit()

    def abandon(self) -> None:
        """Stop listening to work under way. Writes and model jobs still run to their end, and are kept."""
        self._era += 1
        for task in self._tasks.values():
            if task.lasting:
                task.done = task.failed = None
            else:
                task.wanted = False
                task.job.cancel()
        self._stopped.clear()
        self.jobs_changed.emit()

    def shutdown(self) -> None:
        """Let verdicts and drafts reach the disk, then stop everything else."""
        deadline = time.monotonic() + _PATIENCE_FOR_WRITES
        for task in self._tasks.values():
            task.wanted = False
            if task.listed:
                task.job.cancel()
        self.jobs.release()
        for job in self.jobs.active(Lane.WRITE):
            job.wait(max(deadline - time.monotonic(), 0))
        self.jobs.shutdown()
        with self._posting:
            self._listening = False

    def _prepared(self, work: Work[T]) -> Work[T]:
        return work

    def _submit(self, lane: Lane, title: str, work: Work[T], key: Hashable = None) -> Job[T]:
        """The work starts once the window has been painted. Until then it would only take turns with the painting."""
        self.jobs.hold()
        self._queue.await_paint()
        return self.jobs.submit(lane, title, self._prepared(work), key=key)

    def _track(self, task: Task) -> Job[Any]:
        self._tasks[task.job.id] = task
        if task.listed:
            self.jobs_changed.emit()
        return task.job

    def _post(self, message: object) -> None:
        # A worker that outlives the window must not emit from an object that is being deleted.
        with self._posting:
            if self._listening:
                self._arrived.emit(message)

    def _line_up(self, message: Status[Any] | Callable[[], object]) -> None:
        self._queue.add(partial(self._receive, message))

    def _receive(self, message: Status[Any] | Callable[[], object]) -> None:
        if not isinstance(message, Status):
            message()
            return
        task = self._tasks.get(message.id)
        if task is None:
            return
        if message.state.finished:
            del self._tasks[message.id]
            if task.wanted and not self._remedied(task, message):
                self._finish(task, message)
        if task.listed:
            self.jobs_changed.emit()

    def _remedied(self, task: Task, status: Status[Any]) -> bool:
        def give_up(error: StudioError) -> None:
            self._finish(task, replace(status, error=error))

        again = partial(self._run_again, task)
        return status.error is not None and any(remedy(status.error, again, give_up) for remedy in self.remedies)

    def _finish(self, task: Task, status: Status[Any]) -> None:
        can_retry = status.lane is Lane.MODEL and status.state is not State.DONE
        if can_retry:
            self._stopped[status.id] = task
        if task.refresh:
            self.refresh()
        if status.state is State.DONE and task.done and _alive(task.owner, task.done):
            task.done(status.result)
        elif status.error and task.failed and _alive(task.owner, task.failed):
            task.failed(status.error)
        elif status.error and (task.lasting or _alive(task.owner, task.done)):
            job = task.job
            self.failed.emit(status.error, (lambda: self.retry(job)) if can_retry else None)


def _alive(owner: QObject | None, callback: object) -> bool:
    holders = (owner, getattr(callback, "__self__", None))
    return all(isValid(holder) for holder in holders if isinstance(holder, QObject))
