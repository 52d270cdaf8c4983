"""Background work in three lanes, with progress, cancellation and exactly one outcome."""

import contextlib
import itertools
import logging
import threading
import time
import traceback
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any, Generic, TypeVar

from studio.errors import StudioError

T = TypeVar("T")
_READERS = 6
_READERS_PER_KEY = 2  # A slow stale read must not delay its successor, nor may stale reads fill the lane.
_log = logging.getLogger(__name__)
_ids = itertools.count(1)


class Lane(Enum):
    WRITE = "write"
    READ = "read"
    MODEL = "model"


class State(Enum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def finished(self) -> bool:
        return self not in (State.QUEUED, State.RUNNING)


class Cancelled(BaseException):
    """Unwinds cancelled work. It is no Exception, so that handlers of failures let it pass."""


@dataclass(frozen=True)
class Progress:
    text: str = ""
    done: int = 0
    total: int = 0  # Zero when the amount of work is unknown.


class Control:
    """What running work holds: it reports progress here and hears of cancellation. Usable without a job."""

    def __init__(self, on_progress: Callable[[Progress], object] | None = None) -> None:
        self._on_progress = on_progress
        self._stop = threading.Event()
        self._lock = threading.Lock()
        self._callbacks: list[Callable[[], object]] = []

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set()

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def progress(self, text: str, done: int = 0, total: int = 0) -> None:
        if self._on_progress:
            self._on_progress(Progress(text, done, total))

    def sleep(self, seconds: float) -> None:
        self._stop.wait(seconds)
        self.check()

    def cancel(self) -> None:
        with self._lock:
            self._stop.set()
            while self._callbacks:
                _call(self._callbacks.pop())

    @contextlib.contextmanager
    def on_cancel(self, callback: Callable[[], object]) -> Iterator[None]:
        """Call `callback` if the work is cancelled before the block ends. It must return at once."""
        with self._lock:
            if self.cancelled:
                _call(callback)
            else:
                self._callbacks.append(callback)
        try:
            yield
        finally:
            with self._lock, contextlib.suppress(ValueError):
                self._callbacks.remove(callback)


@dataclass(frozen=True)
class Status(Generic[T]):
    """A job at one moment."""

    id: int
    lane: Lane
    title: str
    state: State
    progress: Progress = Progress()
    result: T | None = None
    error: StudioError | None = None


class Job(Generic[T]):
    def __init__(
        self,
        jobs: "Jobs",
        lane: Lane,
        title: str,
        work: Callable[[Control], T],
        key: Hashable | None,
        on_finished: Callable[[Status[T]], object] | None,
    ) -> None:
        self.id = next(_ids)
        self.lane, self.title, self.key = lane, title, key
        self.status: Status[T] = Status(self.id, lane, title, State.QUEUED)
        self._jobs, self._work, self._on_finished = jobs, work, on_finished
        self._control = Control(lambda progress: self._report(State.RUNNING, progress))
        self._reporting = threading.RLock()
        self._finished = threading.Event()

    def cancel(self) -> None:
        self._control.cancel()
        if self._jobs._withdraw(self):
            self._report(State.CANCELLED)

    def retry(self) -> "Job[T]":
        """Queue the same work again, as a new job."""
        return self._jobs.submit(self.lane, self.title, self._work, key=self.key, on_finished=self._on_finished)

    def wait(self, timeout: float | None = None) -> Status[T]:
        self._finished.wait(timeout)
        return self.status

    def _run(self) -> None:
        _log.debug("Job %d started: %s", self.id, self.title or (self.key if isinstance(self.key, str) else "reading"))
        self._report(State.RUNNING)
        try:
            self._control.check()
            result = self._work(self._control)
        except (Cancelled, Exception) as error:
            if isinstance(error, Cancelled) or self._control.cancelled:
                self._report(State.CANCELLED)
            else:
                self._report(State.FAILED, error=as_studio_error(error))
        else:
            # Work in the other lanes that ran to its end has had its effect, so it counts as done.
            stale = self.lane is Lane.READ and self._control.cancelled
            self._report(State.CANCELLED if stale else State.DONE, result=None if stale else result)
        _log.debug("Job %d %s", self.id, self.status.state.value)

    def _report(
        self, state: State, progress: Progress | None = None, result: T | None = None, error: StudioError | None = None
    ) -> None:
        with self._reporting:
            if self.status.state.finished:
                return
            self.status = Status(self.id, self.lane, self.title, state, progress or Progress(), result, error)
            _call(self._jobs._listener, self.status)
            if state.finished:
                _call(self._on_finished, self.status)
                self._finished.set()


class Jobs:
    """Runs writes in series, reads so that the latest per key wins, and model jobs side by side.

    `listener` hears every status of every job, on whichever thread caused it.
    """

    def __init__(self, concurrency: int = 3, listener: Callable[[Status[Any]], object] | None = None) -> None:
        self._listener = listener
        self._limits = {Lane.WRITE: 1, Lane.READ: _READERS, Lane.MODEL: max(1, concurrency)}
        self._lock = threading.Lock()
        self._queued: list[Job[Any]] = []
        self._running: list[Job[Any]] = []
        self._closed = False
        self._held = False

    def submit(
        self,
        lane: Lane,
        title: str,
        work: Callable[[Control], T],
        *,
        key: Hashable | None = None,
        on_finished: Callable[[Status[T]], object] | None = None,
    ) -> Job[T]:
        job = Job(self, lane, title, work, key, on_finished)
        job._report(State.QUEUED)
        with self._lock:
            stale = [other for other in self._queued + self._running if _same_read(other, job)]
            self._queued.append(job)
            if self._closed:
                stale.append(job)
        for other in stale:
            other.cancel()
        self._dispatch()
        return job

    def active(self, lane: Lane | None = None) -> list[Job[Any]]:
        with self._lock:
            jobs = self._running + self._queued
        return [job for job in jobs if lane in (None, job.lane) and not job.status.state.finished]

    def set_concurrency(self, concurrency: int) -> None:
        self._limits[Lane.MODEL] = max(1, concurrency)
        self._dispatch()

    def hold(self) -> None:
        """Start nothing more until `release`. What is running goes on."""
        self._held = True

    def release(self) -> None:
        self._held = False
        self._dispatch()

    def shutdown(self, timeout: float = 0.8) -> bool:
        """Cancel everything and say whether it all stopped in time. What did not cannot keep the program alive."""
        self._closed = True
        jobs = self.active()
        for job in jobs:
            job.cancel()
        deadline = time.monotonic() + timeout
        return all(job.wait(max(0.0, deadline - time.monotonic())).state.finished for job in jobs)

    def _withdraw(self, job: Job[Any]) -> bool:
        with self._lock:
            queued = job in self._queued
            if queued:
                self._queued.remove(job)
        return queued

    def _dispatch(self) -> None:
        """Starts one job, whose thread starts the next: each start waits for the interpreter, and callers must not."""
        with self._lock:
            job = None if self._closed or self._held else next(filter(self._has_room, self._queued), None)
            if job is None:
                return
            self._queued.remove(job)
            self._running.append(job)
        threading.Thread(target=self._run, args=(job,), name=f"job-{job.id}", daemon=True).start()

    def _has_room(self, job: Job[Any]) -> bool:
        lane = [other for other in self._running if other.lane is job.lane]
        return len(lane) < self._limits[job.lane] and sum(_same_read(other, job) for other in lane) < _READERS_PER_KEY

    def _run(self, job: Job[Any]) -> None:
        try:
            self._dispatch()
            job._run()
        finally:
            with self._lock:
                self._running.remove(job)
            self._dispatch()


def as_studio_error(error: BaseException) -> StudioError:
    """Any failure as a plain message, with the traceback kept for those who ask."""
    if isinstance(error, StudioError):
        return error
    _log.error("Background work failed", exc_info=error)
    message = str(error) if isinstance(error, OSError) else f"Something unexpected went wrong: {error!r}"
    return StudioError(message, "".join(traceback.format_exception(error)))


def _same_read(one: Job[Any], other: Job[Any]) -> bool:
    return one.lane is other.lane is Lane.READ and one.key is not None and one.key == other.key


def _call(callback: Callable[..., object] | None, *arguments: object) -> None:
    try:
        if callback:
            callback(*arguments)
    except Exception:
        _log.exception("A job's callback failed")
