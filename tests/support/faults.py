"""Runs a command in a forked process that dies, or finds the disk full, at its Nth side effect."""

import errno
import os
import signal
import sys
import warnings

from studio.cli import main

_EFFECTS = {"os.rename", "os.remove", "os.link", "os.symlink", "os.mkdir", "os.rmdir", "os.chmod", "subprocess.Popen"}
_NEEDS_SPACE = {"open", "os.link", "os.symlink", "os.mkdir"}
NEVER_REACHED = 77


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


def run_with_fault(arguments, step, fault):
    """The exit code, which is NEVER_REACHED if the command ended before that step."""

    def work():
        count = 0

        def hook(event, details):
            nonlocal count
            writes = event == "open" and isinstance(details[2], int) and details[2] & (os.O_WRONLY | os.O_RDWR)
            if event not in _EFFECTS and not (writes and not isinstance(details[0], int)):
                return
            count += 1
            if count >= step and fault == "kill":
                os.killpg(0, signal.SIGKILL)
            if (
                count >= step
                and event in _NEEDS_SPACE
                and not os.path.exists(details[event != "open" and event != "os.mkdir"])
            ):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        sys.dont_write_bytecode = True
        sys.addaudithook(hook)
        code = main(arguments)
        return code if count >= step else NEVER_REACHED

    return wait(fork(work))
