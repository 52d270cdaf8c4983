"""Keeps unexpected errors in a log file, with keys taken out."""

import logging
import os
import re
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from types import TracebackType

from studio import __version__
from studio.errors import StudioError
from studio.user_files import log_folder

_LARGEST_LOG = 1_000_000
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


class _LogFile(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        file = log_file()
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            if file.exists() and file.stat().st_size > _LARGEST_LOG:
                file.replace(file.with_suffix(".old.log"))
            with file.open("a", encoding="utf-8", errors="backslashreplace") as log:
                log.write(without_keys(self.format(record)) + "\n")
        except OSError:
            self.handleError(record)


def catch_errors(show: Callable[[StudioError], object]) -> None:
    """Log what nobody caught, and pass it to `show`, which may be called on any thread."""
    handler = _LogFile(logging.WARNING)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    log = logging.getLogger("studio")
    log.addHandler(handler)

    def caught(kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
        if isinstance(error, StudioError):
            show(error)
            return
        details = "".join(traceback.format_exception(kind, error, trace))
        log.error("Unexpected error\n%s", details)
        show(StudioError(f"Something unexpected went wrong. It is written down in {log_file()}.", details))

    sys.excepthook = caught
    threading.excepthook = lambda failure: caught(failure.exc_type, failure.exc_value, failure.exc_traceback)
