"""The log: unexpected errors and, on request, git calls, jobs and model calls. Keys and passwords are taken out."""

import logging
import os
import re
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from types import TracebackType

from studio import __version__
from studio.errors import StudioError
from studio.user_files import log_folder

_LARGEST_LOG = 1_000_000
_SIGN_IN = re.compile(r"(?<=://).*@")  # To the line's last @, since a pasted password may hold anything.
_log = logging.getLogger("studio")
_unwritten: deque[logging.LogRecord] = deque(maxlen=500)
_writing = threading.RLock()
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)


def log_file() -> Path:
    return log_folder() / "studio.log"


def without_keys(text: str) -> str:
    from studio.text.secrets import redact

    for name, value in os.environ.items():
        if len(value) >= 8 and _SECRET_NAME.search(name):
            text = text.replace(value, "[redacted]")
    return redact(text)


def report(message: str, details: str) -> str:
    """What Copy details copies."""
    versions = f"Knowledge Studio {__version__}, Python {sys.version.split()[0]}, {sys.platform}"
    return without_keys("\n\n".join(filter(None, (message, details.rstrip(), versions))))


class _WithoutSecrets(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return without_keys(_SIGN_IN.sub("", super().format(record)))


def write_log() -> Path:
    """Adds the latest activity to the file. It stays closed in between, so that another studio can rotate it."""
    from logging.handlers import RotatingFileHandler

    log_folder().mkdir(parents=True, exist_ok=True)
    file = RotatingFileHandler(log_file(), "a", _LARGEST_LOG, 1, "utf-8", errors="backslashreplace")
    file.setFormatter(_WithoutSecrets())
    with _writing, closing(file):
        while _unwritten:
            file.emit(_unwritten.popleft())
    return log_file()


class _Recorder(logging.Handler):
    """Keeps the latest activity in memory, and writes it down when something goes wrong."""

    def emit(self, record: logging.LogRecord) -> None:
        _unwritten.append(record)
        if record.levelno >= logging.WARNING:
            try:
                write_log()
            except OSError:
                self.handleError(record)


@contextmanager
def verbose() -> Iterator[None]:
    """Prints the log on standard error as it happens."""
    handler = logging.StreamHandler()
    handler.setFormatter(_WithoutSecrets())
    level = _log.level
    _log.setLevel(logging.DEBUG)
    _log.addHandler(handler)
    try:
        yield
    finally:
        _log.removeHandler(handler)
        _log.setLevel(level)


def catch_errors(show: Callable[[StudioError], object]) -> None:
    """Log what nobody caught, and pass it to `show`, which may be called on any thread."""
    _log.setLevel(logging.DEBUG)
    _log.addHandler(_Recorder())

    def caught(kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
        if isinstance(error, StudioError):
            show(error)
            return
        details = "".join(traceback.format_exception(kind, error, trace))
        _log.error("Unexpected error\n%s", details)
        show(StudioError(f"Something unexpected went wrong. It is written down in {log_file()}.", details))

    sys.excepthook = caught
    threading.excepthook = lambda failure: caught(failure.exc_type, failure.exc_value, failure.exc_traceback)
