"""Runs a command in a forked process that dies, or finds the disk full, at its Nth step or at a random moment.

A step is any start of a program, and any opening for writing, making, renaming, linking or removing of a file.
The suite tries a part of the slower faults. With STUDIO_EVERY_STEP=1 it tries them all.
"""

import errno
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import contextmanager, suppress

import pytest

from studio.cli import main

_EFFECTS = {"os.rename", "os.remove", "os.link", "os.symlink", "os.mkdir", "os.rmdir", "os.chmod", "subprocess.Popen"}
_NEW_NAME_AT = {"open": 0, "os.mkdir": 0, "os.link": 1, "os.symlink": 1}
NEVER_REACHED = 77
EXHAUSTIVE = bool(os.environ.get("STUDIO_EVERY_STEP"))
needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="Windows has no fork, and on macOS it is unsafe")


def fork(work):
    """Starts `work` in a process group of its own and returns its id."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        child = os.fork()
    if child:
        return child
    code = 99
    try:
        os.setsid()
        code = work()
    finally:
        os._exit(code)


def wait(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def kill(event, details):
    os.killpg(0, signal.SIGKILL)


def refuse_new_files(event, details):
    """A full disk as Python alone sees it, which needs no rights to set up."""
    if event in _NEW_NAME_AT and not os.path.exists(details[_NEW_NAME_AT[event]]):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def run_with_fault(arguments, step, fault):
    """Calls `fault` before that step and each later one. The exit code is NEVER_REACHED if there was no such step."""

    def work():
        count = 0

        def hook(event, details):
            nonlocal count
            writes = event == "open" and isinstance(details[2], int) and details[2] & (os.O_WRONLY | os.O_RDWR)
            if event in _EFFECTS or (writes and not isinstance(details[0], int)):
                count += 1
                if count >= step:
                    fault(event, details)

        sys.dont_write_bytecode = True
        sys.addaudithook(hook)
        code = main(arguments)
        return code if count >= step else NEVER_REACHED

    return wait(fork(work))


def steps_of(arguments):
    """Runs the command undisturbed, and describes each of its steps."""
    with tempfile.TemporaryFile(buffering=0) as report:
        code = run_with_fault(arguments, 1, lambda event, details: report.write(f"{event} {details[:2]}\n".encode()))
        assert code == 0
        report.seek(0)
        return report.read().decode().splitlines()


def random_kills(prepare, count, seed):
    """Yields a folder from `prepare` each time that its command has been killed while it was still running."""
    chance, (_, arguments) = random.Random(seed), prepare()
    started = time.monotonic()
    assert wait(fork(lambda: main(arguments))) == 0
    duration = time.monotonic() - started
    while count:
        folder, arguments = prepare()
        child = fork(lambda: main(arguments))  # noqa: B023
        time.sleep(moment := chance.uniform(0, duration))
        os.kill(child, signal.SIGKILL)  # Its git, if one is running, lives on for a moment, as after a real crash.
        if (code := wait(child)) == 0:
            duration = (duration + moment) / 2
            continue
        assert code == -signal.SIGKILL
        count -= 1
        yield folder


class SmallDisk:
    """A real file system, so that git finds it full too."""

    def __init__(self, path):
        self.path = path
        self.filler = os.open(path / "filler", os.O_WRONLY | os.O_CREAT | os.O_APPEND)

    def fill(self, *_):
        with suppress(OSError):
            while True:
                os.write(self.filler, bytes(1 << 16))

    def leave(self, pages):
        self.fill()
        os.ftruncate(self.filler, os.fstat(self.filler).st_size - pages * os.statvfs(self.path).f_frsize)

    def free(self):
        os.ftruncate(self.filler, 0)


@contextmanager
def small_disk(path):
    path.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", path], capture_output=True).returncode:
        pytest.skip("mounting a small file system needs root")
    disk = SmallDisk(path)
    try:
        yield disk
    finally:
        os.close(disk.filler)
        subprocess.run(["umount", "-l", path], check=True)
