"""Slow results kept between runs, in the user's cache and never in a workspace, whose files must not be unpickled."""

import logging
import os
import pickle
from hashlib import sha256
from typing import Any

from studio import __version__
from studio.storage import write_atomically
from studio.user_files import cache_folder

_log = logging.getLogger(__name__)
_MOST_KEPT = 12  # Files of each kind, for all workspaces.


class ResultCache:
    def __init__(self, kind: str, key: object) -> None:
        self._file = cache_folder() / kind / sha256(ascii(key).encode()).hexdigest()

    def read(self) -> Any:
        """None if nothing was kept, or if it is damaged."""
        try:
            return pickle.loads(self._file.read_bytes())
        except Exception:  # A damaged pickle can raise anything.
            return None

    def write(self, result: object) -> None:
        try:
            write_atomically(self._file, pickle.dumps(result))
            for old in sorted(self._file.parent.iterdir(), key=os.path.getmtime)[:-_MOST_KEPT]:
                old.unlink()
        except OSError as error:
            _log.debug("A result was not kept: %s", error)


def program_version() -> tuple[str, float]:
    """An install from source may change without a new version."""
    return __version__, os.path.getmtime(__file__) if os.path.exists(__file__) else 0
