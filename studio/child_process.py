"""Runs heavy work in another process, since a busy Python thread starves painting."""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO, TypeVar, cast

from studio.errors import StudioError
from studio.jobs import Control, Progress, as_studio_error

T = TypeVar("T")
CHILD_FLAG = "--job-process"


def run_in_process(control: Control, work: Callable[[Control], T]) -> T:
    """Run picklable `work` in a child process, which cancelling kills.

    Unlike multiprocessing, this leaves no tracker process behind and never imports the caller's script again.
    """
    control.check()
    request = pickle.dumps(sys.path) + pickle.dumps(work)
    package_parent = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    start = f"import sys; sys.path.append({package_parent!r}); import studio.child_process as c; c.serve_if_child()"
    # -P keeps the current folder, which may be a workspace, off the child's import path.
    interpreter = [] if getattr(sys, "frozen", False) else ["-P", "-c", start]
    child = subprocess.Popen(
        [sys.executable, *interpreter, CHILD_FLAG],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    requests, replies = cast(IO[bytes], child.stdin), cast(IO[bytes], child.stdout)
    try:
        with control.on_cancel(child.kill):
            requests.write(request)
            requests.flush()
            while isinstance(reply := pickle.load(replies), Progress):
                control.progress(reply.text, reply.done, reply.total)
    except (EOFError, OSError, pickle.UnpicklingError) as error:
        control.check()
        raise StudioError("A background process stopped before it finished. Try again.", repr(error)) from error
    finally:
        child.kill()
        with contextlib.suppress(OSError):
            requests.close()
        replies.close()
        child.wait()
    if isinstance(reply, StudioError):
        raise reply
    return cast(T, reply[0])


def serve_if_child() -> None:
    """The child's side of `run_in_process`. A frozen program calls this before anything else."""
    if sys.argv[1:] != [CHILD_FLAG]:
        return
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Neither a stray print nor a program that the work starts may touch the two pipes.
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)

    def send(reply: object) -> None:
        replies.write(pickle.dumps(reply))
        replies.flush()

    def end_with_parent() -> None:
        requests.read()
        os._exit(1)

    try:
        sys.path[:] = pickle.load(requests)
        work = pickle.load(requests)
        threading.Thread(target=end_with_parent, daemon=True).start()
        send((work(Control(send)),))
    except Exception as error:
        failure = as_studio_error(error)
        send(StudioError(failure.message, failure.details))
    finally:
        os._exit(0)
