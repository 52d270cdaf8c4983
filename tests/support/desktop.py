"""A virtual X screen, and a real keyboard on it, for programs that run in a process of their own."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress


class Desktop:
    def __init__(self):
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp", "-ac", "-noreset"]
        self._server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.display = ":" + self._server.stdout.readline().decode().strip()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.terminate()
        self._server.communicate()

    @property
    def environment(self):
        return os.environ | {"DISPLAY": self.display, "QT_QPA_PLATFORM": "xcb"}

    def xdotool(self, *words):
        return subprocess.run(
            ["xdotool", *words], env=self.environment, capture_output=True, encoding="utf-8"
        ).stdout.split()

    @contextmanager
    def running(self, command, environment=None, **options):
        process = subprocess.Popen(
            command, env=self.environment | (environment or {}), start_new_session=True, **options
        )
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def window(self, title, process, patience=120):
        """The id of a visible window whose title matches, once there is one."""
        deadline = time.monotonic() + patience
        while not (found := self.xdotool("search", "--onlyvisible", "--name", title)):
            assert process.poll() is None, "the program ended without showing the window"
            assert time.monotonic() < deadline, f"no window is called {title}"
            time.sleep(0.2)
        return found[0]

    def approve_first_change(self, process, folder_of_workspace):
        """Presses the keys that approve and commit, and returns the workspace once it has a new commit."""
        window = self.window(".+ Knowledge Studio$", process)
        workspace = folder_of_workspace()
        before = workspace.git("rev-parse", "HEAD")
        self.xdotool("windowfocus", "--sync", window)
        for _ in range(30):
            self.xdotool("key", "ctrl+1", "sleep", "1", "key", "a", "sleep", "0.5", "key", "ctrl+Return", "sleep", "1")
            if workspace.git("rev-parse", "HEAD") != before:
                return workspace
        raise AssertionError("the window committed nothing")
