"""How long an agent waits for its lessons."""

import asyncio
import itertools
import json
import os
import random
import subprocess
import sys
import time
from contextlib import closing

from mcp import Client, StdioServerParameters

from studio.workspace import Workspace
from tests.benchmarks import material
from tests.support.planted import billing
from tests.support.workspaces import Folder

_TASKS = 10


def tasks_for(folder):
    """Each has eight words from a random place in the lessons, so that no two calls are alike."""
    words, chance = material.words_of(folder), random.Random(1)
    return [" ".join(words[at : at + 8]) for at in chance.sample(range(len(words) - 8), _TASKS)]


def largest_agent(folder):
    with closing(Workspace(folder)) as workspace:
        snapshot = workspace.at()
        return max(snapshot.agents, key=lambda agent: len(list(snapshot.entries(agent)))).name


class Commands:
    """Times whole processes, in milliseconds."""

    def __init__(self, bench):
        self._environment = os.environ | bench.environment()
        self._conversations = itertools.count()

    def timed(self, folder, *words, typed="", source=None):
        environment = self._environment | ({"PYTHONPATH": str(source)} if source else {})
        started = time.monotonic()
        command = [sys.executable, "-m", "studio", *words]
        done = subprocess.run(command, cwd=folder, env=environment, input=typed, capture_output=True, encoding="utf-8")
        assert (done.returncode, done.stderr) == (0, ""), done.stderr
        return 1000 * (time.monotonic() - started)

    def recall(self, folder, task):
        return self.timed(folder, "recall", task)

    def hook(self, folder, task):
        event = {"prompt": task, "cwd": str(folder), "session_id": str(next(self._conversations))}
        return self.timed(folder, "hook", "claude", typed=json.dumps(event))

    def over_mcp(self, folder, tasks):
        words = ["-m", "studio", "mcp", "--tool", "claude"]
        server = StdioServerParameters(command=sys.executable, args=words, cwd=folder, env=self._environment)

        async def ask():
            times = []
            async with Client(server) as client:
                for task in tasks:
                    started = time.monotonic()
                    assert "[Lesson" in (await client.call_tool("recall", {"task": task})).content[0].text
                    times.append(1000 * (time.monotonic() - started))
            return times

        return asyncio.run(ask())


def among_files(folder, count):
    """One small specialist, and source files of one line, a hundred to a folder."""
    folder.mkdir()
    repo = Folder(folder)
    repo.git("init", "-q", "-b", "main")
    repo.commit(billing() | {f"src/part{number // 100}/file{number}.py": "x = 1\n" for number in range(count)})
    return repo
