"""Work that a child process can import."""

import os
import time

from studio.errors import StudioError


def process_id(control):
    print("This must not reach the pipe.", flush=True)
    control.progress("Working")
    return os.getpid()


def refuse(control):
    raise StudioError("Not today")


def die(control):
    os._exit(3)


def spin(control):
    control.progress("Spinning")
    time.sleep(600)
