"""Reads git objects through one long-lived process, which is many times faster than a process for each."""

import subprocess
import threading
import weakref
from contextlib import suppress

from studio.repository.git import Git

_CHUNK = 1 << 20


def _stop(process: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), process:  # Leaving the block closes its pipes and reaps it.
        process.kill()


class Objects:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._stop: weakref.finalize[..., Objects] | None = None

    def read(self, name: str, limit: int | None = None) -> tuple[str, bytes] | None:
        """An object's id and at most `limit` bytes of it, or None if there is no such object."""
        if "\n" in name:
            return None
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._process = self._git.start("cat-file", "--batch", stderr=subprocess.DEVNULL)
                self._stop = weakref.finalize(self, _stop, self._process)
            requests, answers = self._process.stdin, self._process.stdout
            assert requests and answers
            requests.write(name.encode(errors="surrogateescape") + b"\n")
            requests.flush()
            header = answers.readline().split()
            if len(header) != 3 or not header[2].isdigit():
                return None
            size = int(header[2])
            data = answers.read(size if limit is None else min(size, limit))
            rest = size - len(data) + 1
            while rest and (skipped := answers.read(min(rest, _CHUNK))):
                rest -= len(skipped)
            return header[0].decode(), data

    def close(self) -> None:
        with self._lock:
            if self._stop:
                self._stop()
            self._process = None
