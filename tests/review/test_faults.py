"""Kills, a full disk and rival writers. Afterwards there is all of a change or none, and nothing else is lost."""

import itertools
import json
import os
import random
import shutil
import signal
import subprocess
import time

import pytest

from studio.cli import main
from studio.workspace.records import Verdict
from tests.support.faults import NEVER_REACHED, fork, run_with_fault, wait
from tests.support.knowledge import CIVIL, GOTCHAS, LOG, SPECIALISTS, add, fill, gotcha, inbox_of, propose, state_of
from tests.support.workspaces import Folder

UNRELATED = SPECIALISTS[GOTCHAS].replace("Mind the cents", "Half-written")


class Scene:
    """An approved proposal on three layouts, beside staged and unstaged work."""

    def __init__(self, repo, *options):
        fill(repo)
        updates = (
            add(CIVIL, "Lesson", "learned"),
            add(GOTCHAS, gotcha("Lesson")),
            add("expert/current/memory.md", "Lesson"),
        )
        self.proposal = propose(repo, *updates)
        inbox = inbox_of(repo)
        proposal = inbox.get(self.proposal)
        inbox.set_verdicts(proposal, {change.id: Verdict(state="approved") for change in proposal.changes})
        repo.write({"staged.py": "x = 1\n"})
        repo.git("add", "staged.py")
        repo.write({GOTCHAS: UNRELATED})
        inbox.approve(propose(repo, add("AGENTS.md", "Loads every module once")), stage=True)
        shutil.rmtree(repo.path / ".git/hooks")
        self.original, self.options, self.before = repo, options, state_of(repo)

    def copy(self):
        target = self.original.path.with_name("copy")
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(self.original.path, target, symlinks=True)
        return Folder(target), ["approve", self.proposal, *self.options, "-C", str(target)]

    def landed(self, repo):
        """Whether the next start finds all of it. It fails unless that is so, or it finds none."""
        pending = inbox_of(repo).pending()
        assert not (repo.path / ".git/index.lock").exists()
        assert repo.git("fsck", "--no-dangling") == ""
        if self.proposal in pending.verdicts:
            assert state_of(repo) == self.before
            assert [verdict.state for verdict in pending.verdicts[self.proposal].values()] == ["approved"] * 3
            return False
        for path in (CIVIL, LOG, GOTCHAS, "expert/iteration-2/memory.md"):
            versions = [repo.read(path), repo.committed(path, "").decode()]
            versions += [] if self.options else [repo.committed(path).decode()]
            assert all("Lesson" in text for text in versions)
        assert repo.git("diff", "--name-only") == GOTCHAS
        assert repo.git("ls-files", "--others") == ""
        assert "Half-written" in repo.read(GOTCHAS)
        assert "staged.py" in repo.git("diff", "--cached", "--name-only")
        return True


@pytest.mark.parametrize(("fault", "options"), [("kill", []), ("kill", ["--stage"]), ("full", [])])
def test_a_fault_at_every_step_of_a_write(repo, fault, options):
    scene, outcomes = Scene(repo, *options), []
    for step in itertools.count(1):
        copy, arguments = scene.copy()
        code = run_with_fault(arguments, step, fault)
        outcomes.append(scene.landed(copy))
        assert code in (NEVER_REACHED, -signal.SIGKILL, 0, 1)
        assert code not in (0, 1) or outcomes[-1] == (code == 0)
        if code == NEVER_REACHED:
            break
    assert outcomes == sorted(outcomes)
    assert set(outcomes) == {False, True}


def test_a_kill_inside_a_hook_is_taken_back(repo):
    scene = Scene(repo)
    copy, arguments = scene.copy()
    copy.write({".git/hooks/pre-commit": "#!/bin/sh\nkill -KILL 0\n"})
    (copy.path / ".git/hooks/pre-commit").chmod(0o755)
    assert wait(fork(lambda: main(arguments))) == -signal.SIGKILL
    assert "Lesson" in copy.read(CIVIL)
    assert not scene.landed(copy)


@pytest.mark.parametrize("seed", range(2))
def test_kills_at_two_hundred_random_moments(repo, seed):
    scene, rng = Scene(repo), random.Random(seed)
    _, arguments = scene.copy()
    started = time.monotonic()
    wait(fork(lambda: main(arguments)))
    duration = time.monotonic() - started
    for _ in range(100):
        copy, arguments = scene.copy()
        child = fork(lambda: main(arguments))  # noqa: B023
        time.sleep(rng.uniform(0.01, duration))
        os.kill(child, signal.SIGKILL)  # Its git, if one is running, lives on for a moment, as after a real crash.
        wait(child)
        scene.landed(copy)


def test_a_file_system_that_is_really_full(repo, tmp_path):
    scene, small = Scene(repo), tmp_path / "small"
    small.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", small], capture_output=True).returncode:
        pytest.skip("mounting a small file system needs root")
    try:
        outcomes = []
        for free_pages in range(0, 48, 2):
            copy = Folder(shutil.copytree(repo.path, small / "copy", symlinks=True))
            space = os.statvfs(small)
            (small / "filler").write_bytes(b"x" * (space.f_bavail - free_pages) * space.f_frsize)
            code = wait(fork(lambda: main(["approve", scene.proposal, "-C", str(small / "copy")])))
            (small / "filler").unlink()
            outcomes.append(scene.landed(copy))
            assert code == (0 if outcomes[-1] else 1)
            shutil.rmtree(copy.path)
        assert set(outcomes) == {False, True}
    finally:
        subprocess.run(["umount", "-l", small], check=True)


@pytest.mark.parametrize("distinct", [1, 4, 8])
def test_eight_writers_at_once_land_each_change_once(repo, distinct):
    fill(repo)
    ids = [propose(repo, add(CIVIL, f"Lesson {n}", "learned")) for n in range(distinct)]
    children = [fork(lambda n=n: main(["approve", ids[n % distinct], "-C", str(repo.path)])) for n in range(8)]
    assert sorted(map(wait, children)) == [0] * distinct + [1] * (8 - distinct)
    assert sorted(json.loads(repo.committed(CIVIL))["learned"][2:]) == [f"Lesson {n}" for n in range(distinct)]
    assert len(json.loads(repo.committed(LOG))) == distinct
    assert repo.git("status", "--porcelain") == repo.git("fsck", "--no-dangling") == ""
