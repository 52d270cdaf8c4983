"""For each line "STEP FOLDER" on standard input, syncs in a child that is killed just before that step.

A step is any start of a program, and any opening for writing, renaming, linking or removing of a file. The reply is
one line: the steps that were begun, as JSON.
"""

import json
import os
import signal
import sys

from studio.jobs import Control
from studio.sync.exchange import Consent, Exchange
from studio.sync.sign_in import SignIn
from studio.workspace import Workspace


def sync_until(last, folder, report):
    workspace, steps = Workspace(folder), []

    def watch(event, arguments):
        writes = event == "open" and isinstance(arguments[0], str) and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if writes or event in ("subprocess.Popen", "os.rename", "os.remove", "os.link", "os.symlink"):
            steps.append(f"{event} {arguments[:2]}")
            os.write(report, json.dumps(steps[-1]).encode() + b",")
            if len(steps) == last:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)
    Exchange(workspace, SignIn(), Control()).sync(Consent(send_all=True))


for line in sys.stdin:
    step, folder = line.rstrip("\n").split(" ", 1)
    os.write(1, b"[")
    if child := os.fork():
        os.write(1, b"%d]\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    else:
        sync_until(int(step), folder, 1)
        os._exit(0)
