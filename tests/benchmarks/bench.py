"""What every measure stands on: throwaway workspaces, a fresh user, and ways to start a program and time it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from studio.settings import Settings
from tests.benchmarks.x11 import Screen
from tests.support.workspaces import GIT_CONFIG

PROJECT = Path(__file__).parents[2]
PATIENCE = 300
_PERSONAL = ("GIT_", "OPENAI_", "ANTHROPIC_", "XDG_", "KNOWLEDGE_STUDIO_", "PYTHON", "DBUS_", "WAYLAND_", "QT_")
_IMPORT_EVERYTHING = """
import importlib, pkgutil, studio, filelock, markdown_it, tomlkit, yaml, tests.benchmarks.scenarios
for module in pkgutil.walk_packages(studio.__path__, "studio."):
    if module.name not in ("studio.__main__", "studio.llm.anthropic_wire"):
        importlib.import_module(module.name)
"""


def megabytes(pid):
    """Resident memory of a process and of all its descendants."""
    process = psutil.Process(pid)
    total = 0
    for member in (process, *process.children(recursive=True)):
        try:
            total += member.memory_info().rss
        except psutil.NoSuchProcess:
            continue
    return total / 1e6


class Bench:
    def __init__(self, scratch, desktop, sources, runs, released=None):
        self.released = released
        self.scratch, self.sources, self.runs = scratch, sources, range(runs)
        self.screen = Screen(desktop.display)
        self._desktop = desktop
        self._unchanged = {}
        bytecode = os.environ.get("PYTHONPYCACHEPREFIX", str(scratch / "bytecode"))
        for name in [name for name in os.environ if name.startswith(_PERSONAL)]:
            del os.environ[name]
        (scratch / ".gitconfig").write_text(GIT_CONFIG, "utf-8")
        os.environ.update(HOME=str(scratch), GIT_CONFIG_NOSYSTEM="1", NO_AT_BRIDGE="1", GSETTINGS_BACKEND="memory")
        # An installed program has its bytecode, as the peers do. Ours is kept out of the source tree.
        self._ours = {
            "PYTHONPYCACHEPREFIX": bytecode,
            "PYTHONPATH": str(PROJECT),
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        }
        subprocess.run([sys.executable, "-c", _IMPORT_EVERYTHING], env=os.environ | self._ours, check=True)

    def copy(self, name):
        """A clone to write to. Only what is committed comes along, so it has no hooks and no cache."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch)) / name
        self.git(self.scratch, "clone", "-q", self.sources[name].resolve(), folder)
        self.git(folder, "remote", "remove", "origin")
        # Git reads every file again that is as new as its index, which no workspace in daily use suffers.
        time.sleep(1.1)
        self.git(folder, "status")
        return folder

    def unchanged(self, name):
        """A clone shared by the measures that only read, less anything that the program has kept in it."""
        if name not in self._unchanged:
            self._unchanged[name] = self.copy(name)
        shutil.rmtree(self._unchanged[name] / ".git" / "studio", ignore_errors=True)
        return self._unchanged[name]

    def git(self, folder, *words):
        return subprocess.run(["git", *words], cwd=folder, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout

    def time_git(self, folder, *words):
        """Milliseconds, with the output thrown away. Exit code 1 is how grep says that nothing matched."""
        started = time.monotonic()
        code = subprocess.run(["git", *words], cwd=folder, stdout=subprocess.DEVNULL).returncode
        assert code == 0 or (code, words[0]) == (1, "grep"), words
        return 1000 * (time.monotonic() - started)

    def environment(self, settings=None):
        """For one start of our program, by a new user."""
        os.environ["KNOWLEDGE_STUDIO_HOME"] = tempfile.mkdtemp(dir=self.scratch)
        if settings:
            Settings.update(**settings)
        return self._ours

    @contextmanager
    def launch(self, command, is_ready, environment=None):
        """Gives the process, and the milliseconds from starting it until `is_ready()`."""
        while self.screen.titles():
            time.sleep(0.01)
        started = time.monotonic()
        with self._desktop.running(command, environment, cwd=self.scratch, stderr=subprocess.DEVNULL) as process:
            while not is_ready():
                assert process.poll() is None, f"{command} ended early"
                assert time.monotonic() < started + PATIENCE, f"{command} never became ready"
                time.sleep(0.005)
            yield process, 1000 * (time.monotonic() - started)

    def play(self, scenario, folder, settings=None, **arguments):
        """Starts the program on `folder`. Returns what one of `scenarios` measured inside it, and its megabytes."""
        environment = self.environment(settings)
        request = json.dumps({"scenario": scenario, "launched": time.monotonic(), "arguments": arguments})
        command = [sys.executable, "-m", "tests.benchmarks.driver", folder, request]
        with self._desktop.running(command, environment, cwd=self.scratch, stdout=subprocess.PIPE) as process:
            with process.stdout:
                answer = process.stdout.readline()
            assert answer, f"the scenario {scenario} failed"
            return json.loads(answer), megabytes(process.pid)
